// Which code is the JDK's, and how its synchronisation counts.
#pragma once

#include "runtime/probes/probe.h"

namespace dewar {

// How a library class's synchronisation counts; see model/jdk17/synchronization.def.
enum class SyncTrait : uint8_t { Plain, Muted, MutedMonitors, OrdersReferences };
SyncTrait sync_trait_of(const Class& klass);
ProbeEffect effect_of_entering(const Method& method);
ProbeEffect effect_of_calling(std::string_view class_name, std::string_view method_name);
ProbeEffect effect_before_call(const Method& caller, std::string_view callee_name);

// Whether the class is the program's own: not the JDK's, unless its module is the one that was started.
bool is_programs_own(const Class& klass);

}  // namespace dewar
