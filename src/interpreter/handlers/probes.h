// The instructions that only a run with probes has. See runtime/probes/probe.h.
#pragma once

#include "interpreter/handlers/dispatch.h"
#include "runtime/probes/steps.h"
#include "runtime/races/probing.h"
#include "runtime/races/strand.h"

namespace dewar::handlers {

HANDLER(enter_context) {
  const uintptr_t top = races::strand_of(thread).top;
  const auto muting = read_units<uint32_t>(pc + 2);
  write(frame, pc[1], muting == races::kInheritsMuting ? top : (top & ~races::kMuted) | muting);
  NEXT(4);
}

HANDLER(note_call) {
  const auto context = read<uintptr_t>(frame, pc[1]);
  const auto call = read_units<ProbeNumber>(pc + 2);
  *pointer_to<races::CallEntry>(context & ~races::kMuted) = {call, 0};
  races::strand_of(thread).top = (context + sizeof(races::CallEntry)) | races::muting_of(call);
  NEXT(4);
}

// False if it threw.
template <Op Which>
[[gnu::noinline]] bool run_probe_at(Thread& thread, InterpreterFrame* frame, const Unit* pc, ProbeNumber number) {
  Probe& probe = probe_table[number];
  if constexpr ((info_of(Which).flags & kThrows) != 0) {
    save(thread, frame, pc);
    if (load_acquire(probe.effect) == ProbeEffect::Unresolved && !resolve_probe(thread, probe).ok()) return false;
  }
  Object* object = nullptr;
  if (Which != Op::ProbeStatic) object = read<Object*>(frame, pc[2]);
  if (Which == Op::ProbeStatic && probe.klass != nullptr) object = probe.klass->mirror.object;
  int64_t offset = probe.field != nullptr ? probe.field->offset : 0;
  if (Which == Op::ProbeAddress) offset = read<int64_t>(frame, pc[3]);
  if (Which == Op::ProbeElement) {
    offset = int64_t{Array::kDataOffset} + (int64_t{read<int32_t>(frame, pc[3])} << probe.element_shift);
  }
  if (probe.effect == ProbeEffect::AskForLocalNames) return trace::ask_for_local_names(thread, object).ok();
  if (probe.effect == ProbeEffect::Note) {
    trace::note_action(thread, probe, object, offset);
  } else {
    run_probe(thread, number, read<uintptr_t>(frame, pc[1]), object, offset);
  }
  return true;
}

template <Op Which>
HANDLER(probe) {
  constexpr size_t kNumberAt = info_of(Which).operands.size();
  const auto number = read_units<ProbeNumber>(pc + kNumberAt);
  if (load_relaxed(probe_table[number].effect) != ProbeEffect::None &&
      !run_probe_at<Which>(thread, frame, pc, number)) {
    GO_TO(unwind);
  }
  NEXT(kNumberAt + 2);
}

HANDLER(step) {
  if (load_relaxed(trace::is_recording)) {
    save(thread, frame, pc);
    trace::take_step(thread, *frame, probe_table[read_units<ProbeNumber>(pc + 1)]);
  }
  NEXT(3);
}

inline constexpr Function kEnterContext = enter_context;
inline constexpr Function kNoteCall = note_call;
inline constexpr Function kProbeStatic = probe<Op::ProbeStatic>;
inline constexpr Function kProbeObject = probe<Op::ProbeObject>;
inline constexpr Function kProbeMonitor = probe<Op::ProbeMonitor>;
inline constexpr Function kProbeElement = probe<Op::ProbeElement>;
inline constexpr Function kProbeAddress = probe<Op::ProbeAddress>;
inline constexpr Function kStep = step;

}  // namespace dewar::handlers
