#include "services/trace/listing.h"

#include <bit>

#include "classfile/attributes.h"
#include "classfile/bytecodes.h"

namespace dewar::trace {
namespace {

using enum Bytecode;

constexpr size_t kLongestLiteral = 120;

bool is_among(Bytecode code, Bytecode first, Bytecode last) { return first <= code && code <= last; }

// 0 if it names none.
uint16_t constant_named_by(const uint8_t* at) {
  const auto code = static_cast<Bytecode>(*at);
  if (code == Ldc) return at[1];
  const bool names_one = is_among(code, LdcW, Ldc2W) || is_among(code, Getstatic, New) || code == Anewarray ||
                         is_among(code, Checkcast, Instanceof) || code == Multianewarray;
  return names_one ? read_u16(at + 1) : 0;
}

std::string describe_switch(const SwitchTable& table) {
  constexpr uint32_t kMostCases = 8;
  std::string text;
  for (uint32_t position = 0; position < std::min(table.size(), kMostCases); ++position) {
    text += format("{}: {}, ", table.key(position), table.target(position));
  }
  return format("{}{}default: {}", text, table.size() > kMostCases ? "..., " : "", table.default_target());
}

std::string describe_operands(const ClassImage& image, Bytes bytecode, uint32_t index) {
  const uint8_t* at = &bytecode[index];
  const auto code = static_cast<Bytecode>(*at);
  if (const uint16_t constant = constant_named_by(at)) return describe_constant(image, constant);
  if (is_among(code, Ifeq, Jsr) || is_among(code, Ifnull, JsrW)) return format("{}", branch_target(bytecode, index));
  if (is_among(code, Iload, Aload) || is_among(code, Istore, Astore) || code == Ret) return format("{}", at[1]);
  constexpr std::string_view kElements[] = {"boolean", "char", "float", "double", "byte", "short", "int", "long"};
  switch (code) {
    case Bipush: return format("{}", static_cast<int8_t>(at[1]));
    case Sipush: return format("{}", static_cast<int16_t>(read_u16(at + 1)));
    case Iinc: return format("{}, {}", at[1], static_cast<int8_t>(at[2]));
    case Newarray: return std::string(kElements[at[1] - static_cast<int>(BasicType::Boolean)]);
    case Tableswitch:
    case Lookupswitch: return describe_switch({bytecode, index});
    case Wide: {
      const LocalOperand local = local_operand(at);
      return format("{} {}", info_of(local.code).mnemonic, local.slot) +
             (local.code == Iinc ? format(", {}", static_cast<int16_t>(read_u16(at + 4))) : "");
    }
    default: return {};
  }
}

size_t count_arguments(const ClassImage& image, const uint8_t* at) {
  const auto code = static_cast<Bytecode>(*at);
  if (!is_among(code, Invokevirtual, Invokedynamic)) return 0;
  size_t count = code == Invokestatic || code == Invokedynamic ? 0 : 1;
  for ([[maybe_unused]] const std::string_view type : Parameters(image.member(read_u16(at + 1)).descriptor)) ++count;
  return count;
}

}  // namespace

List list_code(const ClassImage& image, const MethodImage& method) {
  const Bytes bytecode = image.code(method).bytecode;
  List code;
  for (uint32_t index = 0; index < bytecode.size(); index += instruction_length(bytecode, index)) {
    const uint8_t* at = &bytecode[index];
    code.add(List::of(index, kBytecodes[*at].mnemonic, describe_operands(image, bytecode, index),
                      image.line_number(method, index), constant_named_by(at), count_arguments(image, at)));
  }
  return code;
}

List list_locals(const ClassImage& image, const MethodImage& method) {
  constexpr size_t kEntryBytes = 10;
  List locals;
  for_each_attribute(image, image.code(method).attributes, [&](std::string_view name, Bytes body) {
    if (name != name_of(AttributeKind::LocalVariableTable)) return true;
    for (size_t offset = 2; offset + kEntryBytes <= body.size(); offset += kEntryBytes) {
      const auto part = [&](size_t position) { return read_u16(&body[offset + (2 * position)]); };
      if (image.tag(part(2)) != ConstantTag::Utf8 || image.tag(part(3)) != ConstantTag::Utf8) continue;
      locals.add(List::of(part(0), part(0) + part(1), part(4), image.text(part(2)), image.text(part(3))));
    }
    return true;
  });
  return locals;
}

std::string_view kind_of_reference(ConstantTag tag) {
  switch (tag) {
    case ConstantTag::Class: return "Class";
    case ConstantTag::String: return "String";
    case ConstantTag::Field: return "Fieldref";
    case ConstantTag::Method: return "Methodref";
    case ConstantTag::InterfaceMethod: return "InterfaceMethodref";
    case ConstantTag::MethodHandle: return "MethodHandle";
    case ConstantTag::MethodType: return "MethodType";
    case ConstantTag::Dynamic: return "Dynamic";
    case ConstantTag::InvokeDynamic: return "InvokeDynamic";
    default: return {};
  }
}

std::string describe_constant(const ClassImage& image, uint16_t index) {
  const uint8_t* bytes = image.constant(index);
  switch (image.tag(index)) {
    case ConstantTag::Integer: return format("{}", static_cast<int32_t>(read_u32(bytes)));
    case ConstantTag::Float: return format("{}f", std::bit_cast<float>(read_u32(bytes)));
    case ConstantTag::Long: return format("{}L", static_cast<int64_t>(read_u64(bytes)));
    case ConstantTag::Double: return format("{}d", std::bit_cast<double>(read_u64(bytes)));
    case ConstantTag::String: {
      const std::string_view text = image.indirect_text(index);
      return format("\"{}\"{}", text.substr(0, kLongestLiteral), text.size() > kLongestLiteral ? "..." : "");
    }
    case ConstantTag::Class:
    case ConstantTag::MethodType: return std::string(image.indirect_text(index));
    case ConstantTag::MethodHandle: return describe_constant(image, read_u16(bytes + 1));
    case ConstantTag::Dynamic:
    case ConstantTag::InvokeDynamic: return format("{}:{}", image.member(index).name, image.member(index).descriptor);
    default: {
      const MemberConstant member = image.member(index);
      return format("{}.{}:{}", image.indirect_text(member.owner_index), member.name, member.descriptor);
    }
  }
}

}  // namespace dewar::trace
