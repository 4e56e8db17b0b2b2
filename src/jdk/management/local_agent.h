#pragma once

namespace dewar {

// Part of the perf family.
void register_local_agent_builtins();

}  // namespace dewar
