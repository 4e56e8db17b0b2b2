// Access control for members (JVMS 5.4.4), and the words that explain a refusal.
#pragma once

#include "runtime/classes/modules.h"
#include "runtime/classes/resolution.h"

namespace dewar {

// `named` is the class in the symbolic reference. No safepoint, so it also says no if the answer depends on a nest host
// that is not known yet.
bool is_known_accessible(Class* from, Class* named, const Member& member);
Throws<bool> can_access_member(Thread& thread, Class* from, Class* named, const Member& member);

// Whether a NestMembers or PermittedSubclasses attribute has that name.
bool lists_class(const ClassImage& image, Bytes attribute, std::string_view name);

// "A and B are in unnamed module of loader 'app'"
std::string describe_modules_of(const Class& first, const Class& second);
// Why `from` cannot use a public class.
std::string describe_module_denial(const Class& from, const Class& target);

}  // namespace dewar
