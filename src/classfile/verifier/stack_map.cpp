// Decodes a StackMapTable attribute (JVMS 4.7.4).
#include "classfile/verifier/method_verifier.h"

namespace dewar {
namespace {

enum FrameType : uint8_t {
  kFirstSameWithOperand = 64,
  kFirstReserved = 128,
  kSameWithOperandExtended = 247,
  kSameExtended = 251,  // Chops come before it, and appends after it.
  kFull = 255,
};

enum ItemTag : uint8_t { kObjectItem = 7, kUninitializedItem = 8 };

constexpr std::string_view kBadFrameSize = "StackMapTable format error: bad type array size";

}  // namespace

bool MethodVerifier::read_stack_map(Bytes table) {
  frames_.clear();
  map_has_new_objects_ = false;
  if (table.empty()) return true;
  unread_map_ = table;
  map_locals_.assign(1, {});
  map_operands_.clear();
  MapFrame frame{};
  for (const Type type : std::span(locals_).first(local_count_)) append_local(frame, type);

  uint32_t count = 0;
  STEP(read_number(2, count));
  for (uint32_t next_offset = 0; count > 0; --count) {
    uint32_t delta = 0;
    frame.first_operand = map_operands_.size();
    frame.operand_count = 0;
    frame.this_is_uninitialized = false;
    STEP(read_frame(frame, delta));
    frame.this_is_uninitialized |= map_locals_[frame.last_local].has_uninitialized_this;
    const uint32_t offset = next_offset + delta;
    if (offset >= code_.bytecode.size() || marks_[offset] == kInside) {
      return reject("StackMapTable error: bad offset", format("No instruction starts at offset {}.", offset));
    }
    marks_[offset] = kFirstFrame + frames_.size();
    frames_.push_back(frame);
    next_offset = offset + 1;
  }
  return unread_map_.empty() || reject_stack_map("wrong attribute size");
}

bool MethodVerifier::read_frame(MapFrame& frame, uint32_t& delta) {
  uint32_t type = 0;
  STEP(read_number(1, type));
  if (type < kFirstReserved) {
    delta = type % kFirstSameWithOperand;
    return type < kFirstSameWithOperand || read_operands(frame, 1);
  }
  STEP(read_number(2, delta));
  if (type < kSameWithOperandExtended) return reject_stack_map("reserved frame type");
  if (type == kSameWithOperandExtended) return read_operands(frame, 1);
  if (type <= kSameExtended) return chop_locals(frame, kSameExtended - type);
  if (type < kFull) return read_locals(frame, type - kSameExtended);
  frame.last_local = frame.local_count = 0;
  uint32_t count = 0;
  return read_number(2, count) && read_locals(frame, count) && read_number(2, count) && read_operands(frame, count);
}

bool MethodVerifier::read_locals(MapFrame& frame, uint32_t count) {
  for (; count > 0; --count) {
    Type type;
    STEP(read_type(type));
    append_local(frame, type);
    if (type.is_wide()) append_local(frame, type.half());
  }
  return frame.local_count <= code_.max_locals || reject_format(kBadFrameSize);
}

bool MethodVerifier::read_operands(MapFrame& frame, uint32_t count) {
  for (; count > 0; --count) {
    Type type;
    STEP(read_type(type));
    map_operands_.push_back(type);
    if (type.is_wide()) map_operands_.push_back(type.half());
    frame.this_is_uninitialized |= type == Type::UninitializedThis;
  }
  frame.operand_count = map_operands_.size() - frame.first_operand;
  return frame.operand_count <= code_.max_stack || reject_format(kBadFrameSize);
}

bool MethodVerifier::chop_locals(MapFrame& frame, uint32_t count) {
  while (count > 0) {
    if (frame.local_count == 0) return reject_format(kBadFrameSize);
    const MapLocal& last = map_locals_[frame.last_local];
    if (!last.type.is_half()) --count;
    frame.last_local = last.previous;
    --frame.local_count;
  }
  return true;
}

void MethodVerifier::append_local(MapFrame& frame, Type type) {
  const bool has_this = type == Type::UninitializedThis || map_locals_[frame.last_local].has_uninitialized_this;
  map_locals_.push_back({type, frame.last_local, has_this});
  frame.last_local = map_locals_.size() - 1;
  ++frame.local_count;
}

bool MethodVerifier::read_type(Type& type) {
  uint32_t tag = 0;
  STEP(read_number(1, tag));
  if (tag < kObjectItem) {
    type = static_cast<Type::Simple>(tag);
    return true;
  }
  if (tag > kUninitializedItem) return reject_stack_map("bad verification type");
  uint32_t number = 0;
  STEP(read_number(2, number));
  if (tag == kObjectItem) {
    if (image_.tag(number) != ConstantTag::Class) return reject_stack_map("bad class index");
    type = types_.of_constant(number);
    return true;
  }
  if (number >= code_.bytecode.size() || marks_[number] == kInside ||
      static_cast<Bytecode>(code_.bytecode[number]) != Bytecode::New) {
    return reject_format("StackMapTable format error: bad offset for Uninitialized");
  }
  type = Type::uninitialized(number);
  map_has_new_objects_ = true;
  return true;
}

bool MethodVerifier::read_number(size_t size, uint32_t& number) {
  if (unread_map_.size() < size) return reject_stack_map("access beyond the end of attribute");
  number = size == 1 ? unread_map_[0] : read_u16(unread_map_.data());
  unread_map_ = unread_map_.subspan(size);
  return true;
}

bool MethodVerifier::reject_stack_map(std::string_view problem) {
  failure_ = {VerifyFailure::Kind::ClassFormat, format("StackMapTable format error: {}", problem)};
  return false;
}

}  // namespace dewar
