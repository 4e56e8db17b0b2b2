// The java.lang.reflect objects for fields and methods, and what reflection reads from class files.
#pragma once

#include "jdk/annotations.h"
#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

// The bits that JVMS 4.5 and 4.6 assign; a class file may set others.
inline constexpr int32_t kMemberModifiers = kPublic | kPrivate | kProtected | kStatic | kFinal | kSynthetic;
inline constexpr int32_t kFieldModifiers = kMemberModifiers | kVolatile | kTransient | kEnum;
inline constexpr int32_t kMethodModifiers =
    kMemberModifiers | kSynchronized | kBridge | kVarargs | kNative | kAbstract | kStrict;

Throws<Object*> reflect_method(Thread& thread, Method* method);  // A Method, or a Constructor.
Throws<Object*> reflect_field(Thread& thread, Field* field);
Method* method_of_reflected(Object* executable);
Field* field_of_reflected(Object* field);
Array* parameter_types_of_reflected(Object* executable);  // Class[]

// Class.getModifiers(). No safepoint. It is in entries/class_nesting.cpp, since InnerClasses decides.
int32_t modifiers_of(const Class& klass);
bool is_record(const Class& klass);
// Null for arrays, primitives and the bootstrap loader's classes.
Object* protection_domain_of(const Class& klass);

// An attribute of the class itself. Arrays and primitives have none.
std::optional<Bytes> class_attribute(const Class& klass, std::string_view name);

// Reflection reads what a redefinition may change from the latest version of the class.
struct Attributes {
  Class* version;
  AttributeTable table;

  [[nodiscard]] std::optional<Bytes> find(std::string_view name) const {
    return version->image->attribute(table, name);
  }
};
Attributes attributes_of(Class* klass);  // Not of an array or a primitive.
Attributes attributes_of(const Method& method);
Attributes attributes_of(const Field& field);

// A byte[] of the body of one of the attributes in annotations.h, or null.
Throws<Object*> annotation_bytes(Thread& thread, Attributes attributes, std::string_view name);
// The String of the Signature attribute, or null.
Throws<Object*> generic_signature(Thread& thread, Attributes attributes);

// The body of an attribute that is a count followed by that many constant indices. An absent one is empty.
class IndexList {
 public:
  explicit IndexList(std::optional<Bytes> body) : body_(body ? body->data() : nullptr) {}

  [[nodiscard]] size_t size() const { return body_ != nullptr ? read_u16(body_) : 0; }
  uint16_t operator[](size_t position) const { return read_u16(body_ + 2 + (2 * position)); }

 private:
  const uint8_t* body_;
};

// For an index that no format check has covered. Raises IllegalArgumentException unless it has one of the tags; an
// empty list allows any.
Throws<void> check_constant(Thread& thread, const ClassImage& image, int32_t index,
                            std::initializer_list<ConstantTag> tags);

}  // namespace dewar
