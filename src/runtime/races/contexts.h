// The stack of an earlier access, in 25 bits.
//
// Each thread keeps a second stack with one entry for each activation, whose address is that activation's *context*. A
// method takes it from Strand::top on entry, and holds it in a register; before each call it writes its entry and
// points `top` at the next. So returns and exceptions cost nothing. Only when an access is recorded are the entries
// beneath it turned into a *path*: a number for the caller's path and a probe. An entry keeps that until its next call.
#pragma once

#include <vector>

#include "runtime/probes/probe.h"

namespace dewar::races {

using Path = uint32_t;
inline constexpr int kPathBits = 25;
inline constexpr Path kEmptyPath = 1;

// Written as one word, with no path.
struct alignas(8) CallEntry {
  ProbeNumber call;
  Path path;
};

// Added to a context in which the library's synchronisation does not count. Callees inherit it.
inline constexpr uintptr_t kMuted = 1;
// For EnterContext, in place of 0 or kMuted.
inline constexpr uint32_t kInheritsMuting = 2;

// What a call adds to its callee's context.
inline uintptr_t muting_of(ProbeNumber call) { return probe_table[call].effect == ProbeEffect::Mute ? kMuted : 0; }

[[nodiscard]] bool reserve_paths();
Path find_path(uintptr_t context, ProbeNumber probe);

// A thread's own, in front of the table that all share.
class PathCache {
 public:
  // 0 if it is not here.
  Path peek(uintptr_t context, ProbeNumber probe) {
    const Path caller = caller_of(context);
    const Entry& entry = entry_for(caller, probe);
    return entry.caller == caller && entry.probe == probe ? entry.path : 0;
  }
  Path path_of(uintptr_t context, ProbeNumber probe) {
    if (const Path path = peek(context, probe)) return path;
    const Path path = find_path(context, probe);
    entry_for(caller_of(context), probe) = {caller_of(context), probe, path};
    return path;
  }

 private:
  struct alignas(16) Entry {
    Path caller;
    ProbeNumber probe;
    Path path;
  };
  static Path caller_of(uintptr_t context) { return pointer_to<CallEntry>(context & ~kMuted)[-1].path; }
  Entry& entry_for(Path caller, ProbeNumber probe) { return entries_[(caller + probe) % std::size(entries_)]; }

  Entry entries_[256] = {};
};

// Innermost first. Ends in 0 if the table was full, so that the callers are not known.
std::vector<ProbeNumber> probes_on(Path path);

}  // namespace dewar::races
