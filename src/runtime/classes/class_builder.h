// Makes the record of a class whose supertypes have been loaded and checked.
#pragma once

#include <span>

#include "model/known.h"
#include "runtime/classes/vtables.h"

namespace dewar {

// `draft` has its name, image, access, loader, owner, package, superclass and trust. The record is in no list yet.
Class* build_class(const Class& draft, std::span<Class* const> interfaces, const VtablePlan& plan, KnownClass id);
// A copy of the draft, and of its name, in the owner's arena, with its vtable filled in as far as it is inherited.
Class* allocate_class(const Class& draft, uint32_t vtable_length);

}  // namespace dewar
