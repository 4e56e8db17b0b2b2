// Passing a native method's arguments as C expects them, so that a stub can call its JNI function directly.
#include "classfile/descriptor.h"
#include "compiler/x64/emitter.h"
#include "runtime/natives.h"

namespace dewar::compiler {
namespace {

// Those after the JNIEnv, and the receiver or the class.
constexpr Location kIntegerRegisters[] = {kRdx, kRcx, kR8, kR9};
constexpr size_t kVectorRegisterCount = 8;

bool is_floating(BasicType type) { return type == BasicType::Float || type == BasicType::Double; }

std::optional<Stub> stub_for(BasicType result) {
  switch (result) {
    case BasicType::Void:
    case BasicType::Int:
    case BasicType::Long: return Stub::CallJni;
    case BasicType::Float:
    case BasicType::Double: return Stub::CallJniForFloat;
    case BasicType::Boolean: return Stub::CallJniForBoolean;
    case BasicType::Reference: return Stub::CallJniForObject;
    default: return std::nullopt;
  }
}

}  // namespace

// The arguments are at the bottom of the frame, where the collector updates them, so an address there is a handle.
std::optional<Stub> Emitter::pass_jni_arguments() {
  const Method& method = *node().method;
  List<BasicType> types;
  for (const std::string_view parameter : Parameters(method.descriptor())) types.push_back(basic_type_of(parameter[0]));
  const size_t floats = std::ranges::count_if(types, is_floating);
  const std::optional<Stub> stub = stub_for(method.result);
  if (!stub || is_builtin(method) || floats > kVectorRegisterCount ||
      types.size() - floats > std::size(kIntegerRegisters)) {
    return std::nullopt;
  }
  mov(eax, kPlaceholder);
  relocate({Symbol::Kind::Record, &method});
  uint32_t slot = 0;
  if (method.is(kStatic)) {
    mov(esi, dword[rax + offsetof(Method, holder)]);
    add(esi, offsetof(Class, mirror) + offsetof(Root, object));
  } else {
    lea(rsi, slot_address(slot++));
  }
  const Location* next_integer = kIntegerRegisters;
  int next_vector = 0;
  for (const BasicType type : types) {
    const Address argument = slot_address(slot++);
    if (is_floating(type)) {
      type == BasicType::Float ? movss(Xmm(next_vector++), argument) : movsd(Xmm(next_vector++), argument);
      continue;
    }
    const Reg32e to = general(*next_integer++, kind_of(type));
    mov(to, argument);
    if (type != BasicType::Reference) continue;
    lea(r10, argument);
    test(to, to);
    cmovnz(to, r10);
  }
  return stub;
}

}  // namespace dewar::compiler
