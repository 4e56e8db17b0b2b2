// The table of handlers, and the ways into the interpreter: from C++, from compiled code, and by deoptimisation.
#include <algorithm>

#include "base/log.h"
#include "interpreter/handlers/arithmetic.h"
#include "interpreter/handlers/branches.h"
#include "interpreter/handlers/calls.h"
#include "interpreter/handlers/memory.h"
#include "interpreter/handlers/objects.h"
#include "interpreter/handlers/probes.h"
#include "runtime/races/edges.h"
#include "runtime/upcalls.h"

namespace dewar {

const handlers::Function handlers::kHandlers[] = {
#define OP(name, result, operands, flags) k##name,
#include "interpreter/ops.def"
#undef OP
};

namespace {

// The tail of a call whose result goes to register 0, then what an entry frame does next.
constexpr Unit kEntryCode[] = {0, static_cast<Unit>(Op::Exit)};

InterpreterFrame* frame_above(InterpreterFrame* caller, Method* method) {
  const uint32_t distance = caller->method != nullptr ? caller->method->code->frame_bytes : kEntryFrameSize;
  return new (pointer_to<void>(address_of(caller) + distance))
      InterpreterFrame{.method = method, .caller_distance = distance};
}

InterpreterFrame* push_entry_frame(Thread& thread) {
  InterpreterFrame* entry = frame_above(thread.top_frame, nullptr);
  entry->pc = &kEntryCode[1];
  entry->saved_anchor() = std::exchange(thread.compiled_anchor, 0);
  thread.top_frame = entry;
  return entry;
}

Slot run(handlers::Function start, Thread& thread, InterpreterFrame* frame) {
  return start(thread, frame, nullptr, nullptr, handlers::saved_turns);
}

[[gnu::always_inline]] inline Slot interpret(Thread& thread, Method* method, const Slot* arguments) {
  InterpreterFrame* frame = frame_above(push_entry_frame(thread), method);
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t index = 0; index < method->argument_count; ++index)
    store_relaxed(frame->registers()[index].bits, arguments[index].bits);
  return run(handlers::enter, thread, frame);
}

[[gnu::cold, gnu::noinline]] Slot interpret_beyond_limit(Thread& thread, Method* method, const Slot* arguments) {
  const uintptr_t top = address_of(thread.top_frame);
  Slot result = 0;
  if (top <= thread.true_interpreter_limit || may_use_reserved_frames(thread, top)) {
    if (address_of(__builtin_frame_address(0)) >= thread.true_native_limit) return interpret(thread, method, arguments);
    if (try_with_reserved_native_stack(thread, [&] { result = interpret(thread, method, arguments); })) return result;
  }
  static_cast<void>(raise_stack_overflow(thread));
  return result;
}

[[gnu::cold, gnu::noinline]] Slot interpret_with_probes(Thread& thread, Method* method,
                                                        std::span<const Slot> arguments) {
  const races::Upcall upcall(thread, *method, arguments);
  return interpret_for_compiled(thread, method, arguments.data());
}

}  // namespace

Slot interpret_for_compiled(Thread& thread, Method* method, const Slot* arguments) {
  if (address_of(__builtin_frame_address(0)) < thread.true_native_limit ||
      address_of(thread.top_frame) > thread.true_interpreter_limit) [[unlikely]] {
    return interpret_beyond_limit(thread, method, arguments);
  }
  return interpret(thread, method, arguments);
}

Throws<Slot> call_method(Thread& thread, Method* method, std::span<const Slot> arguments) {
  DCHECK(arguments.size() == method->argument_count);
  DCHECK(thread.pending_exception == nullptr);
  const Slot result = is_probing ? interpret_with_probes(thread, method, arguments)
                                 : interpret_for_compiled(thread, method, arguments.data());
  if (thread.pending_exception != nullptr) return Thrown{};
  return result;
}

void rebuild_frames(Thread& thread, std::span<const FrameState> frames, Resumption resumption, Slot result,
                    bool into_replaced) {
  InterpreterFrame* frame = into_replaced ? thread.top_frame->caller() : push_entry_frame(thread);
  for (const FrameState& state : frames) {
    const RegisterCode& code = *state.method->code;
    frame = frame_above(frame, state.method);
    frame->sites = state.method->sites;
    std::copy_n(state.registers, code.register_count, frame->registers());
    const Instruction instruction(*state.method, state.pc);
    if (&state != &frames.back()) {
      frame->pc = code.units() + instruction.next_pc();
    } else if (resumption == Resumption::Complete) {
      if (instruction.result_kind() != Kind::None) handlers::write(frame, instruction.result(), result);
      handlers::save(thread, frame, code.units() + instruction.next_pc());
    } else {
      handlers::save(thread, frame, code.units() + state.pc);
    }
  }
}

Slot resume_rebuilt_frames(Thread& thread) { return run(handlers::resume, thread, nullptr); }

int64_t find_handler(Thread& thread, Method& method, uint32_t pc) {
  thread.poll();  // A cycle may have no branch in it.
  for (const Handler& handler : method.code->handlers()) {
    if (pc < handler.start || pc >= handler.end) continue;
    if (handler.catch_type != 0) {
      const Rooted<> exception(thread, take_exception(thread));
      Throws<Class*> caught = resolve_class(thread, method.holder, handler.catch_type);
      // If the catch type cannot be resolved, the search goes on with that error in the exception's place.
      if (!caught.ok()) continue;
      thread.pending_exception = exception;
      if (!is_instance(exception, caught.take())) continue;
    }
    LOG(Info, Exceptions, "Caught in {}: {}", qualified_name(method), describe_throwable(thread.pending_exception));
    return handler.target;
  }
  return -1;
}

}  // namespace dewar
