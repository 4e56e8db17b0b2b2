// Recognises the bootstrap methods that the VM can stand in for.
#include "runtime/call_sites/direct_links.h"

#include <algorithm>

#include "classfile/class_writer.h"
#include "gc/access.h"
#include "gc/roots.h"
#include "runtime/classes/constants.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/vm_classes.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

// No other loader can define a class in java.*, so the names prove which method it is.
struct Factory {
  std::string_view owner, name, descriptor;
  Throws<DirectLink> (*link)(Thread&, const DynamicSite&);
};

constexpr Factory kFactories[] = {
    {"java/lang/invoke/LambdaMetafactory", "metafactory",
     "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;"
     "Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodType;)"
     "Ljava/lang/invoke/CallSite;",
     link_lambda},
    {"java/lang/invoke/StringConcatFactory", "makeConcatWithConstants",
     "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/String;"
     "[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;",
     link_concatenation},
    {"java/lang/runtime/ObjectMethods", "bootstrap",
     "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/TypeDescriptor;Ljava/lang/Class;"
     "Ljava/lang/String;[Ljava/lang/invoke/MethodHandle;)Ljava/lang/Object;",
     link_record_method},
};

}  // namespace

Throws<Signature> resolve_signature(Thread& thread, Class* from, std::string_view descriptor) {
  Signature signature;
  for (const std::string_view parameter : Parameters(descriptor)) {
    signature.parameters.push_back(TRY(accessible_type(thread, from, parameter)));
  }
  signature.result = TRY(accessible_type(thread, from, result_descriptor(descriptor)));
  return signature;
}

Throws<Class*> define_beside(Thread& thread, Class* host, Bytes file, bool skips_checks) {
  return define_vm_class(thread,
                         {.loader = host->loader,
                          .file = file,
                          .source = host->name(),
                          .protection_domain = get_reference(mirror_of(host), KnownField::Class_protectionDomain),
                          .lookup = host,
                          .is_nestmate = true,
                          .is_strong = true,
                          .skips_checks = skips_checks});
}

uint16_t SettledConstants::text(ClassWriter& file, std::string_view text) {
  return constants_.emplace_back(file.string_constant(text), nullptr).first;
}

uint16_t SettledConstants::type(ClassWriter& file, Class* klass) {
  return constants_.emplace_back(file.class_constant(klass->name()), klass).first;
}

Throws<void> SettledConstants::settle(Thread& thread, Class* made) const {
  for (const auto& [index, klass] : constants_) {
    const void* record = klass;
    if (klass == nullptr) record = add_root(*made->owner, TRY(new_string(thread, made->image->indirect_text(index))));
    TRY(publish_result(thread, resolution_state(made, index), record));
  }
  return {};
}

Throws<DirectLink> link_directly(Thread& thread, Class* from, uint16_t index) {
  if (has_security_manager() || from->skips_checks) return DirectLink{};
  const ClassImage& image = *from->image;
  const MemberConstant member = image.member(index);
  const BootstrapMethod bootstrap = image.bootstrap_method(member.owner_index);
  const uint8_t* handle = image.constant(bootstrap.handle_index);
  const uint16_t method_index = read_u16(handle + 1);
  if (static_cast<ReferenceKind>(handle[0]) != ReferenceKind::InvokeStatic ||
      image.tag(method_index) != ConstantTag::Method) {
    return DirectLink{};
  }
  const MemberConstant method = image.member(method_index);
  const auto* factory = std::ranges::find_if(kFactories, [&](const Factory& each) {
    return each.name == method.name && each.descriptor == method.descriptor &&
           each.owner == image.indirect_text(method.owner_index);
  });
  if (factory == std::end(kFactories)) return DirectLink{};

  TRY(resolve_class(thread, from, method.owner_index));
  TRY(resolve_signature(thread, from, method.descriptor));
  const DynamicSite site{from, member, bootstrap, TRY(resolve_signature(thread, from, member.descriptor))};
  if (site.signature.parameters.size() > kMostParameters) return DirectLink{};
  return factory->link(thread, site);
}

}  // namespace dewar
