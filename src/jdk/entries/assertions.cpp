// Which classes have assertions enabled.
#include <algorithm>
#include <optional>

#include "base/arguments.h"
#include "jdk/entry.h"
#include "jdk/library_objects.h"
#include "runtime/classes/named_fields.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

// The last rule on the command line wins.
std::optional<bool> assertion_rule_for(std::string_view name, bool is_package) {
  std::optional<bool> enabled;
  for (const AssertionRule& rule : vm_arguments.assertion_rules) {
    if (rule.is_package == is_package && rule.name == name) enabled = rule.enabled;
  }
  return enabled;
}

bool wants_assertions(const Class& klass) {
  if (!vm_arguments.assertion_rules.empty()) {
    if (const auto enabled = assertion_rule_for(dotted(klass.name()), false)) return *enabled;
    // The unnamed package encloses no other.
    std::string_view package = package_of(klass.name());
    for (bool is_first = true; is_first || !package.empty(); is_first = false, package = package_of(package)) {
      if (const auto enabled = assertion_rule_for(dotted(package), true)) return *enabled;
    }
  }
  return klass.loader == bootstrap_loader() ? vm_arguments.system_assertions : vm_arguments.user_assertions;
}

Throws<void> list_assertion_rules(Thread& thread, const Rooted<>& directives, bool for_packages) {
  const auto& rules = vm_arguments.assertion_rules;
  const auto count = static_cast<int32_t>(std::ranges::count(rules, for_packages, &AssertionRule::is_package));
  const Rooted<Array> names(thread, TRY(new_array_of(thread, known(KnownClass::String), count)));
  const Rooted<Array> flags(thread, TRY(new_array(thread, BasicType::Boolean, count)));
  size_t index = 0;
  for (const AssertionRule& rule : rules) {
    if (rule.is_package != for_packages) continue;
    Object* name = TRY(new_string(thread, rule.name));
    set_element(names, index, name);
    flags->elements<bool>()[index++] = rule.enabled;
  }
  const Class* klass = directives->klass();
  set_reference(directives, offset_of(klass, for_packages ? "packages" : "classes"), names);
  set_reference(directives, offset_of(klass, for_packages ? "packageEnabled" : "classEnabled"), flags);
  return {};
}

}  // namespace

JVM_EXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv* env, jclass /*unused*/, jclass mirror) {
  return in_vm(env, [&](Thread&) -> jboolean {
    const Class& klass = *class_of(mirror);
    return klass.image != nullptr && wants_assertions(klass) ? JNI_TRUE : JNI_FALSE;
  });
}

JVM_EXPORT jobject JVM_AssertionStatusDirectives(JNIEnv* env, jclass /*unused*/) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    Class* klass = TRY(library_class(thread, "java/lang/AssertionStatusDirectives"));
    const Rooted<> directives(thread, TRY(new_instance(thread, klass)));
    TRY(list_assertion_rules(thread, directives, false));
    TRY(list_assertion_rules(thread, directives, true));
    directives->field<bool>(offset_of(klass, "deflt")) = vm_arguments.user_assertions;
    return directives.get();
  });
}

}  // namespace dewar
