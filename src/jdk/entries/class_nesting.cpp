// How classes name one another in their attributes: inner and enclosing classes, nests and sealed hierarchies.
#include <vector>

#include "jdk/entry.h"
#include "jdk/library_objects.h"
#include "jdk/reflection.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

// JVMS 4.7.6. `outer` is 0 unless the class is a member; `simple_name` is 0 if it is anonymous.
struct InnerClass {
  uint16_t inner, outer, simple_name, access;
};

class InnerClasses {
 public:
  explicit InnerClasses(const Class& klass) {
    if (const std::optional<Bytes> body = class_attribute(klass, "InnerClasses")) {
      size_ = read_u16(body->data());
      entries_ = body->data() + 2;
    }
  }

  [[nodiscard]] size_t size() const { return size_; }
  InnerClass operator[](size_t position) const {
    const uint8_t* at = entries_ + (8 * position);
    return {read_u16(at), read_u16(at + 2), read_u16(at + 4), read_u16(at + 6)};
  }

 private:
  size_t size_ = 0;
  const uint8_t* entries_ = nullptr;
};

bool names(const Class& klass, uint16_t index, std::string_view class_name) {
  return index != 0 && klass.image->indirect_text(index) == class_name;
}

// What a nested class says of itself.
std::optional<InnerClass> own_entry(const Class& klass) {
  const InnerClasses entries(klass);
  for (size_t position = 0; position < entries.size(); ++position) {
    if (names(klass, entries[position].inner, klass.image->name())) return entries[position];
  }
  return std::nullopt;
}

// A class cannot make itself a member of another, nor claim a member: `outer` must list it, as this very class.
Throws<void> check_membership(Thread& thread, Class* outer, const Class* inner) {
  const InnerClasses entries(*outer);
  for (size_t position = 0; position < entries.size(); ++position) {
    const InnerClass entry = entries[position];
    if (!names(*outer, entry.outer, outer->name()) || !names(*outer, entry.inner, inner->name())) continue;
    if (TRY(resolve_class(thread, outer, entry.inner)) == inner) return {};
  }
  return raise(thread, KnownClass::IncompatibleClassChangeError, "{} and {} disagree on InnerClasses attribute",
               external_name(*outer), external_name(*inner));
}

// Calls `accept` with each listed class. One for which either step fails is passed over, as Class.getNestMembers and
// getPermittedSubclasses specify, unless the VM ran out of something.
Throws<void> for_each_loadable(Thread& thread, Class* klass, IndexList list, FunctionRef<Throws<void>(Class*)> accept) {
  for (size_t position = 0; position < list.size(); ++position) {
    Class* listed = resolve_class(thread, klass, list[position]).value_or(nullptr);
    if (listed != nullptr && (listed->image == nullptr || accept(listed).ok())) continue;
    if (is_pending(thread, KnownClass::VirtualMachineError)) return Thrown{};
    take_exception(thread);
  }
  return {};
}

int32_t find_modifiers(const Class& klass) {
  constexpr int32_t kVisibility = kPublic | kPrivate | kProtected;
  constexpr int32_t kClassModifiers = kPublic | kFinal | kInterface | kAbstract | kSynthetic | kAnnotation | kEnum;
  if (klass.shape == Shape::ReferenceArray) return (modifiers_of(*klass.component) & kVisibility) | kAbstract | kFinal;
  if (klass.image == nullptr) return kPublic | kAbstract | kFinal;

  const std::optional<InnerClass> entry = own_entry(klass);
  const int32_t modifiers =
      entry ? entry->access & (kClassModifiers | kVisibility | kStatic) : klass.access & kClassModifiers;
  // Old compilers left an interface's abstract bit out.
  return (modifiers & kInterface) != 0 ? modifiers | kAbstract : modifiers;
}

}  // namespace

// Remembered, since each reflective construction asks.
int32_t modifiers_of(const Class& klass) {
  if (load_relaxed(klass.modifiers) < 0) store_relaxed(klass.modifiers, find_modifiers(klass));
  return load_relaxed(klass.modifiers);
}

JVM_EXPORT jobject JVM_GetDeclaredClasses(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& thread) -> Throws<Array*> {
    Class* klass = class_of(mirror);
    const InnerClasses entries(*klass);
    std::vector<Class*> members;
    for (size_t position = 0; position < entries.size(); ++position) {
      const InnerClass entry = entries[position];
      if (names(*klass, entry.outer, klass->name())) members.push_back(TRY(resolve_class(thread, klass, entry.inner)));
    }
    return new_class_array(thread, members);
  });
}

JVM_EXPORT jobject JVM_GetDeclaringClass(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& thread) -> Throws<Class*> {
    Class* klass = class_of(mirror);
    const std::optional<InnerClass> entry = own_entry(*klass);
    if (!entry || entry->outer == 0) return nullptr;
    Class* outer = TRY(resolve_class(thread, klass, entry->outer));
    TRY(check_membership(thread, outer, klass));
    return outer;
  });
}

JVM_EXPORT jobject JVM_GetSimpleBinaryName(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    const Class& klass = *class_of(mirror);
    const std::optional<InnerClass> entry = own_entry(klass);
    if (!entry || entry->simple_name == 0) return nullptr;
    return intern(thread, klass.image->text(entry->simple_name));
  });
}

// The enclosing class, then the method's name and descriptor, which are null in an initialiser.
JVM_EXPORT jobject JVM_GetEnclosingMethodInfo(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& thread) -> Throws<Array*> {
    Class* klass = class_of(mirror);
    const std::optional<Bytes> body = class_attribute(*klass, "EnclosingMethod");
    if (!body) return nullptr;
    const Class* enclosing = TRY(resolve_class(thread, klass, read_u16(body->data())));
    const uint16_t name_and_type = read_u16(body->data() + 2);
    return generate_array(thread, known(KnownClass::Object), 3, [&](size_t index) -> Throws<Object*> {
      if (index == 0) return mirror_of(enclosing);
      if (name_and_type == 0) return nullptr;
      return intern(thread, klass->image->text(read_u16(klass->image->constant(name_and_type) + (2 * (index - 1)))));
    });
  });
}

// The library answers the nest queries of arrays and primitives itself.
JVM_EXPORT jobject JVM_GetNestHost(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& thread) { return nest_host_of(thread, class_of(mirror)); });
}

JVM_EXPORT jobject JVM_GetNestMembers(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& thread) -> Throws<Array*> {
    Class* host = TRY(nest_host_of(thread, class_of(mirror)));
    std::vector<Class*> members{host};
    TRY(for_each_loadable(thread, host, IndexList(class_attribute(*host, "NestMembers")),
                          [&](Class* member) -> Throws<void> {
                            if (TRY(nest_host_of(thread, member)) == host) members.push_back(member);
                            return {};
                          }));
    return new_class_array(thread, members);
  });
}

JVM_EXPORT jboolean JVM_AreNestMates(JNIEnv* env, jclass first_mirror, jclass second_mirror) {
  return in_vm(env, [&](Thread& thread) -> Throws<bool> {
    Class* first = class_of(first_mirror);
    Class* second = class_of(second_mirror);
    if (first->image == nullptr || second->image == nullptr) return first == second;
    const Class* first_host = TRY(nest_host_of(thread, first));
    return first_host == TRY(nest_host_of(thread, second));
  });
}

JVM_EXPORT jobject JVM_GetPermittedSubclasses(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& thread) -> Throws<Array*> {
    Class* klass = class_of(mirror);
    const std::optional<Bytes> body = class_attribute(*klass, "PermittedSubclasses");
    if (!body) return nullptr;
    std::vector<Class*> permitted;
    TRY(for_each_loadable(thread, klass, IndexList(body), [&](Class* subclass) -> Throws<void> {
      permitted.push_back(subclass);
      return {};
    }));
    return new_class_array(thread, permitted);
  });
}

}  // namespace dewar
