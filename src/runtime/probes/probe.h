// Probes: extra instructions that the translator puts into every method of a run that detects races or records a
// trace. Other runs have none, and so pay nothing. See docs/races.md.
#pragma once

#include "model/class.h"
#include "runtime/classes/timeline.h"
#include "runtime/threads/thread.h"

namespace dewar {

inline constinit bool is_probing = false;  // Set before any Java code runs.

enum class ProbeEffect : uint8_t {
  None,
  Unresolved,  // It depends on a field that has not been resolved.
  // These five are of the place at an offset in an object.
  Read,
  Write,
  Acquire,
  Release,
  Update,  // Acquires, then releases.
  Lock,
  Unlock,
  UseClass,  // Acquires what the initialisers of `klass` and its superclasses released.
  UseMirror,
  AcquireInterrupt,
  AcquireEverything,
  BeginOptimism,  // Until its end, reads are checked by the program itself.
  EndOptimism,
  Mute,  // Of a call: what the library does in it orders nothing.
  // For the trace.
  Note,
  AskForLocalNames,
};

// Where a probe stands. A release comes before its store and an acquire after its load, so whoever sees the stored
// value also finds the release.
enum class ProbeRole : uint8_t { Other, AfterRead, BeforeWrite, AfterWrite, AfterStaticUse, AfterLock, BeforeUnlock };

struct Probe {
  Near<Method> method;
  // A probe outlives its class, and these two tell whether that is still loaded.
  ClassId holder_id = 0;
  Moment holder_defined_at = 0;
  uint16_t bytecode_index = 0;
  uint16_t field_index = 0;  // In the constant pool; 0 unless it stands at a field's access.
  ProbeEffect effect = ProbeEffect::None;
  ProbeRole role = ProbeRole::Other;
  uint8_t element_shift = 0;
  bool is_own = false;           // Its method is the program's.
  bool is_note = false;          // It tells the trace of an action.
  bool has_run = false;          // Of a method's first step.
  Near<Field> field;             // Valid once `effect` is not Unresolved, as is the next.
  Near<Class> klass;             // That of a static field, or the one that is used.
  NearSpan<char> operand_kinds;  // Of a step: the operand stack, bottom first.

  [[nodiscard]] bool is_loaded() const {
    const Class* holder = class_table()[holder_id];
    return holder != nullptr && holder->defined_at == holder_defined_at;
  }
};

using ProbeNumber = uint32_t;
// The idle probe has no effect and no method. Numbers are never reused, so it stands in once they have run out.
inline constexpr ProbeNumber kIdleProbe = 2, kProbeLimit = 1U << 24;

inline constinit Probe* probe_table = nullptr;
inline constinit ProbeNumber next_probe = kIdleProbe + 1;
inline bool has_run_out_of_probes() { return load_relaxed(next_probe) > kProbeLimit; }
ProbeNumber add_probe(const Probe& probe);

}  // namespace dewar
