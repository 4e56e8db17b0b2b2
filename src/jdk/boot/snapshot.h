// What the boot snapshot needs to know of the OpenJDK 17 library: which of its state belongs to one process, how to
// leave that out, and how to make it afresh.
//
// A snapshot is taken after initPhase2 and a warm-up. A run of it repeats initPhase1, keeps or rebuilds the boot
// layer, and goes on with initPhase3. A test takes two snapshots in different surroundings and finds them identical.
#pragma once

#include <expected>
#include <string>

#include "archive/snapshot/snapshot_file.h"
#include "runtime/threads/thread.h"

namespace dewar {

// -XX:DumpSnapshot. The first sets the options, ahead of everything; the second follows the other builtins; the third
// follows the core classes; the last takes the place of initPhase3, and ends the process unless it throws.
void prepare_to_dump_snapshot();
void watch_system_properties();
Throws<void> lay_out_snapshot(Thread& thread);
Throws<void> dump_snapshot(Thread& thread);

// Adds this run to the file of -XX:RecordUsage.
void record_usage();

// The snapshot, or why this run can use none. If the JDK has changed, starts making one for later runs.
std::expected<SnapshotFile, std::string> find_snapshot();
// Brings the library of a mapped snapshot to where initPhase2 leaves it. False if that failed, and has said why.
Throws<bool> thaw_library(Thread& thread);

}  // namespace dewar
