// Decoding and printing the register form, from the rows of ops.def.
#include <algorithm>

#include "base/format.h"
#include "interpreter/site.h"
#include "interpreter/units.h"
#include "runtime/natives.h"

namespace dewar {

uint32_t RegisterCode::bytecode_index(uint32_t pc) const {
  const auto after = std::ranges::upper_bound(positions(), pc, {}, &Position::pc);
  return after == positions().begin() ? 0 : after[-1].bytecode_index;
}

Instruction::Instruction(const Method& method, uint32_t pc)
    : method_(&method), at_(method.code->units() + pc), pc_(pc) {
  const OpInfo& info = info_of(op());
  if (is_call()) {
    site_ = at_[CallLayout::kSite];
    inputs_ = {at_ + CallLayout::kArguments, at_[CallLayout::kCount]};
    length_ = CallLayout::length(at_[CallLayout::kCount]);
    if (op() == Op::NewMultiArray) {
      result_kind_ = Kind::Reference;
    } else {
      result_kind_ = kind_of(op() == Op::CallNative ? native_result(method)
                                                    : basic_type_of(result_descriptor(call_descriptor())[0]));
    }
    return;
  }
  result_kind_ = static_cast<Kind>(info.result);
  if (result_kind_ != Kind::None) ++length_;
  const Unit* first_input = at_ + length_;
  for (const char operand : info.operands) {
    const Unit* here = at_ + length_;
    switch (operand) {
      case 's':
        site_ = *here;
        length_ += 1;
        break;
      case 'i':
        immediate_ = read_units<int32_t>(here);
        length_ += 2;
        break;
      case 'l':
        immediate_ = read_units<int64_t>(here);
        length_ += 4;
        break;
      case 't':
        target_ = pc + read_units<uint32_t>(here);
        length_ += 2;
        break;
      case '*': {
        const auto count = read_units<uint32_t>(here);
        length_ += op() == Op::TableSwitch ? 4 + (2 * count) : 2 + (4 * count);
        break;
      }
      default: inputs_ = {first_input, inputs_.size() + 1}; length_ += 1;
    }
  }
}

std::string_view Instruction::call_descriptor() const {
  if (op() == Op::CallNative) return method_->descriptor();
  return method_->holder->image->member(method_->sites.get()[site_].constant_index).descriptor;
}

void Instruction::for_each_case(FunctionRef<void(int32_t key, uint32_t target)> visit) const {
  if (op() != Op::TableSwitch && op() != Op::LookupSwitch) return;
  const size_t count = read_units<uint32_t>(at_ + SwitchLayout::kCount);
  const auto word = [&](size_t index) { return read_units<uint32_t>(at_ + SwitchLayout::kCases + (2 * index)); };
  for (size_t index = 0; index < count; ++index) {
    if (op() == Op::TableSwitch) {
      visit(static_cast<int32_t>(word(0) + index), pc_ + word(1 + index));
    } else {
      visit(static_cast<int32_t>(word(2 * index)), pc_ + word((2 * index) + 1));
    }
  }
}

namespace {

std::string describe_constant(const ClassImage& image, uint16_t index) {
  switch (image.tag(index)) {
    case ConstantTag::Unusable: return "";
    case ConstantTag::Class:
    case ConstantTag::MethodType: return std::string(image.indirect_text(index));
    case ConstantTag::Field:
    case ConstantTag::Method:
    case ConstantTag::InterfaceMethod: {
      const MemberConstant member = image.member(index);
      return format("{}.{}:{}", image.indirect_text(member.owner_index), member.name, member.descriptor);
    }
    default: return format("#{}", index);
  }
}

std::string print_instruction(const Method& method, const Instruction& instruction) {
  const OpInfo& info = info_of(instruction.op());
  std::string line = format("{:6}  ", instruction.pc());
  if (instruction.result_kind() != Kind::None) line += format("r{} = ", instruction.result());
  line += info.name;
  for (const Register input : instruction.inputs()) line += format(" r{}", input);
  if (info.operands.find_first_of("il") != std::string_view::npos) line += format(" {}", instruction.immediate());
  instruction.for_each_case([&](int32_t key, uint32_t target) { line += format(" {}->{}", key, target); });
  if (instruction.is(kBranches)) line += format(" ->{}", instruction.target());
  if (instruction.has_site()) {
    line += " " + describe_constant(*method.holder->image, method.sites.get()[instruction.site()].constant_index);
  }
  return line + '\n';
}

}  // namespace

std::string print_register_code(const Method& method) {
  const RegisterCode& code = *method.code;
  std::string text =
      format("{}: {} registers, {} of them locals\n", qualified_name(method), code.register_count, code.local_count);
  for (uint32_t pc = 0; pc < code.unit_count;) {
    const Instruction instruction(method, pc);
    text += print_instruction(method, instruction);
    pc = instruction.next_pc();
  }
  for (const Handler& handler : code.handlers()) {
    text += format("  catch {} in [{}, {}) ->{}\n",
                   handler.catch_type != 0 ? method.holder->image->indirect_text(handler.catch_type) : "any",
                   handler.start, handler.end, handler.target);
  }
  return text;
}

}  // namespace dewar
