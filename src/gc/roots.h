// Long-lived references from outside the heap. A young collection visits only those written since they last held no
// young object, so their number does not lengthen its pause. All of these are thread-safe and reach no safepoint.
#pragma once

#include "model/owner.h"

namespace dewar {

void set_root(Root& root, Object* value);
// Links a root that lies in the owner's arena, such as Class::mirror, to that owner.
void adopt_root(Owner& owner, Root& root);
// Lives as long as the owner.
Root* add_root(Owner& owner, Object* value);

enum class Strength : uint8_t {
  Strong,
  Weak,  // Cleared once the object is dead and cannot be resurrected by a finaliser.
};

// Lives until it is deleted.
Root* new_global_root(Object* value, Strength strength);
void delete_global_root(Root* root, Strength strength);

}  // namespace dewar
