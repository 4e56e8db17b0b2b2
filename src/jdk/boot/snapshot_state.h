// What the run that dumps a snapshot hands to the runs that thaw it.
#pragma once

#include "base/arguments.h"
#include "model/members.h"
#include "model/owner.h"

namespace dewar {

struct SnapshotState {
  Root* main_thread;
  // The `registerNatives` and `initIDs` of the classes that stay initialised. They set state in the JDK's C libraries.
  NearSpan<Near<Method>> native_setups;
};

extern SnapshotState snapshot_state;

// The snapshot's boot layer is that of a run with none of these.
inline bool is_module_option(const Property& property) { return property.key.starts_with("jdk.module."); }

}  // namespace dewar
