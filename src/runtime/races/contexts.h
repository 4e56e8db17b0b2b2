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

[[nodiscard]] bool reserve_paths();
Path path_of(uintptr_t context, ProbeNumber probe);
// Innermost first. Ends in 0 if the table was full, so that the callers are not known.
std::vector<ProbeNumber> probes_on(Path path);

}  // namespace dewar::races
