// Branches, switches, throwing and catching; and the way from a hot loop into compiled code.
#pragma once

#include <functional>

#include "interpreter/handlers/calls.h"

namespace dewar::handlers {

// Goes on from the top frame that rebuild_frames() pushed.
HANDLER(resume) {
  frame = thread.top_frame;
  if (thread.pending_exception != nullptr) GO_TO(unwind);
  pc = frame->pc - 1;
  sites = frame->sites;
  DISPATCH();
}

// `pc` is the head of a loop. This is also the only poll that loops have.
HANDLER(sample_loop) {
  turns = kLoopSampleInterval;
  save(thread, frame, pc);
  if (thread.poll_requested() && !thread.poll_and_deliver().ok()) GO_TO(unwind);
  if (!options.UseCompiler) DISPATCH();
  const uintptr_t code = loop_needs_attention(thread, *frame->method, offset_in_method(frame, pc));
  if (thread.pending_exception != nullptr) GO_TO(unwind);
  if (code == 0 || !may_enter_compiled_code(thread, frame)) DISPATCH();

  frame->is_replaced = 1;
  const Slot result = run_replacement(thread, code, *frame);
  thread.compiled_anchor = 0;
  if (frame->is_replaced == 0) GO_TO(resume);
  frame = frame->caller();
  if (thread.pending_exception != nullptr) GO_TO(unwind);
  RETURN_TO_FRAME(result);
}

#define BRANCH(distance_at)                               \
  const auto distance = read_units<int32_t>(distance_at); \
  pc += distance;                                         \
  if (distance <= 0 && --turns == 0) [[unlikely]]         \
    GO_TO(sample_loop);                                   \
  DISPATCH()

template <typename T, typename Condition>
HANDLER(branch_on_pair) {
  if (Condition{}(read<T>(frame, pc[1]), read<T>(frame, pc[2]))) {
    BRANCH(pc + 3);
  }
  NEXT(5);
}

template <typename Condition>
HANDLER(branch_on_immediate) {
  if (Condition{}(read<int32_t>(frame, pc[1]), read_units<int32_t>(pc + 2))) {
    BRANCH(pc + 4);
  }
  NEXT(6);
}

template <bool IsNull>
HANDLER(branch_on_null) {
  if ((read<Object*>(frame, pc[1]) == nullptr) == IsNull) {
    BRANCH(pc + 2);
  }
  NEXT(4);
}

HANDLER(jump) { BRANCH(pc + 1); }

HANDLER(table_switch) {
  const Unit* cases = pc + SwitchLayout::kCases;
  const size_t position = read<uint32_t>(frame, pc[SwitchLayout::kKey]) - read_units<uint32_t>(cases);
  BRANCH(position < read_units<uint32_t>(pc + SwitchLayout::kCount) ? cases + 2 + (2 * position)
                                                                    : pc + SwitchLayout::kDefault);
}

HANDLER(lookup_switch) {
  constexpr size_t kCaseUnits = 4;
  const auto key = read<int32_t>(frame, pc[SwitchLayout::kKey]);
  const Unit* found = pc + SwitchLayout::kCases;
  size_t count = read_units<uint32_t>(pc + SwitchLayout::kCount);
  for (; count > 1; count -= count / 2) {
    const Unit* middle = found + (count / 2 * kCaseUnits);
    if (read_units<int32_t>(middle) <= key) found = middle;
  }
  BRANCH(count != 0 && read_units<int32_t>(found) == key ? found + 2 : pc + SwitchLayout::kDefault);
}

HANDLER(throw_object) {
  auto* throwable = read<Object*>(frame, pc[1]);
  if (throwable == nullptr) GO_TO(throw_null_pointer);
  save(thread, frame, pc);
  thread.pending_exception = throwable;
  GO_TO(unwind);
}

HANDLER(catch_exception) {
  write(frame, pc[1], take_exception(thread));
  NEXT(2);
}

inline constexpr Function kIfIntEqual = branch_on_pair<int32_t, std::equal_to<>>;
inline constexpr Function kIfIntNotEqual = branch_on_pair<int32_t, std::not_equal_to<>>;
inline constexpr Function kIfIntLess = branch_on_pair<int32_t, std::less<>>;
inline constexpr Function kIfIntGreaterOrEqual = branch_on_pair<int32_t, std::greater_equal<>>;
inline constexpr Function kIfIntGreater = branch_on_pair<int32_t, std::greater<>>;
inline constexpr Function kIfIntLessOrEqual = branch_on_pair<int32_t, std::less_equal<>>;
inline constexpr Function kIfIntEqualImmediate = branch_on_immediate<std::equal_to<>>;
inline constexpr Function kIfIntNotEqualImmediate = branch_on_immediate<std::not_equal_to<>>;
inline constexpr Function kIfIntLessImmediate = branch_on_immediate<std::less<>>;
inline constexpr Function kIfIntGreaterOrEqualImmediate = branch_on_immediate<std::greater_equal<>>;
inline constexpr Function kIfIntGreaterImmediate = branch_on_immediate<std::greater<>>;
inline constexpr Function kIfIntLessOrEqualImmediate = branch_on_immediate<std::less_equal<>>;
inline constexpr Function kIfLongEqual = branch_on_pair<int64_t, std::equal_to<>>;
inline constexpr Function kIfLongNotEqual = branch_on_pair<int64_t, std::not_equal_to<>>;
inline constexpr Function kIfLongLess = branch_on_pair<int64_t, std::less<>>;
inline constexpr Function kIfLongGreaterOrEqual = branch_on_pair<int64_t, std::greater_equal<>>;
inline constexpr Function kIfLongGreater = branch_on_pair<int64_t, std::greater<>>;
inline constexpr Function kIfLongLessOrEqual = branch_on_pair<int64_t, std::less_equal<>>;
inline constexpr Function kIfSame = kIfLongEqual;
inline constexpr Function kIfNotSame = kIfLongNotEqual;
inline constexpr Function kIfNull = branch_on_null<true>;
inline constexpr Function kIfNotNull = branch_on_null<false>;
inline constexpr Function kGoto = jump;
inline constexpr Function kTableSwitch = table_switch;
inline constexpr Function kLookupSwitch = lookup_switch;
inline constexpr Function kThrow = throw_object;
inline constexpr Function kCatch = catch_exception;

}  // namespace dewar::handlers
