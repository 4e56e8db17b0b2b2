// Fills in `known_library` as the bootstrap loader defines classes.
#pragma once

#include <span>

#include "model/class.h"
#include "model/known.h"

namespace dewar {

struct KnownFieldRow {
  KnownClass holder;
  std::string_view name;
  BasicType injected_type;  // Void if the class file declares it.
};

// Indexed by KnownField.
std::span<const KnownFieldRow> known_field_rows();
// KnownClass::Count if the VM does not know the bootstrap class of that name.
KnownClass known_class_named(std::string_view name);
void note_known_class(KnownClass id, Class& klass);

}  // namespace dewar
