// Starting a run with probes, and running them.
#pragma once

#include <expected>
#include <string>

#include "runtime/probes/probe.h"

namespace dewar {

// Settles the effect, if that needs no loading. No safepoint.
ProbeEffect peek_effect(Probe& probe);
Throws<void> resolve_probe(Thread& thread, Probe& probe);

// Does what the probe stands for; but nothing for the trace. `context` is the activation's, as in races/contexts.h, and
// `offset` counts bytes. No safepoint.
void run_probe(Thread& thread, ProbeNumber number, uintptr_t context, Object* object, int64_t offset);

// Before any Java code runs. The error is the text to print.
std::expected<void, std::string> begin_probing();

}  // namespace dewar
