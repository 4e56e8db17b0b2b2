// Reads a frame's map into interpreter frames. Nothing here reaches a safepoint until those are built.
#include "compiler/code/deoptimize.h"

#include <algorithm>
#include <optional>

#include "base/log.h"
#include "compiler/backend/machine.h"
#include "compiler/code/virtual_objects.h"
#include "compiler/history.h"
#include "compiler/policy.h"
#include "interpreter/locked_registers.h"
#include "runtime/objects/exceptions.h"
#include "runtime/threads/monitors.h"
#include "runtime/upcalls.h"

namespace dewar::compiler {
namespace {

uintptr_t& return_address_of(uintptr_t anchor) { return *pointer_to<uintptr_t>(anchor); }

// A register that is to hold a virtual object.
struct Vacancy {
  uint32_t frames_down;
  Register index;
  uint32_t object_number;
};

// Outermost first. Their registers lie in `registers`.
std::vector<FrameState> read_frames(const CompiledFrame& frame, uint32_t innermost, std::vector<Slot>& registers,
                                    std::vector<Vacancy>& vacancies) {
  const CompiledCode& code = *frame.code;
  size_t total = 0;
  size_t depth = 0;
  for (uint32_t offset = innermost; offset != 0; offset = code.frame_at(offset).caller_offset, ++depth) {
    total += code.method_of(code.frame_at(offset))->code->register_count;
  }
  registers.resize(total, Slot(0));
  std::vector<FrameState> states(depth);
  Slot* next = registers.data();
  for (uint32_t offset = innermost; offset != 0;) {
    FrameMap map = code.frame_at(offset);
    Method* method = code.method_of(map);
    states[--depth] = {method, map.pc, next};
    for (uint64_t count = map.rest.number(); count > 0; --count) {
      const auto index = static_cast<Register>(map.rest.number());
      const auto [slot, object_number] = read_value(frame, map.rest);
      next[index] = slot;
      if (object_number != 0) vacancies.emplace_back(states.size() - 1 - depth, index, object_number);
    }
    next += method->code->register_count;
    offset = map.caller_offset;
  }
  return states;
}

// So that the next compilation does without what failed here.
void remember(Trap trap, std::span<const FrameState> states) {
  if (trap == Trap::Exception) {
    for (const FrameState& state : states) {
      const auto covers = [&](const Handler& handler) { return state.pc >= handler.start && state.pc < handler.end; };
      if (std::ranges::any_of(state.method->code->handlers(), covers)) add_trait(*state.method, kCatches);
    }
    return;
  }
  const FrameState& place = trap == Trap::Finalizer ? states.front() : states.back();
  record_trap(*states.front().method, *place.method, place.pc, trap);
}

// Frames cannot go on without their objects, not even into a handler. So they are unlocked and dropped, and their
// caller gets the error.
void abandon_frames(Thread& thread, size_t count) {
  for (; count > 0; --count) {
    InterpreterFrame& frame = *thread.top_frame;
    for (const Register index : registers_to_unlock(*frame.method, frame.pc - frame.method->code->units() - 1)) {
      if (Object* locked = frame.registers()[index].reference()) static_cast<void>(exit_monitor(thread, locked));
    }
    thread.top_frame = frame.caller();
  }
  thread.pending_exception = nullptr;
  static_cast<void>(raise_out_of_memory(thread, Exhausted::Heap));
}

void fill_vacancies(Thread& thread, const VirtualObjects& objects, std::span<const Vacancy> vacancies) {
  for (const Vacancy& vacancy : vacancies) {
    InterpreterFrame* frame = thread.top_frame;
    for (uint32_t count = 0; count < vacancy.frames_down; ++count) frame = frame->caller();
    frame->registers()[vacancy.index] = objects.find(vacancy.object_number);
  }
}

Continuation leave(Thread& thread, const CompiledFrame& frame, const ExitMap& exit, Trap trap, Resumption resumption) {
  std::vector<Slot> registers;
  std::vector<Vacancy> vacancies;
  const std::vector<FrameState> states = read_frames(frame, exit.frame_offset, registers, vacancies);
  std::optional<VirtualObjects> objects;
  if (exit.objects_offset != 0) objects.emplace(thread, frame, exit.objects_offset);
  LOG(Debug, Deoptimization, "{}: {} in {} at {}", qualified_name(*frame.code->method), name_of(trap),
      qualified_name(*states.back().method), states.back().pc);
  if (trap < Trap::Stress) remember(trap, states);
  note_deoptimization(*frame.code, trap);

  const bool replaced_a_frame = frame.code->entry_pc != kMethodEntry;
  const uintptr_t caller = thread.compiled_anchor = caller_anchor(frame);
  const Slot result = resumption == Resumption::Complete ? slot_at(frame.anchor, kResultRegister) : Slot(0);
  rebuild_frames(thread, states, resumption, result, replaced_a_frame);
  if (objects) {
    // Only a handler could have wanted what the result replaces.
    const Instruction last(*states.back().method, states.back().pc);
    if (resumption == Resumption::Complete && last.result_kind() != Kind::None) {
      std::erase_if(vacancies,
                    [&](const Vacancy& each) { return each.frames_down == 0 && each.index == last.result(); });
    }
    objects->allocate() ? fill_vacancies(thread, *objects, vacancies) : abandon_frames(thread, states.size());
  }
  if (replaced_a_frame) return {caller + sizeof(uintptr_t), return_address_of(caller)};
  return {caller, address_of_stub(Stub::ResumeRebuiltFrames)};
}

}  // namespace

Continuation unwind(Thread& thread, uintptr_t anchor) {
  CompiledFrame frame{anchor, nullptr};
  for (; identify(frame); frame.anchor = caller_anchor(frame)) {
    const ExitMap exit = frame.code->exit_at(return_address_of(frame.anchor));
    const bool is_valid = frame.code->state != CompiledCode::State::Invalid;
    if (exit.flags.has_landing_pad && is_valid) {
      return {frame.anchor + sizeof(uintptr_t), frame.code->start + exit.landing_pad};
    }
    if (exit.flags.has_handlers) return leave(thread, frame, exit, Trap::Exception, Resumption::Rethrow);
  }
  return {frame.anchor + sizeof(uintptr_t), return_address_of(frame.anchor)};
}

Continuation deoptimize(Thread& thread, uintptr_t anchor) {
  const CompiledFrame frame{anchor, code_at(return_address_of(anchor))};
  const ExitMap exit = frame.code->exit_at(return_address_of(anchor));
  return leave(thread, frame, exit, exit.flags.trap, exit.flags.resumption);
}

Continuation deoptimize_invalidated(Thread& thread, uintptr_t anchor) {
  const uintptr_t return_address = return_address_of(anchor) -= kReturnTrapBytes;
  const CompiledFrame frame{anchor, code_at(return_address)};
  const ExitMap exit = frame.code->exit_at(return_address);
  return leave(thread, frame, exit, Trap::Invalidated, exit.flags.resumption);
}

}  // namespace dewar::compiler
