// Verification by type inference (JVMS 4.10.2) with the JDK's libverify, and the functions through which it reads a
// class. It checks a constant's index and tag before it asks about it.
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "classfile/grammar.h"
#include "jdk/boot/home.h"
#include "jdk/entry.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/exceptions.h"
#include "runtime/upcalls.h"

namespace dewar {
namespace {

enum class Verdict : uint8_t { VerifyError, Passed, OutOfMemory, ClassFormatError };
using VerifyFunction = Verdict (*)(JNIEnv*, jclass, char* message, jint capacity, jint major_version);

struct ExceptionTableEntry {
  jint start, end, handler, catch_type;
};

std::expected<VerifyFunction, std::string> load_libverify() {
  void* library = dlopen((java_home() + "/lib/libverify.so").c_str(), RTLD_LAZY);
  void* function = library != nullptr ? dlsym(library, "VerifyClassForMajorVersion") : nullptr;
  if (function == nullptr) return std::unexpected(dlerror());
  return reinterpret_cast<VerifyFunction>(function);
}

// A redefined class has one mirror for all its versions.
constinit thread_local const Class* class_in_hand = nullptr;

// The record outlives the call, because the handle keeps its class alive; it never moves.
const Class& record_of(JNIEnv* env, jclass mirror) {
  const Class* klass = nullptr;
  in_vm(env, [&](Thread&) { klass = class_of(mirror); });
  return class_in_hand != nullptr && class_in_hand->id == klass->id ? *class_in_hand : *klass;
}

const ClassImage& image_of(JNIEnv* env, jclass mirror) { return *record_of(env, mirror).image; }
const Method& method_of(JNIEnv* env, jclass mirror, jint index) { return record_of(env, mirror).methods[index]; }

CodeAttribute code_of(JNIEnv* env, jclass mirror, jint index) {
  const ClassImage& image = image_of(env, mirror);
  const MethodImage& method = image.methods()[index];
  return method.code_offset != 0 ? image.code(method) : CodeAttribute{};
}

// The constant indices of an Exceptions attribute.
Bytes declared_exceptions(JNIEnv* env, jclass mirror, jint index) {
  const ClassImage& image = image_of(env, mirror);
  const std::optional<Bytes> attribute = image.attribute(image.methods()[index].attributes, "Exceptions");
  return attribute ? attribute->subspan(2) : Bytes{};
}

// For JVM_ReleaseUTF to free. libverify takes null for lack of memory.
const char* lend(std::string_view text) { return strndup(text.data(), text.size()); }

// libverify tells classes apart by name, so a hidden class's `this_class` must give the name that it goes by.
const char* lend_class_name(const Class& klass, uint16_t index) {
  return lend(index == klass.image->this_class ? klass.name() : klass.image->indirect_text(index));
}

const char* lend_owner_name(const Class& klass, jint member_index) {
  return lend_class_name(klass, klass.image->member(member_index).owner_index);
}

jint access_of(const Member* member) { return member != nullptr ? member->access : -1; }

}  // namespace

Throws<void> verify_by_inference(Thread& thread, Class* klass) {
  const LocalFrame frame(thread);
  auto* mirror = static_cast<jclass>(new_local(thread, klass->mirror.object));
  std::string message(klass->name().size() + 4096, '\0');
  Verdict verdict = Verdict::VerifyError;
  const Class* outer = std::exchange(class_in_hand, klass);
  {
    const SafeRegion safe(thread);
    static const auto& verify = *new auto(load_libverify());
    if (verify) {
      verdict = (*verify)(env_of(thread), mirror, message.data(), static_cast<jint>(message.size()),
                          klass->image->major_version);
    } else {
      message = format("Could not link verifier: {}", verify.error());
    }
  }
  class_in_hand = outer;
  if (thread.pending_exception != nullptr) return Thrown{};
  if (verdict == Verdict::Passed) return {};
  KnownClass error = KnownClass::VerifyError;
  if (verdict == Verdict::OutOfMemory) error = KnownClass::OutOfMemoryError;
  if (verdict == Verdict::ClassFormatError) error = KnownClass::ClassFormatError;
  return raise(thread, error, std::string_view(message).substr(0, message.find('\0')));
}

JVM_EXPORT void JVM_ReleaseUTF(const char* text) { std::free(const_cast<char*>(text)); }

JVM_EXPORT const char* JVM_GetClassNameUTF(JNIEnv* env, jclass mirror) { return lend(record_of(env, mirror).name()); }
JVM_EXPORT jint JVM_GetClassFieldsCount(JNIEnv* env, jclass mirror) { return image_of(env, mirror).field_count; }
JVM_EXPORT jint JVM_GetClassMethodsCount(JNIEnv* env, jclass mirror) { return image_of(env, mirror).method_count; }
JVM_EXPORT jint JVM_GetClassCPEntriesCount(JNIEnv* env, jclass mirror) { return image_of(env, mirror).constant_count; }

JVM_EXPORT void JVM_GetClassCPTypes(JNIEnv* env, jclass mirror, unsigned char* tags) {
  const ClassImage& image = image_of(env, mirror);
  for (size_t index = 0; index < image.constant_count; ++index) tags[index] = static_cast<uint8_t>(image.tag(index));
}

JVM_EXPORT jboolean JVM_IsSameClassPackage(JNIEnv* env, jclass first, jclass second) {
  return static_cast<jboolean>(is_same_package(&record_of(env, first), &record_of(env, second)));
}

JVM_EXPORT jint JVM_GetFieldIxModifiers(JNIEnv* env, jclass mirror, jint index) {
  return image_of(env, mirror).fields()[index].access;
}

JVM_EXPORT jint JVM_GetMethodIxModifiers(JNIEnv* env, jclass mirror, jint index) {
  return method_of(env, mirror, index).access;
}

JVM_EXPORT const char* JVM_GetMethodIxNameUTF(JNIEnv* env, jclass mirror, jint index) {
  return lend(method_of(env, mirror, index).name());
}

JVM_EXPORT const char* JVM_GetMethodIxSignatureUTF(JNIEnv* env, jclass mirror, jint index) {
  return lend(method_of(env, mirror, index).descriptor());
}

JVM_EXPORT jboolean JVM_IsConstructorIx(JNIEnv* env, jclass mirror, jint index) {
  return static_cast<jboolean>(method_of(env, mirror, index).name() == "<init>");
}

// Dewar adds no methods to a class.
JVM_EXPORT jboolean JVM_IsVMGeneratedMethodIx(JNIEnv* /*env*/, jclass /*mirror*/, jint /*index*/) { return JNI_FALSE; }

JVM_EXPORT jint JVM_GetMethodIxArgsSize(JNIEnv* env, jclass mirror, jint index) {
  const Method& method = method_of(env, mirror, index);
  const MethodShape shape = shape_of_method(method.descriptor(), NameRules::Any).value_or(MethodShape{});
  return static_cast<jint>(shape.slot_count) + (method.is(kStatic) ? 0 : 1);
}

JVM_EXPORT jint JVM_GetMethodIxLocalsCount(JNIEnv* env, jclass mirror, jint index) {
  return code_of(env, mirror, index).max_locals;
}
JVM_EXPORT jint JVM_GetMethodIxMaxStack(JNIEnv* env, jclass mirror, jint index) {
  return code_of(env, mirror, index).max_stack;
}

JVM_EXPORT jint JVM_GetMethodIxByteCodeLength(JNIEnv* env, jclass mirror, jint index) {
  return static_cast<jint>(code_of(env, mirror, index).bytecode.size());
}

JVM_EXPORT void JVM_GetMethodIxByteCode(JNIEnv* env, jclass mirror, jint index, unsigned char* bytecode) {
  std::ranges::copy(code_of(env, mirror, index).bytecode, bytecode);
}

JVM_EXPORT jint JVM_GetMethodIxExceptionTableLength(JNIEnv* env, jclass mirror, jint index) {
  return code_of(env, mirror, index).exception_count;
}

JVM_EXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv* env, jclass mirror, jint index, jint position,
                                                   ExceptionTableEntry* result) {
  const ExceptionEntry entry = code_of(env, mirror, index).exception(position);
  *result = {entry.start, entry.end, entry.handler, entry.catch_type};
}

JVM_EXPORT jint JVM_GetMethodIxExceptionsCount(JNIEnv* env, jclass mirror, jint index) {
  return static_cast<jint>(declared_exceptions(env, mirror, index).size() / 2);
}

JVM_EXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv* env, jclass mirror, jint index, unsigned short* indices) {
  const Bytes declared = declared_exceptions(env, mirror, index);
  for (size_t position = 0; position < declared.size() / 2; ++position)
    indices[position] = read_u16(&declared[2 * position]);
}

JVM_EXPORT const char* JVM_GetCPClassNameUTF(JNIEnv* env, jclass mirror, jint index) {
  return lend_class_name(record_of(env, mirror), index);
}

JVM_EXPORT const char* JVM_GetCPFieldClassNameUTF(JNIEnv* env, jclass mirror, jint index) {
  return lend_owner_name(record_of(env, mirror), index);
}

JVM_EXPORT const char* JVM_GetCPMethodClassNameUTF(JNIEnv* env, jclass mirror, jint index) {
  return lend_owner_name(record_of(env, mirror), index);
}

JVM_EXPORT const char* JVM_GetCPMethodNameUTF(JNIEnv* env, jclass mirror, jint index) {
  return lend(image_of(env, mirror).member(index).name);
}

JVM_EXPORT const char* JVM_GetCPFieldSignatureUTF(JNIEnv* env, jclass mirror, jint index) {
  return lend(image_of(env, mirror).member(index).descriptor);
}

JVM_EXPORT const char* JVM_GetCPMethodSignatureUTF(JNIEnv* env, jclass mirror, jint index) {
  return lend(image_of(env, mirror).member(index).descriptor);
}

// Of the member that `holder` itself declares, or -1.
JVM_EXPORT jint JVM_GetCPFieldModifiers(JNIEnv* env, jclass mirror, jint index, jclass holder) {
  const MemberConstant member = image_of(env, mirror).member(index);
  return access_of(record_of(env, holder).find_field(member.name, member.descriptor));
}

JVM_EXPORT jint JVM_GetCPMethodModifiers(JNIEnv* env, jclass mirror, jint index, jclass holder) {
  const MemberConstant member = image_of(env, mirror).member(index);
  return access_of(record_of(env, holder).find_method(member.name, member.descriptor));
}

}  // namespace dewar
