// Writes and defines the one-method classes that make the primitives of method handles callable as methods.
#include <map>

#include "classfile/class_writer.h"
#include "jdk/method_handles/member_name.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/vm_classes.h"

namespace dewar {
namespace {

constexpr std::string_view kAdapterName = "java/lang/invoke/MethodHandle$Primitive";

// It is not verified, so a receiver may be an Object.
ByteWriter write_adapter(std::string_view name, bool is_static, const std::string& descriptor) {
  const std::string own_descriptor = is_static ? descriptor : "(Ljava/lang/Object;" + descriptor.substr(1);
  ClassWriter file(kAdapterName);
  CodeWriter code;
  const size_t locals = code.load_parameters(own_descriptor, 0);
  code.emit(is_static ? Bytecode::Invokestatic : Bytecode::Invokevirtual,
            file.member_constant(ConstantTag::Method, file.class_constant(name_of(KnownClass::MethodHandle)), name,
                                 descriptor));
  code.emit_return(basic_type_of(result_descriptor(descriptor)[0]));
  file.add_method(kStatic, name, own_descriptor, code, locals + 2, locals);
  return file.finish(kFinal);
}

}  // namespace

Throws<Method*> primitive_adapter(Thread& thread, const Method& primitive, std::string_view descriptor) {
  static Mutex lock;
  static auto& adapters = *new std::map<std::string, Method*>;
  const std::string erased = erased_descriptor(descriptor);
  const std::string key = std::string(primitive.name()) + erased;
  {
    const Locked locked(lock);
    if (const auto found = adapters.find(key); found != adapters.end()) return found->second;
  }
  const ByteWriter file = write_adapter(primitive.name(), primitive.is(kStatic), erased);
  Class* klass = TRY(define_vm_class(thread, {.loader = bootstrap_loader(),
                                              .file = file.bytes(),
                                              .source = "__JVM_Adapter__",
                                              .lookup = primitive.holder,
                                              .is_strong = true}));
  klass->skips_checks = true;
  klass->methods[0].annotations = kHidden | kForceInline | kCompiledLambdaForm;
  TRY(initialize_class(thread, klass));
  const Locked locked(lock);
  return adapters.try_emplace(key, &klass->methods[0]).first->second;
}

}  // namespace dewar
