// Field and method lookup (JVMS 5.4.3.2 to 5.4.3.4).
#include "runtime/classes/member_lookup.h"

#include <algorithm>
#include <vector>

#include "model/known.h"
#include "runtime/classes/resolution.h"

namespace dewar {
namespace {

bool is_handle_class(const Class* klass) {
  return klass == known(KnownClass::MethodHandle) || klass == known(KnownClass::VarHandle);
}

}  // namespace

bool declares_default_method(const Class& interface) {
  return std::ranges::any_of(interface.methods, [](const Method& method) {
    return !method.is(kAbstract) && !method.is(kStatic) && !method.name().starts_with('<');
  });
}

Method* inherited_method(const Class* klass, const MemberKey& key, uint16_t excluded) {
  for (; klass != nullptr; klass = klass->super) {
    Method* method = klass->find_method(key);
    if (method != nullptr && (method->access & (excluded | kStatic)) == 0) return method;
  }
  return nullptr;
}

Method* public_object_method(const MemberKey& key) {
  Method* method = known(KnownClass::Object)->find_method(key);
  return method != nullptr && method->is(kPublic) && !method->is(kStatic) ? method : nullptr;
}

InterfaceMethods maximally_specific_methods(const Class& klass, const MemberKey& key) {
  std::vector<Method*> candidates;
  for (const Class* interface : klass.all_interfaces) {
    Method* method = interface->find_method(key);
    if (method != nullptr && !method->is(kPrivate) && !method->is(kStatic)) candidates.push_back(method);
  }
  InterfaceMethods found;
  for (Method* method : candidates) {
    const auto is_more_specific = [&](const Method* other) {
      return other != method && other->holder->is_subtype_of(method->holder);
    };
    if (std::ranges::any_of(candidates, is_more_specific)) continue;
    if (found.any == nullptr) found.any = method;
    if (!method->is(kAbstract)) (found.first_default == nullptr ? found.first_default : found.second_default) = method;
  }
  return found;
}

Method* find_implementation(const Class& receiver, const Method& resolved) {
  const MemberKey key(resolved);
  Method* method = inherited_method(&receiver, key, kPrivate);
  return method != nullptr ? method : maximally_specific_methods(receiver, key).sole_default();
}

Field* lookup_field(Class* in, std::string_view name, std::string_view descriptor) {
  const MemberKey key(name, descriptor);
  for (const Class* klass = in; klass != nullptr; klass = klass->super) {
    if (Field* field = klass->find_field(key)) return field;
    // Each interface's `all_interfaces` is in depth-first order.
    for (const Class* direct : klass->interfaces) {
      if (Field* field = direct->find_field(key)) return field;
      for (const Class* inherited : direct->all_interfaces) {
        if (Field* field = inherited->find_field(key)) return field;
      }
    }
  }
  return nullptr;
}

Method* lookup_method(Class* in, std::string_view name, std::string_view descriptor) {
  const MemberKey key(name, descriptor);
  for (const Class* klass = in; klass != nullptr; klass = klass->super) {
    if (Method* method = klass->find_method(key)) return method;
    if (klass->is(kInterface)) {
      if (Method* method = public_object_method(key)) return method;
      break;
    }
    if (is_handle_class(klass)) {
      Method* method = klass->find_method(name);
      if (method != nullptr && is_signature_polymorphic(*method)) return method;
    }
  }
  const InterfaceMethods found = maximally_specific_methods(*in, key);
  return found.sole_default() != nullptr ? found.sole_default() : found.any;
}

bool is_signature_polymorphic(const Method& method) {
  return method.is(kNative) && method.is(kVarargs) && is_handle_class(method.holder) &&
         method.descriptor().starts_with("([Ljava/lang/Object;)");
}

}  // namespace dewar
