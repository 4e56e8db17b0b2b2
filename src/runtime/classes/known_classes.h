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
// For one that can have no row, since others share its name. A library that lacks it is refused.
Method* library_constructor(const Class& klass, std::string_view descriptor);

}  // namespace dewar
