// Loader constraints (JVMS 5.3.4).
#pragma once

#include "runtime/classes/records.h"

namespace dewar {

// Consumes the descriptor up to the next class name on which loaders can disagree, and gives that; or nothing.
std::string_view next_contested_name(std::string_view& descriptor);
// False if no two loaders can disagree about a class that the field or method descriptor names.
bool needs_constraints(std::string_view descriptor);
// Makes both loaders agree on each class that the descriptor names. If they cannot, gives the name of
// the class, or array of it, that they differ on.
std::string_view add_constraints(std::string_view descriptor, Loader* first, Loader* second);
// The class that the loader is bound to give for this name, if there is one.
Class* constrained_class(const Loader& loader, std::string_view name) REQUIRES(class_lock);
// The loader now gives this class for its name, so every loader tied to it must.
void settle_constraint(const Loader& loader, Class& klass) REQUIRES(class_lock);
void forget_dead_constraints();

}  // namespace dewar
