// What -ea, -da and their kin ask of each class.
#include <algorithm>

#include "base/arguments.h"
#include "jdk/entry.h"
#include "jdk/library_objects.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

// The last one given wins.
const AssertionRule* find_rule(std::string_view name, bool is_package) {
  const AssertionRule* found = nullptr;
  for (const AssertionRule& rule : vm_arguments.assertion_rules) {
    if (rule.is_package == is_package && rule.name == name) found = &rule;
  }
  return found;
}

// The class's own rule, or that of the nearest package round it. The unnamed package encloses no other.
const AssertionRule* most_specific_rule(const Class& klass) {
  if (const AssertionRule* rule = find_rule(external_name(klass), false)) return rule;
  std::string_view package = klass.name();
  do {
    package = package_of(package);
    if (const AssertionRule* rule = find_rule(dotted(package), true)) return rule;
  } while (package.contains('/'));
  return nullptr;
}

bool wants_assertions(const Class& klass) {
  if (klass.is_array() || klass.is_primitive()) return false;
  if (!vm_arguments.assertion_rules.empty()) {
    if (const AssertionRule* rule = most_specific_rule(klass)) return rule->enabled;
  }
  return klass.loader == bootstrap_loader() ? vm_arguments.system_assertions : vm_arguments.user_assertions;
}

// Fills two parallel arrays of the directives. A null name stands for the unnamed package.
Throws<void> list_rules(Thread& thread, const Rooted<>& directives, bool of_packages, LibraryField names,
                        LibraryField states) {
  std::vector<const AssertionRule*> rules;
  for (const AssertionRule& rule : vm_arguments.assertion_rules) {
    if (rule.is_package == of_packages) rules.push_back(&rule);
  }
  const auto name_at = [&](size_t index) -> Throws<Object*> {
    if (rules[index]->name.empty()) return nullptr;
    return new_string(thread, rules[index]->name);
  };
  TRY(names.try_set(directives, generate_array(thread, known(KnownClass::String), rules.size(), name_at)));
  Array* enabled = TRY(new_array(thread, BasicType::Boolean, static_cast<int32_t>(rules.size())));
  std::ranges::transform(rules, enabled->elements<bool>(), &AssertionRule::enabled);
  states.set(directives, enabled);
  return {};
}

Throws<Object*> new_directives(Thread& thread) {
  Class* klass = TRY(library_class(thread, "java/lang/AssertionStatusDirectives"));
  const Rooted<> directives(thread, TRY(new_instance(thread, klass)));
  TRY(list_rules(thread, directives, false, LibraryField("classes"), LibraryField("classEnabled")));
  TRY(list_rules(thread, directives, true, LibraryField("packages"), LibraryField("packageEnabled")));
  LibraryField("deflt").in<bool>(directives) = vm_arguments.user_assertions;
  return directives.get();
}

}  // namespace

JVM_EXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv* env, jclass /*caller*/, jclass mirror) {
  return in_vm(env, [&](Thread&) { return wants_assertions(*class_of(mirror)); });
}

JVM_EXPORT jobject JVM_AssertionStatusDirectives(JNIEnv* env, jclass /*caller*/) { return in_vm(env, new_directives); }

}  // namespace dewar
