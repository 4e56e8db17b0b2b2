// Virtual dispatch tables (JVMS 5.4.5).
#pragma once

#include <vector>

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

// How a class's table differs from its superclass's. It is worked out first, because the table is part of the record.
struct VtablePlan {
  struct Entry {
    uint16_t slot;
    uint16_t method;
    bool is_own_slot;  // Calls that resolve to the method go through this slot.
  };
  std::vector<Entry> entries;
  uint32_t length = 0;
};

// Needs only the class's image, name, package and superclass. Fails if a final method is overridden.
Throws<VtablePlan> plan_vtable(Thread& thread, const Class& klass);
void fill_vtable(Class& klass, const VtablePlan& plan);

}  // namespace dewar
