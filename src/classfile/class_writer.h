// Writes the small classes that the VM makes for itself. It writes no stack maps, so a class with a branch must skip
// verification.
#pragma once

#include <initializer_list>
#include <string>

#include "classfile/bytecodes.h"
#include "classfile/class_image.h"

namespace dewar {

// Big-endian.
class ByteWriter {
 public:
  void add_byte(size_t value) { bytes_.push_back(static_cast<char>(value)); }
  void add_shorts(std::initializer_list<size_t> values);
  void add_bytes(std::string_view more) { bytes_ += more; }

  [[nodiscard]] std::string_view text() const { return bytes_; }
  [[nodiscard]] Bytes bytes() const { return {reinterpret_cast<const uint8_t*>(bytes_.data()), bytes_.size()}; }

 private:
  std::string bytes_;
};

class CodeWriter : public ByteWriter {
 public:
  void emit(Bytecode code) { add_byte(static_cast<size_t>(code)); }
  void emit(Bytecode code, uint16_t constant_index);
  // Each returns the number of the next local.
  size_t load(BasicType type, size_t local) { return access_local(Bytecode::Iload, type, local); }
  size_t store(BasicType type, size_t local) { return access_local(Bytecode::Istore, type, local); }
  size_t load_parameters(std::string_view method_descriptor, size_t first_local);
  void emit_return(BasicType type);

 private:
  size_t access_local(Bytecode for_int, BasicType type, size_t local);
};

// The class extends Object. Constants are added as they are asked for, and not shared.
class ClassWriter {
 public:
  static constexpr uint16_t kThisClass = 2;

  explicit ClassWriter(std::string_view name);

  uint16_t class_constant(std::string_view name) { return add_constant(ConstantTag::Class, {text_constant(name)}); }
  uint16_t string_constant(std::string_view text) { return add_constant(ConstantTag::String, {text_constant(text)}); }
  uint16_t member_constant(ConstantTag tag, uint16_t owner, std::string_view name, std::string_view descriptor);

  void add_interface(std::string_view name);
  void add_field(uint16_t access, std::string_view name, std::string_view descriptor);
  void add_method(uint16_t access, std::string_view name, std::string_view descriptor, const CodeWriter& code,
                  size_t max_stack, size_t max_locals);
  [[nodiscard]] ByteWriter finish(uint16_t access) const;

 private:
  struct Table : ByteWriter {
    uint16_t count = 0;
  };

  uint16_t text_constant(std::string_view text);
  uint16_t add_constant(ConstantTag tag, std::initializer_list<size_t> values);

  Table constants_, interfaces_, fields_, methods_;
  uint16_t super_class_, code_name_;
};

// With Object for each reference, and int for each narrower type.
std::string erased_descriptor(std::string_view method_descriptor);

}  // namespace dewar
