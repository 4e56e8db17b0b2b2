// Searches for members by name, shared by resolution and selection. None reaches a safepoint.
#pragma once

#include "model/class.h"

namespace dewar {

bool declares_default_method(const Class& interface);
// The nearest instance method in the class and its superclasses that has none of the `excluded` access flags.
Method* inherited_method(const Class* klass, const MemberKey& key, uint16_t excluded);
// The public instance method of Object, which every interface has too.
Method* public_object_method(const MemberKey& key);

// The maximally specific superinterface methods (JVMS 5.4.3.3).
struct InterfaceMethods {
  Method* any = nullptr;
  Method* first_default = nullptr;
  Method* second_default = nullptr;

  [[nodiscard]] Method* sole_default() const { return second_default == nullptr ? first_default : nullptr; }
};
InterfaceMethods maximally_specific_methods(const Class& klass, const MemberKey& key);

// What JVMS 5.4.6 selects for an interface's method, even if it is abstract or not public. Null if there is none.
Method* find_implementation(const Class& receiver, const Method& resolved);

}  // namespace dewar
