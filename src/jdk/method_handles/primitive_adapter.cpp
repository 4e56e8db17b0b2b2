// Writes and defines the one-method classes that make the primitives of method handles callable as methods.
#include <map>

#include "classfile/bytecodes.h"
#include "jdk/method_handles/member_name.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loaders.h"

namespace dewar {
namespace {

constexpr std::string_view kAdapterName = "java/lang/invoke/MethodHandle$Primitive";

// The offset of a type's form from `iload` or `ireturn`.
int form_of(char letter) {
  const size_t position = std::string_view("IJFDLV").find(letter == '[' ? 'L' : letter);
  return position == std::string_view::npos ? 0 : static_cast<int>(position);
}

std::string erase(std::string_view descriptor) {
  const auto erased = [](std::string_view type) {
    constexpr std::string_view kErased[] = {"I", "J", "F", "D", "Ljava/lang/Object;", "V"};
    return kErased[form_of(type[0])];
  };
  std::string result = "(";
  for (const std::string_view parameter : Parameters(descriptor)) result += erased(parameter);
  return result.append(")").append(erased(result_descriptor(descriptor)));
}

struct Writer {
  std::string bytes;

  void byte(size_t value) { bytes.push_back(static_cast<char>(value)); }
  void shorts(std::initializer_list<size_t> values) {
    for (const size_t value : values) {
      byte(value >> 8);
      byte(value);
    }
  }
  void constant(ConstantTag tag, std::initializer_list<size_t> values) {
    byte(static_cast<size_t>(tag));
    shorts(values);
  }
  void text(std::string_view value) {
    constant(ConstantTag::Utf8, {value.size()});
    bytes += value;
  }
  void instruction(Bytecode first, int form) { byte(static_cast<size_t>(first) + form); }
};

// The bootstrap loader does not verify it, so a receiver may be an Object.
std::string write_adapter(std::string_view name, bool is_static, const std::string& descriptor) {
  enum Constant : uint8_t {
    kOwnName = 1,
    kOwn,
    kSuperName,
    kSuper,
    kHandleName,
    kHandle,
    kName,
    kDescriptor,
    kNameAndType,
    kCall,
    kOwnDescriptor,
    kCode,
    kCount
  };
  const std::string own_descriptor = is_static ? descriptor : "(Ljava/lang/Object;" + descriptor.substr(1);
  Writer code;
  size_t locals = 0;
  for (const std::string_view parameter : Parameters(own_descriptor)) {
    code.instruction(Bytecode::Iload, form_of(parameter[0]));
    code.byte(locals);
    locals += is_wide(basic_type_of(parameter[0])) ? 2 : 1;
  }
  code.instruction(is_static ? Bytecode::Invokestatic : Bytecode::Invokevirtual, 0);
  code.shorts({kCall});
  code.instruction(Bytecode::Ireturn, form_of(result_descriptor(descriptor)[0]));

  Writer file;
  file.shorts({0xcafe, 0xbabe, 0, 52, kCount});
  file.text(kAdapterName);
  file.constant(ConstantTag::Class, {kOwnName});
  file.text(name_of(KnownClass::Object));
  file.constant(ConstantTag::Class, {kSuperName});
  file.text(name_of(KnownClass::MethodHandle));
  file.constant(ConstantTag::Class, {kHandleName});
  file.text(name);
  file.text(descriptor);
  file.constant(ConstantTag::NameAndType, {kName, kDescriptor});
  file.constant(ConstantTag::Method, {kHandle, kNameAndType});
  file.text(own_descriptor);
  file.text("Code");
  file.shorts({kFinal, kOwn, kSuper, /*interfaces*/ 0, /*fields*/ 0, /*methods*/ 1, kStatic, kName, kOwnDescriptor,
               /*attributes*/ 1});
  file.shorts({kCode, 0, code.bytes.size() + 12, /*stack*/ locals + 2, locals, 0, code.bytes.size()});
  file.bytes += code.bytes;
  file.shorts({/*handlers*/ 0, /*the code's attributes*/ 0, /*the class's*/ 0});
  return file.bytes;
}

}  // namespace

Throws<Method*> primitive_adapter(Thread& thread, const Method& primitive, std::string_view descriptor) {
  static Mutex lock;
  static auto& adapters = *new std::map<std::string, Method*>;
  const std::string erased = erase(descriptor);
  const std::string key = std::string(primitive.name()) + erased;
  {
    const Locked locked(lock);
    if (const auto found = adapters.find(key); found != adapters.end()) return found->second;
  }
  const std::string file = write_adapter(primitive.name(), primitive.is(kStatic), erased);
  Class* klass = TRY(define_class(thread, {.loader = bootstrap_loader(),
                                           .name = kAdapterName,
                                           .file = {reinterpret_cast<const uint8_t*>(file.data()), file.size()},
                                           .source = "__JVM_Adapter__",
                                           .lookup = primitive.holder,
                                           .is_hidden = true,
                                           .is_strong = true}));
  klass->skips_checks = true;
  klass->methods[0].annotations = kHidden | kForceInline | kCompiledLambdaForm;
  TRY(initialize_class(thread, klass));
  const Locked locked(lock);
  return adapters.try_emplace(key, &klass->methods[0]).first->second;
}

}  // namespace dewar
