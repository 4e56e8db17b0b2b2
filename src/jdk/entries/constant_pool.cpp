// jdk.internal.reflect.ConstantPool, through which the library parses annotations. Its `constantPoolOop`, which each
// function receives as `mirror`, is the class.
#include <bit>

#include "jdk/entry.h"
#include "jdk/library_objects.h"
#include "jdk/reflection.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/versions.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

using Tag = ConstantTag;
using Tags = std::initializer_list<ConstantTag>;

constinit LibraryField pool_class{"constantPoolOop"};

enum class Loading : uint8_t { Allowed, Forbidden };

// A constant whose index and tag have been checked.
struct Constant {
  Class* holder;
  uint16_t index;

  [[nodiscard]] const ClassImage& image() const { return *holder->image; }
  [[nodiscard]] const uint8_t* bytes() const { return image().constant(index); }
};

// `read` returns a Throws<Result>, or something that converts to one.
template <typename Result, typename Read>
auto with_constant(JNIEnv* env, jobject mirror, jint index, Tags tags, const Read& read) {
  return in_vm(env, [&](Thread& thread) -> Throws<Result> {
    const auto [holder, own_index] = constant_at(*class_of(mirror), index);
    TRY(check_constant(thread, *holder->image, own_index, tags));
    return read(thread, Constant{holder, static_cast<uint16_t>(own_index)});
  });
}

template <typename Number>
Number number_at(JNIEnv* env, jobject mirror, jint index, Tag tag) {
  return with_constant<Number>(env, mirror, index, {tag}, [](Thread& /*thread*/, Constant constant) {
    if constexpr (sizeof(Number) == sizeof(uint64_t)) {
      return std::bit_cast<Number>(read_u64(constant.bytes()));
    } else {
      return std::bit_cast<Number>(read_u32(constant.bytes()));
    }
  });
}

// Null if it would have to be loaded, and that is forbidden.
Throws<Class*> class_of_constant(Thread& thread, Class* holder, uint16_t index, Loading loading) {
  if (loading == Loading::Forbidden) return peek_class(holder, index);
  return resolve_class(thread, holder, index);
}

jobject class_at(JNIEnv* env, jobject mirror, jint index, Loading loading) {
  return with_constant<Class*>(env, mirror, index, {Tag::Class}, [&](Thread& thread, Constant constant) {
    return class_of_constant(thread, constant.holder, constant.index, loading);
  });
}

Throws<Object*> reflect_member_constant(Thread& thread, Constant constant, Loading loading) {
  const MemberConstant member = constant.image().member(constant.index);
  Class* owner = TRY(class_of_constant(thread, constant.holder, member.owner_index, loading));
  if (owner == nullptr) return nullptr;
  if (constant.image().tag(constant.index) == Tag::Field) {
    if (Field* field = lookup_field(owner, member.name, member.descriptor)) return reflect_field(thread, field);
    return raise(thread, KnownClass::RuntimeException, "Unable to look up field in target class");
  }
  if (Method* method = lookup_method(owner, member.name, member.descriptor)) return reflect_method(thread, method);
  return raise(thread, KnownClass::RuntimeException, "Unable to look up method in target class");
}

jobject member_at(JNIEnv* env, jobject mirror, jint index, Tags tags, Loading loading) {
  return with_constant<Object*>(env, mirror, index, tags, [&](Thread& thread, Constant constant) {
    return reflect_member_constant(thread, constant, loading);
  });
}

Throws<Array*> new_strings(Thread& thread, std::initializer_list<std::string_view> texts) {
  return generate_array(thread, known(KnownClass::String), texts.size(),
                        [&](size_t index) { return new_string(thread, texts.begin()[index]); });
}

}  // namespace

JVM_EXPORT jobject JVM_GetClassConstantPool(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    if (class_of(mirror)->image == nullptr) return nullptr;
    Class* klass = TRY(library_class(thread, "jdk/internal/reflect/ConstantPool"));
    Object* pool = TRY(new_instance(thread, klass));
    pool_class.set(pool, object_of(mirror));
    return pool;
  });
}

JVM_EXPORT jint JVM_ConstantPoolGetSize(JNIEnv* env, jobject /*pool*/, jobject mirror) {
  return in_vm(env, [&](Thread& /*thread*/) { return class_of(mirror)->image->constant_count; });
}

JVM_EXPORT jbyte JVM_ConstantPoolGetTagAt(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  return with_constant<jbyte>(env, mirror, index, {}, [](Thread& /*thread*/, Constant constant) {
    return static_cast<jbyte>(constant.image().tag(constant.index));
  });
}

JVM_EXPORT jint JVM_ConstantPoolGetIntAt(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  return number_at<jint>(env, mirror, index, Tag::Integer);
}

JVM_EXPORT jlong JVM_ConstantPoolGetLongAt(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  return number_at<jlong>(env, mirror, index, Tag::Long);
}

JVM_EXPORT jfloat JVM_ConstantPoolGetFloatAt(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  return number_at<jfloat>(env, mirror, index, Tag::Float);
}

JVM_EXPORT jdouble JVM_ConstantPoolGetDoubleAt(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  return number_at<jdouble>(env, mirror, index, Tag::Double);
}

JVM_EXPORT jobject JVM_ConstantPoolGetStringAt(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  return with_constant<Object*>(env, mirror, index, {Tag::String}, [](Thread& thread, Constant constant) {
    return intern(thread, constant.image().indirect_text(constant.index));
  });
}

JVM_EXPORT jobject JVM_ConstantPoolGetUTF8At(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  return with_constant<Object*>(env, mirror, index, {Tag::Utf8}, [](Thread& thread, Constant constant) {
    return new_string(thread, constant.image().text(constant.index));
  });
}

JVM_EXPORT jobject JVM_ConstantPoolGetClassAt(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  return class_at(env, mirror, index, Loading::Allowed);
}

JVM_EXPORT jobject JVM_ConstantPoolGetClassAtIfLoaded(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  return class_at(env, mirror, index, Loading::Forbidden);
}

JVM_EXPORT jobject JVM_ConstantPoolGetFieldAt(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  return member_at(env, mirror, index, {Tag::Field}, Loading::Allowed);
}

JVM_EXPORT jobject JVM_ConstantPoolGetFieldAtIfLoaded(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  return member_at(env, mirror, index, {Tag::Field}, Loading::Forbidden);
}

JVM_EXPORT jobject JVM_ConstantPoolGetMethodAt(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  return member_at(env, mirror, index, {Tag::Method, Tag::InterfaceMethod}, Loading::Allowed);
}

JVM_EXPORT jobject JVM_ConstantPoolGetMethodAtIfLoaded(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  return member_at(env, mirror, index, {Tag::Method, Tag::InterfaceMethod}, Loading::Forbidden);
}

JVM_EXPORT jobject JVM_ConstantPoolGetMemberRefInfoAt(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  const Tags tags = {Tag::Field, Tag::Method, Tag::InterfaceMethod};
  return with_constant<Array*>(env, mirror, index, tags, [](Thread& thread, Constant constant) {
    const MemberConstant member = constant.image().member(constant.index);
    return new_strings(thread, {constant.image().indirect_text(member.owner_index), member.name, member.descriptor});
  });
}

JVM_EXPORT jint JVM_ConstantPoolGetClassRefIndexAt(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  return with_constant<jint>(env, mirror, index, {Tag::Field, Tag::Method, Tag::InterfaceMethod},
                             [](Thread& /*thread*/, Constant constant) { return read_u16(constant.bytes()); });
}

JVM_EXPORT jint JVM_ConstantPoolGetNameAndTypeRefIndexAt(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  return with_constant<jint>(env, mirror, index, {Tag::Field, Tag::Method, Tag::InterfaceMethod, Tag::InvokeDynamic},
                             [](Thread& /*thread*/, Constant constant) { return read_u16(constant.bytes() + 2); });
}

JVM_EXPORT jobject JVM_ConstantPoolGetNameAndTypeRefInfoAt(JNIEnv* env, jobject /*pool*/, jobject mirror, jint index) {
  return with_constant<Array*>(env, mirror, index, {Tag::NameAndType}, [](Thread& thread, Constant constant) {
    const ClassImage& image = constant.image();
    return new_strings(thread, {image.text(read_u16(constant.bytes())), image.text(read_u16(constant.bytes() + 2))});
  });
}

}  // namespace dewar
