// The java.lang.reflect objects for fields and methods, and what reflection reads from class files.
#pragma once

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

Throws<Object*> reflect_method(Thread& thread, Method* method);  // A Method, or a Constructor.
Throws<Object*> reflect_field(Thread& thread, Field* field);
Method* method_of_reflected(Object* executable);
Field* field_of_reflected(Object* field);
Array* parameter_types_of_reflected(Object* executable);  // Class[]

// Class.getModifiers(). No safepoint.
int32_t modifiers_of(const Class& klass);
bool is_record(const Class& klass);
// Null for arrays, primitives and the bootstrap loader's classes.
Object* protection_domain_of(const Class& klass);

// An attribute of the class itself. Arrays and primitives have none.
std::optional<Bytes> class_attribute(const Class& klass, std::string_view name);
// A byte[] of the attribute's body, or null.
Throws<Object*> attribute_bytes(Thread& thread, const Class& klass, AttributeTable table, std::string_view name);
// The String of the Signature attribute, or null.
Throws<Object*> generic_signature(Thread& thread, const Class& klass, AttributeTable table);

inline constexpr std::string_view kAnnotationsAttribute = "RuntimeVisibleAnnotations";
inline constexpr std::string_view kTypeAnnotationsAttribute = "RuntimeVisibleTypeAnnotations";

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
