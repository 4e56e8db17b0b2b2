// The table of probes.
#include "runtime/probes/probe.h"

#include "base/log.h"

namespace dewar {

ProbeNumber add_probe(const Probe& probe) {
  // Racing threads may pass the limit, but only by one each.
  const ProbeNumber number = has_run_out_of_probes() ? kProbeLimit + 1 : fetch_add(next_probe, 1);
  if (number == kProbeLimit) {
    LOG(Warning, Interpreter,
        "The program's methods need more than {} probes: no further race is reported, and no further method traced",
        kProbeLimit);
  }
  if (number >= kProbeLimit) return kIdleProbe;
  Probe& added = probe_table[number] = probe;
  added.holder_id = probe.method->holder->id;
  added.holder_defined_at = class_table()[added.holder_id]->defined_at;
  return number;
}

}  // namespace dewar
