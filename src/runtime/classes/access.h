// Access control (JVMS 5.4.4). Each check that fails says why.
#pragma once

#include "runtime/classes/modules.h"
#include "runtime/classes/resolution.h"

namespace dewar {

// `named` is the class in the symbolic reference. No safepoint, so it also says no if the answer depends on a nest host
// that is not known yet.
bool is_known_accessible(Class* from, Class* named, const Member& member);
Throws<bool> can_access_member(Thread& thread, Class* from, Class* named, const Member& member);
// The checks on a class that `from` has loaded by name: the security manager's, then the specification's.
Throws<void> check_class_access(Thread& thread, Class* from, Class* target);
// `what` is "field p.A.f" or "method 'void p.A.m()'".
Thrown raise_inaccessible_member(Thread& thread, Class* from, const Member& member, std::string_view what);
// Why `from` cannot use a public class.
std::string describe_module_denial(Thread& thread, const Class& from, const Class& target);

// Null if the host has yet to be loaded. No safepoint.
Class* peek_nest_host(Class* klass);

// Whether a NestMembers or PermittedSubclasses attribute has that name.
bool lists_class(const ClassImage& image, Bytes attribute, std::string_view name);

}  // namespace dewar
