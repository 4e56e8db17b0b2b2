// The attributes that the VM knows (JVMS 4.7), and a walk over a table that passed the format check.
#pragma once

#include "classfile/class_image.h"

namespace dewar {

// ATTRIBUTE(name, first major version that defines it)
#define DEWAR_ATTRIBUTES(ATTRIBUTE)                   \
  ATTRIBUTE(Code, 45)                                 \
  ATTRIBUTE(LineNumberTable, 45)                      \
  ATTRIBUTE(LocalVariableTable, 45)                   \
  ATTRIBUTE(StackMapTable, 50)                        \
  ATTRIBUTE(SourceFile, 45)                           \
  ATTRIBUTE(ConstantValue, 45)                        \
  ATTRIBUTE(Exceptions, 45)                           \
  ATTRIBUTE(InnerClasses, 45)                         \
  ATTRIBUTE(Synthetic, 45)                            \
  ATTRIBUTE(Deprecated, 45)                           \
  ATTRIBUTE(SourceDebugExtension, 45)                 \
  ATTRIBUTE(MethodParameters, 45)                     \
  ATTRIBUTE(Signature, 49)                            \
  ATTRIBUTE(LocalVariableTypeTable, 49)               \
  ATTRIBUTE(EnclosingMethod, 49)                      \
  ATTRIBUTE(RuntimeVisibleAnnotations, 49)            \
  ATTRIBUTE(RuntimeInvisibleAnnotations, 49)          \
  ATTRIBUTE(RuntimeVisibleParameterAnnotations, 49)   \
  ATTRIBUTE(RuntimeInvisibleParameterAnnotations, 49) \
  ATTRIBUTE(RuntimeVisibleTypeAnnotations, 49)        \
  ATTRIBUTE(RuntimeInvisibleTypeAnnotations, 49)      \
  ATTRIBUTE(AnnotationDefault, 49)                    \
  ATTRIBUTE(BootstrapMethods, 51)                     \
  ATTRIBUTE(NestHost, 55)                             \
  ATTRIBUTE(NestMembers, 55)                          \
  ATTRIBUTE(Record, 60)                               \
  ATTRIBUTE(PermittedSubclasses, 61)

enum class AttributeKind : uint8_t {
#define ATTRIBUTE(name, version) name,
  DEWAR_ATTRIBUTES(ATTRIBUTE)
#undef ATTRIBUTE
      Unknown,
};

struct AttributeInfo {
  std::string_view name;
  uint16_t first_version;
};

inline constexpr AttributeInfo kAttributes[] = {
#define ATTRIBUTE(name, version) {#name, version},
    DEWAR_ATTRIBUTES(ATTRIBUTE)
#undef ATTRIBUTE
};

constexpr std::string_view name_of(AttributeKind kind) { return kAttributes[static_cast<size_t>(kind)].name; }
AttributeKind attribute_kind(std::string_view name);

// Calls `visit(name, body)` for each attribute, until it returns false.
template <typename Visit>
void for_each_attribute(const ClassImage& image, AttributeTable table, const Visit& visit) {
  const uint8_t* at = image.file().data() + static_cast<uint32_t>(table);
  uint16_t count = read_u16(at);
  for (at += 2; count > 0; --count) {
    const Bytes body(at + 6, read_u32(at + 2));
    if (!visit(image.text(read_u16(at)), body)) return;
    at = body.data() + body.size();
  }
}

}  // namespace dewar
