// The walk over a method: its tables, and the state that each instruction hands to its successors and handlers.
#include "classfile/verifier/method_verifier.h"

#include <algorithm>
#include <utility>

#include "classfile/attributes.h"

namespace dewar {

std::expected<void, VerifyFailure> verify_types(const ClassImage& image, bool is_hidden, Oracle oracle) {
  TypeTable types(image, is_hidden, oracle);
  MethodVerifier verifier(image, types);
  for (const MethodImage& method : image.methods()) {
    const bool passed = method.code_offset == 0 || verifier.verify(method);
    if (types.is_unanswered()) return std::unexpected(VerifyFailure{VerifyFailure::Kind::Unanswered});
    if (!passed) return std::unexpected(verifier.take_failure());
  }
  return {};
}

bool MethodVerifier::verify(const MethodImage& method) {
  enter(method);
  STEP(mark_instructions() && check_exception_table());
  Bytes stack_map;
  bool variables_fit = true;
  for_each_attribute(image_, code_.attributes, [&](std::string_view name, Bytes body) {
    if (name == name_of(AttributeKind::StackMapTable)) stack_map = body;
    if (name == name_of(AttributeKind::LocalVariableTable)) variables_fit = check_variable_table(body);
    return variables_fit;
  });
  STEP(variables_fit && read_stack_map(stack_map) && check_instructions());
  return !types_.is_full() || reject("Too many class names");
}

// JVMS 4.10.1.6: the initial frame.
void MethodVerifier::enter(const MethodImage& method) {
  method_ = &method;
  code_ = image_.code(method);
  std::fill_n(locals_.begin(), std::exchange(local_count_, 0), Type::Top);
  if (locals_.size() < code_.max_locals) locals_.resize(code_.max_locals + 16);
  if (stack_.size() < code_.max_stack) stack_.resize(code_.max_stack + 16);
  top_ = stack_.data();
  offset_ = 0;
  handlers_hold_until_ = 0;
  is_reachable_ = true;

  const bool has_receiver = (method.access & kStatic) == 0;
  this_is_uninitialized_ = has_receiver && image_.text(method.name_index) == "<init>" && image_.super_class != 0;
  if (has_receiver) locals_[local_count_++] = this_is_uninitialized_ ? Type::UninitializedThis : types_.self();
  const TypeTable::Signature signature = types_.signature(method.descriptor_index);
  for (const Type type : signature.slots) locals_[local_count_++] = type;
  result_ = signature.result;
}

bool MethodVerifier::mark_instructions() {
  const Bytes bytecode = code_.bytecode;
  marks_.assign(bytecode.size() + 1, kInside);
  for (uint32_t offset = 0; offset < bytecode.size();) {
    uint32_t length = bytecode[offset] < std::size(kBytecodes) ? kBytecodes[bytecode[offset]].length : 0;
    if (length == 0) length = instruction_length(bytecode, offset);
    if (length == 0 || offset + length > bytecode.size()) {
      offset_ = offset;
      return reject("Bad instruction", "It has no known opcode, or operands that do not fit in the code.");
    }
    marks_[offset] = kInstruction;
    offset += length;
  }
  marks_.back() = kInstruction;  // A range may end here.
  return true;
}

bool MethodVerifier::check_exception_table() {
  for (size_t index = 0; index < code_.exception_count; ++index) {
    const ExceptionEntry entry = code_.exception(index);
    if (marks_[entry.start] == kInside)
      return reject_format(format("Illegal exception table start_pc {}", entry.start));
    if (marks_[entry.end] == kInside) return reject_format(format("Illegal exception table end_pc {}", entry.end));
    if (marks_[entry.handler] == kInside) {
      return reject_format(format("Illegal exception table handler_pc {}", entry.handler));
    }
    if (entry.catch_type == 0) continue;
    const Type caught = types_.of_constant(entry.catch_type);
    if (types_.is_assignable(caught, TypeTable::kThrowable)) continue;
    offset_ = entry.handler;
    return reject_type(format("Catch type is not a subclass of Throwable in exception handler {}", entry.handler),
                       caught, TypeTable::kThrowable);
  }
  return true;
}

bool MethodVerifier::check_variable_table(Bytes table) {
  const auto is_boundary = [&](uint32_t offset) { return offset < marks_.size() && marks_[offset] != kInside; };
  for (size_t entry = 2; entry < table.size(); entry += 10) {
    const uint32_t start = read_u16(&table[entry]);
    const uint32_t length = read_u16(&table[entry + 2]);
    if (!is_boundary(start)) return reject_format(format("Illegal local variable table start_pc {}", start));
    if (!is_boundary(start + length)) return reject_format(format("Illegal local variable table length {}", length));
  }
  return true;
}

bool MethodVerifier::matches(const MapFrame& frame, std::span<const Type> operands) {
  const auto differs = [&](std::string_view part, size_t index, Type found, Type expected) {
    mismatch_ = format("Type {0} (current frame, {1}[{2}]) is not assignable to {3} (stack map, {1}[{2}])",
                       types_.describe(found), part, index, types_.describe(expected));
    return false;
  };
  if (operands.size() != frame.operand_count) {
    mismatch_ = "Current frame's stack size doesn't match stackmap.";
    return false;
  }
  const MapLocal* local = &map_locals_[frame.last_local];
  for (uint32_t slot = frame.local_count; slot-- > 0; local = &map_locals_[local->previous]) {
    if (!types_.is_assignable(locals_[slot], local->type)) return differs("locals", slot, locals_[slot], local->type);
  }
  for (size_t index = 0; index < operands.size(); ++index) {
    const Type expected = map_operands_[frame.first_operand + index];
    if (!types_.is_assignable(operands[index], expected)) return differs("stack", index, operands[index], expected);
  }
  if (!this_is_uninitialized_ || frame.this_is_uninitialized) return true;
  mismatch_ = "Current frame's flags are not assignable to stack map frame's.";
  return false;
}

void MethodVerifier::adopt(const MapFrame& frame) {
  for (uint32_t slot = frame.local_count; slot < local_count_; ++slot) locals_[slot] = Type::Top;
  local_count_ = frame.local_count;
  const MapLocal* local = &map_locals_[frame.last_local];
  for (uint32_t slot = local_count_; slot-- > 0; local = &map_locals_[local->previous]) locals_[slot] = local->type;
  top_ = std::copy_n(map_operands_.begin() + frame.first_operand, frame.operand_count, stack_.data());
  this_is_uninitialized_ = frame.this_is_uninitialized;
  is_reachable_ = true;
  handlers_hold_until_ = 0;
}

bool MethodVerifier::jump(uint32_t target) {
  if (target >= marks_.size() || marks_[target] < kFirstFrame) {
    const auto distance = static_cast<int32_t>(target - offset_);
    if (distance < -UINT16_MAX || distance > UINT16_MAX) {
      return reject(format("Illegal target of jump or branch (bci {} + offset {})", offset_, distance));
    }
    return reject(format("Expecting a stackmap frame at branch target {}", static_cast<int32_t>(target)),
                  "Expected stackmap frame at this location.");
  }
  return matches(frames_[marks_[target] - kFirstFrame], operands()) ||
         reject(format("Inconsistent stackmap frames at branch target {}", target), mismatch_);
}

bool MethodVerifier::reach_handlers() {
  uint32_t next_start = UINT32_MAX;
  for (size_t index = 0; index < code_.exception_count; ++index) {
    const ExceptionEntry entry = code_.exception(index);
    if (entry.start > offset_) next_start = std::min<uint32_t>(next_start, entry.start);
    if (offset_ < entry.start || offset_ >= entry.end) continue;
    STEP(code_.max_stack > 0 || has_room(1));
    const uint32_t mark = marks_[entry.handler];
    const Type caught = entry.catch_type != 0 ? types_.of_constant(entry.catch_type) : TypeTable::kThrowable;
    if (mark >= kFirstFrame && matches(frames_[mark - kFirstFrame], {&caught, 1})) continue;
    if (mark < kFirstFrame) {
      return reject(format("Expecting a stackmap frame at branch target {}", entry.handler),
                    "Expected stackmap frame at this exception handler.");
    }
    return reject(format("Stack map does not match the one at exception handler {}", entry.handler), mismatch_);
  }
  handlers_hold_until_ = next_start;
  return true;
}

void MethodVerifier::replace(Type old_type, Type new_type) {
  std::replace(stack_.data(), top_, old_type, new_type);
  for (Type& local : std::span(locals_).first(local_count_)) {
    if (local != old_type) continue;
    local = new_type;
    handlers_hold_until_ = 0;
  }
}

bool MethodVerifier::reject(std::string_view headline, std::string_view reason) {
  std::string message = format("{}\nException Details:\n  Location:\n    {}.{}{} @{}", headline, image_.name(),
                               image_.text(method_->name_index), image_.text(method_->descriptor_index), offset_);
  if (offset_ < code_.bytecode.size() && code_.bytecode[offset_] < std::size(kBytecodes)) {
    message += format(": {}", kBytecodes[code_.bytecode[offset_]].mnemonic);
  }
  if (!reason.empty()) message += format("\n  Reason:\n    {}", reason);
  failure_ = {VerifyFailure::Kind::Verify, message + '\n'};
  return false;
}

bool MethodVerifier::reject_type(std::string_view headline, Type found, Type expected) {
  return reject_type(headline, found, types_.describe(expected));
}

bool MethodVerifier::reject_type(std::string_view headline, Type found, std::string_view expected) {
  return reject(headline, format("Type {} is not assignable to {}", types_.describe(found), expected));
}

bool MethodVerifier::reject_format(std::string_view message) {
  const std::string method =
      source_signature(image_.name(), image_.text(method_->name_index), image_.text(method_->descriptor_index));
  failure_ = {VerifyFailure::Kind::ClassFormat, format("{} in method '{}'", message, method)};
  return false;
}

bool MethodVerifier::reject_constant(uint16_t index) {
  const bool exists = index > 0 && index < image_.constant_count;
  return reject(format("Illegal {} {} in class {}", exists ? "type at constant pool entry" : "constant pool index",
                       index, dotted(image_.name())),
                format("Constant pool index {} is invalid", index));
}

}  // namespace dewar
