// Checks the methods of one class in turn, reusing its buffers. Checks run in HotSpot's order, and an error's first
// line is HotSpot's. Each step returns false once it has recorded an error.
#pragma once

#include "base/format.h"
#include "classfile/bytecodes.h"
#include "classfile/step.h"
#include "classfile/verifier/type_table.h"

namespace dewar {

class MethodVerifier {
 public:
  MethodVerifier(const ClassImage& image, TypeTable& types) : image_(image), types_(types) {}

  bool verify(const MethodImage& method);
  VerifyFailure take_failure() { return std::move(failure_); }

 private:
  using Type = VerificationType;

  // The stack map's frames share their locals, each of which links to the one before it, so that the memory for a map
  // is linear in its size.
  struct MapLocal {
    Type type;
    uint32_t previous;
    bool has_uninitialized_this;  // Here or before.
  };
  struct MapFrame {
    uint32_t last_local;  // In `map_locals_`, whose first entry stands for none.
    uint32_t local_count;
    uint32_t first_operand;  // In `map_operands_`.
    uint32_t operand_count;
    bool this_is_uninitialized;
  };
  // For each byte of code. A greater mark is kFirstFrame + a position in `frames_`.
  enum Mark : uint8_t { kInside, kInstruction, kFirstFrame };

  // method_verifier.cpp
  void enter(const MethodImage& method);
  bool mark_instructions();
  bool check_exception_table();
  bool check_variable_table(Bytes table);
  bool matches(const MapFrame& frame, std::span<const Type> operands);
  void adopt(const MapFrame& frame);
  bool jump(uint32_t target);
  bool reach_handlers();
  void replace(Type old_type, Type new_type);
  [[gnu::cold]] bool reject(std::string_view headline, std::string_view reason = {});
  [[gnu::cold]] bool reject_type(std::string_view headline, Type found, Type expected);
  [[gnu::cold]] bool reject_type(std::string_view headline, Type found, std::string_view expected);
  [[gnu::cold]] bool reject_format(std::string_view message);

  // stack_map.cpp
  bool read_stack_map(Bytes table);
  bool read_frame(MapFrame& frame, uint32_t& delta);
  bool read_locals(MapFrame& frame, uint32_t count);
  bool read_operands(MapFrame& frame, uint32_t count);
  bool chop_locals(MapFrame& frame, uint32_t count);
  void append_local(MapFrame& frame, Type type);
  bool read_type(Type& type);
  bool read_number(size_t size, uint32_t& number);
  [[gnu::cold]] bool reject_stack_map(std::string_view problem);

  // instructions.cpp
  bool check_instructions();
  inline bool execute(Bytecode code);
  bool apply_effect(Bytecode code);
  bool access_local();
  bool load(uint32_t slot, Type expected);
  bool store(uint32_t slot, Type expected);
  bool access_element(Bytecode code);
  bool shuffle(Bytecode code);
  bool load_constant(Bytecode code);
  bool switch_on_int();
  bool return_value(Bytecode code);
  bool allocate(Bytecode code);

  // member_instructions.cpp
  bool access_field(Bytecode code);
  bool invoke(Bytecode code);
  bool check_call_operands(Bytecode code, size_t argument_slots);
  bool check_special_owner(uint16_t index, Type owner);
  bool pop_receiver(Bytecode code, uint16_t index, Type owner);
  bool construct(uint16_t index, Type owner);
  [[nodiscard]] bool declares_field(const MemberConstant& member) const;

  template <typename... Tags>
  bool check_constant(uint16_t index, Tags... allowed) {
    const ConstantTag tag = image_.tag(index);
    return ((tag == allowed) || ...) || reject_constant(index);
  }
  [[gnu::cold]] bool reject_constant(uint16_t index);
  [[nodiscard]] uint16_t operand() const { return read_u16(instruction_ + 1); }
  [[nodiscard]] uint16_t descriptor_of_member(uint16_t index) const {
    return read_u16(image_.constant(read_u16(image_.constant(index) + 2)) + 2);
  }

  [[nodiscard]] std::span<const Type> operands() const { return {stack_.data(), top_}; }
  bool has_operands(size_t count) {
    return operands().size() >= count || reject("Operand stack underflow", "Attempt to pop empty stack.");
  }
  bool has_room(size_t count) {
    return operands().size() + count <= code_.max_stack || reject("Operand stack overflow", "Exceeded max stack size.");
  }
  bool push(Type type) {
    STEP(has_room(type.is_wide() ? 2 : 1));
    *top_++ = type;
    if (type.is_wide()) *top_++ = type.half();
    return true;
  }
  // A popped slot stays readable at `*top_` until the next push.
  bool pop_slot(Type expected) {
    STEP(has_operands(1));
    --top_;
    return types_.is_assignable(*top_, expected) || reject_type(kBadOperand, *top_, expected);
  }
  bool pop(Type expected) {
    return (!expected.is_wide() || (has_operands(2) && pop_slot(expected.half()))) && pop_slot(expected);
  }
  bool pop_reference() {
    STEP(has_operands(1));
    --top_;
    return top_->is_reference() || reject_type(kBadOperand, *top_, "reference type");
  }

  static constexpr std::string_view kBadOperand = "Bad type on operand stack";

  const ClassImage& image_;
  TypeTable& types_;
  VerifyFailure failure_{};

  const MethodImage* method_ = nullptr;
  CodeAttribute code_{};
  Type result_;
  std::vector<uint32_t> marks_;
  std::vector<MapFrame> frames_;
  std::vector<MapLocal> map_locals_;
  std::vector<Type> map_operands_;
  Bytes unread_map_;
  bool map_has_new_objects_ = false;

  // The state before, or during, the instruction at `offset_`.
  uint32_t offset_ = 0;
  const uint8_t* instruction_ = nullptr;
  std::vector<Type> locals_;
  uint32_t local_count_ = 0;  // Every local from here on is Top.
  std::vector<Type> stack_;
  Type* top_ = nullptr;
  bool this_is_uninitialized_ = false;
  bool is_reachable_ = false;
  // The handlers have accepted the present locals, and need no new look before this offset. 0 when the locals change.
  uint32_t handlers_hold_until_ = 0;
  std::string mismatch_;  // Why `matches` last said no.
};

}  // namespace dewar
