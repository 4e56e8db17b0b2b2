// What this run knows of each method's stored code and of its way to being warm. Threads update notes without
// synchronisation, since a lost update costs only time. No safepoints.
#pragma once

#include "compiler/stored/format.h"
#include "runtime/classes/timeline.h"

namespace dewar::compiler {

// The kinds of version that the writer can be asked for.
enum Wish : uint8_t { kQuickEntry = 1, kQuickLoop = 2, kFullEntry = 4, kFullLoop = 8 };

struct MethodNotes {
  Moment first_call = 0;  // Each is 0 until then.
  Moment warm = 0;
  Moment hot = 0;              // When its quick code first got hot.
  uint32_t quick_loop_pc = 0;  // The first loop that wanted code of its own, at each effort.
  uint32_t full_loop_pc = 0;
  ClassId changed_class = 0;  // One that refused a version by its contents. It may be unloaded since.
  uint16_t calls = 0;         // Those interpreted, once the present countdown has run out.
  uint8_t installed = 0;      // A bit for each stored version.
  uint8_t refused = 0;
  uint8_t wishes = 0;
  uint8_t surprises = 0;     // Deoptimisations that a new compilation would avoid.
  uint8_t overflows = 0;     // Of its heat, since the last installation.
  bool is_recalled = false;  // See stored_profile.h.
};

struct ClassNotes {
  const uint8_t* stored;  // Null if the archive has nothing.
  Near<Near<MethodNotes>> methods;
};

// Whether this run uses and keeps stored code. If not, nothing else here is called.
inline constinit bool is_storing_code = false;

ClassNotes& notes_of(Class& klass);
MethodNotes& notes_of(const Method& method);
StoredMethod stored_for(const Method& method);  // Empty if there is none.

}  // namespace dewar::compiler
