// A parsed class: one immutable, position-independent block that holds the class file's own bytes and an index over
// them. It names no loader, address or run, so it can be stored and mapped. Names are views of its modified UTF-8.
#pragma once

#include <optional>
#include <span>

#include "classfile/descriptor.h"

namespace dewar {

using Bytes = std::span<const uint8_t>;

inline uint16_t read_u16(const uint8_t* at) { return static_cast<uint16_t>((at[0] << 8) | at[1]); }
inline uint32_t read_u32(const uint8_t* at) { return (uint32_t{read_u16(at)} << 16) | read_u16(at + 2); }
inline uint64_t read_u64(const uint8_t* at) { return (uint64_t{read_u32(at)} << 32) | read_u32(at + 4); }

enum AccessFlag : uint16_t {
  kPublic = 0x1,
  kPrivate = 0x2,
  kProtected = 0x4,
  kStatic = 0x8,
  kFinal = 0x10,
  kSynchronized = 0x20,
  kSuper = 0x20,
  kVolatile = 0x40,
  kBridge = 0x40,
  kTransient = 0x80,
  kVarargs = 0x80,
  kNative = 0x100,
  kInterface = 0x200,
  kAbstract = 0x400,
  kStrict = 0x800,
  kSynthetic = 0x1000,
  kAnnotation = 0x2000,
  kEnum = 0x4000,
  kModule = 0x8000,
};

// The JDK's annotations for the VM. The image notes them for any class; a record keeps them only if it is trusted.
enum VmAnnotation : uint16_t {
  kStable = 0x1,
  kHidden = 0x2,
  kForceInline = 0x4,
  kDontInline = 0x8,
  kCompiledLambdaForm = 0x10,
  kContended = 0x20,
  kCallerSensitive = 0x40,
  kIntrinsicCandidate = 0x80,
  kScoped = 0x100,
  kReservedStackAccess = 0x200,
};

enum class ConstantTag : uint8_t {
  Unusable = 0,
  Utf8 = 1,
  Integer = 3,
  Float,
  Long,
  Double,
  Class,
  String,
  Field,
  Method,
  InterfaceMethod,
  NameAndType,
  MethodHandle = 15,
  MethodType,
  Dynamic,
  InvokeDynamic,
  Module,
  Package,
};

// JVMS 5.4.3.5
enum class ReferenceKind : uint8_t {
  GetField = 1,
  GetStatic,
  PutField,
  PutStatic,
  InvokeVirtual,
  InvokeStatic,
  InvokeSpecial,
  NewInvokeSpecial,
  InvokeInterface,
};

// Equal for equal members in every run. It only finds candidates: the text decides.
uint32_t hash_member(std::string_view name, std::string_view descriptor);

// The offset, in the class file, of an `attributes_count`.
enum class AttributeTable : uint32_t {};

struct MemberImage {
  uint16_t access;
  uint16_t annotations;
  uint16_t name_index;
  uint16_t descriptor_index;
  uint32_t hash;
  AttributeTable attributes;
};

struct FieldImage : MemberImage {
  uint16_t constant_value_index;  // 0 if none, or not static.
  uint16_t contended_group;       // The constant index of the group's name; 0 for a group of its own.
};

struct MethodImage : MemberImage {
  uint32_t code_offset;    // Of the Code attribute's `max_stack`; 0 if there is none.
  uint8_t argument_count;  // In values, with the receiver: a long counts once.
  BasicType result;
};

struct ExceptionEntry {
  uint16_t start, end, handler, catch_type;
};

struct CodeAttribute {
  uint16_t max_stack;
  uint16_t max_locals;
  Bytes bytecode;
  uint16_t exception_count;
  const uint8_t* exception_table;
  AttributeTable attributes;

  [[nodiscard]] ExceptionEntry exception(size_t index) const {
    const uint8_t* at = exception_table + (8 * index);
    return {read_u16(at), read_u16(at + 2), read_u16(at + 4), read_u16(at + 6)};
  }
};

// A Field, Method or InterfaceMethod constant. In a Dynamic or InvokeDynamic one, `owner_index` is the bootstrap
// method.
struct MemberConstant {
  uint16_t owner_index;
  std::string_view name;
  std::string_view descriptor;
};

struct BootstrapMethod {
  uint16_t handle_index;
  uint16_t argument_count;
  const uint8_t* arguments;

  [[nodiscard]] uint16_t argument(size_t index) const { return read_u16(arguments + (2 * index)); }
};

struct ClassImage {
  uint32_t total_size;
  uint16_t major_version, minor_version;
  uint16_t access, annotations;
  uint16_t this_class, super_class;
  uint16_t constant_count, interface_count, field_count, method_count;
  AttributeTable attributes;
  uint32_t interfaces_offset;  // In the class file.
  // Offsets from `this`. One uint32_t for each constant follows this header: its tag's offset in the class file, or 0.
  uint32_t fields_offset, methods_offset, bootstrap_index_offset, file_offset;
  uint32_t file_size;

  [[nodiscard]] Bytes file() const { return {at<uint8_t>(file_offset), file_size}; }
  [[nodiscard]] std::span<const FieldImage> fields() const { return {at<FieldImage>(fields_offset), field_count}; }
  [[nodiscard]] std::span<const MethodImage> methods() const { return {at<MethodImage>(methods_offset), method_count}; }
  [[nodiscard]] std::string_view name() const { return indirect_text(this_class); }
  [[nodiscard]] uint16_t interface_index(size_t position) const {
    return read_u16(file().data() + interfaces_offset + (2 * position));
  }

  // Unusable for any index that names no constant.
  [[nodiscard]] ConstantTag tag(size_t index) const {
    if (index >= constant_count || constant_offset(index) == 0) return ConstantTag::Unusable;
    return static_cast<ConstantTag>(constant(index)[-1]);
  }
  // The bytes after the tag.
  [[nodiscard]] const uint8_t* constant(size_t index) const { return file().data() + constant_offset(index) + 1; }
  [[nodiscard]] std::string_view text(size_t index) const {
    return {reinterpret_cast<const char*>(constant(index) + 2), read_u16(constant(index))};
  }
  // The text of a Class, String or MethodType constant.
  [[nodiscard]] std::string_view indirect_text(size_t index) const { return text(read_u16(constant(index))); }
  [[nodiscard]] MemberConstant member(size_t index) const {
    const uint8_t* name_and_type = constant(read_u16(constant(index) + 2));
    return {read_u16(constant(index)), text(read_u16(name_and_type)), text(read_u16(name_and_type + 2))};
  }

  [[nodiscard]] BootstrapMethod bootstrap_method(size_t index) const;
  [[nodiscard]] CodeAttribute code(const MethodImage& method) const;
  // The body of the first attribute of that name. One that the class's version does not define is not found.
  [[nodiscard]] std::optional<Bytes> attribute(AttributeTable table, std::string_view attribute_name) const;
  [[nodiscard]] int line_number(const MethodImage& method, uint32_t bytecode_index) const;  // -1 if unknown.

 private:
  template <typename T>
  [[nodiscard]] const T* at(uint32_t offset) const {
    return reinterpret_cast<const T*>(reinterpret_cast<const char*>(this) + offset);
  }
  [[nodiscard]] uint32_t constant_offset(size_t index) const { return at<uint32_t>(sizeof(ClassImage))[index]; }
};

}  // namespace dewar
