// The ClassFile structure (JVMS 4.1).
#include "classfile/class_writer.h"

#include "base/check.h"

namespace dewar {
namespace {

constexpr uint16_t kVersion = 59;

// The distance of a type's instruction from that for an int, as among the loads and among the returns.
size_t form_of(BasicType type) {
  switch (type) {
    case BasicType::Long: return 1;
    case BasicType::Float: return 2;
    case BasicType::Double: return 3;
    case BasicType::Reference: return 4;
    case BasicType::Void: return 5;
    default: return 0;
  }
}

}  // namespace

void ByteWriter::add_shorts(std::initializer_list<size_t> values) {
  for (const size_t value : values) {
    DCHECK(value <= UINT16_MAX);
    add_byte(value >> 8);
    add_byte(value);
  }
}

void CodeWriter::emit(Bytecode code, uint16_t constant_index) {
  emit(code);
  add_shorts({constant_index});
}

size_t CodeWriter::access_local(Bytecode for_int, BasicType type, size_t local) {
  DCHECK(local <= UINT8_MAX);
  add_byte(static_cast<size_t>(for_int) + form_of(type));
  add_byte(local);
  return local + (is_wide(type) ? 2 : 1);
}

size_t CodeWriter::load_parameters(std::string_view method_descriptor, size_t first_local) {
  size_t local = first_local;
  for (const std::string_view parameter : Parameters(method_descriptor))
    local = load(basic_type_of(parameter[0]), local);
  return local;
}

void CodeWriter::emit_return(BasicType type) { add_byte(static_cast<size_t>(Bytecode::Ireturn) + form_of(type)); }

ClassWriter::ClassWriter(std::string_view name) {
  class_constant(name);
  super_class_ = class_constant("java/lang/Object");
  code_name_ = text_constant("Code");
}

uint16_t ClassWriter::add_constant(ConstantTag tag, std::initializer_list<size_t> values) {
  constants_.add_byte(static_cast<size_t>(tag));
  constants_.add_shorts(values);
  return ++constants_.count;
}

uint16_t ClassWriter::text_constant(std::string_view text) {
  const uint16_t index = add_constant(ConstantTag::Utf8, {text.size()});
  constants_.add_bytes(text);
  return index;
}

uint16_t ClassWriter::member_constant(ConstantTag tag, uint16_t owner, std::string_view name,
                                      std::string_view descriptor) {
  return add_constant(
      tag, {owner, add_constant(ConstantTag::NameAndType, {text_constant(name), text_constant(descriptor)})});
}

void ClassWriter::add_interface(std::string_view name) {
  interfaces_.add_shorts({class_constant(name)});
  ++interfaces_.count;
}

void ClassWriter::add_field(uint16_t access, std::string_view name, std::string_view descriptor) {
  fields_.add_shorts({access, text_constant(name), text_constant(descriptor), /*attributes*/ 0});
  ++fields_.count;
}

void ClassWriter::add_method(uint16_t access, std::string_view name, std::string_view descriptor,
                             const CodeWriter& code, size_t max_stack, size_t max_locals) {
  constexpr size_t kFixedCodeBytes = 12;
  const size_t length = code.text().size();
  methods_.add_shorts({access, text_constant(name), text_constant(descriptor), /*attributes*/ 1});
  methods_.add_shorts({code_name_, 0, length + kFixedCodeBytes, max_stack, max_locals, 0, length});
  methods_.add_bytes(code.text());
  methods_.add_shorts({/*handlers*/ 0, /*attributes*/ 0});
  ++methods_.count;
}

ByteWriter ClassWriter::finish(uint16_t access) const {
  ByteWriter file;
  file.add_shorts({0xcafe, 0xbabe, 0, kVersion, constants_.count + 1U});
  file.add_bytes(constants_.text());
  file.add_shorts({access, kThisClass, super_class_});
  for (const Table* table : {&interfaces_, &fields_, &methods_}) {
    file.add_shorts({table->count});
    file.add_bytes(table->text());
  }
  file.add_shorts({/*attributes*/ 0});
  return file;
}

std::string erased_descriptor(std::string_view method_descriptor) {
  const auto erased = [](std::string_view type) {
    constexpr std::string_view kErased[] = {"I", "J", "F", "D", "Ljava/lang/Object;", "V"};
    return kErased[form_of(basic_type_of(type[0]))];
  };
  std::string result = "(";
  for (const std::string_view parameter : Parameters(method_descriptor)) result += erased(parameter);
  return result.append(")").append(erased(result_descriptor(method_descriptor)));
}

}  // namespace dewar
