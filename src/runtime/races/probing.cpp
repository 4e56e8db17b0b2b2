// What each probe comes to mean, and what the race detector does at it.
#include "runtime/races/probing.h"

#include "base/options.h"
#include "base/virtual_memory.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/resolution.h"
#include "runtime/probes/library_rules.h"
#include "runtime/races/accesses.h"
#include "runtime/races/edges.h"

namespace dewar {
namespace {

using enum ProbeEffect;

ProbeEffect effect_on(const Field& field, const Probe& probe) {
  if (probe.is_note) return field.is(kFinal) ? None : Note;
  if (probe.role == ProbeRole::AfterStaticUse) return UseClass;
  if (field.is(kFinal)) return None;
  if (field.is(kVolatile) || (field.type == BasicType::Reference && !probe.is_own &&
                              sync_trait_of(*probe.method->holder) == SyncTrait::OrdersReferences)) {
    return probe.role == ProbeRole::AfterRead ? Acquire : probe.role == ProbeRole::BeforeWrite ? Release : None;
  }
  if (!probe.is_own || !options.DetectRaces) return None;
  return probe.role == ProbeRole::AfterRead ? Read : probe.role == ProbeRole::AfterWrite ? Write : None;
}

void settle(Probe& probe, Field& field) {
  probe.field = &field;
  if (field.is(kStatic)) probe.klass = field.holder;
  store_release(probe.effect, effect_on(field, probe));
}

// The snapshot's methods have no probes, so they are translated again.
void forget_register_forms() {
  for_each_class([](Class& klass) {
    for (Method& method : klass.methods) {
      if (method.code == nullptr) continue;  // A store would copy the page.
      method.code = nullptr;
      method.reference_maps = 0;
      method.countdown = 0;
    }
  });
}

}  // namespace

ProbeEffect peek_effect(Probe& probe) {
  if (load_acquire(probe.effect) == Unresolved) {
    if (Field* field = peek_field(probe.method->holder, probe.field_index)) settle(probe, *field);
  }
  if (load_acquire(probe.effect) == UseClass && races::class_to_acquire(probe.klass) == nullptr) {
    store_relaxed(probe.effect, None);
  }
  return load_acquire(probe.effect);
}

Throws<void> resolve_probe(Thread& thread, Probe& probe) {
  settle(probe, *TRY(resolve_field(thread, probe.method->holder, probe.field_index)));
  return {};
}

void run_probe(Thread& thread, ProbeNumber number, uintptr_t context, Object* object, int64_t offset) {
  Probe& probe = probe_table[number];
  races::Strand& strand = races::strand_of(thread);
  const ProbeEffect effect = load_relaxed(probe.effect);
  if (effect == Read) return races::check_read(thread, number, context, object, offset);
  if (effect == Write) return races::check_write(thread, number, context, object, offset);
  if (effect == UseClass) return peek_effect(probe) == None ? void() : races::use_class(strand, probe.klass);
  if (!races::is_awake() || (context & races::kMuted) != 0) return;
  switch (effect) {
    case Acquire: return races::acquire_at(strand, object, offset);
    case Update: races::acquire_at(strand, object, offset); [[fallthrough]];
    case Release: return races::release_at(strand, object, offset);
    case Lock:
      if (object == nullptr || (!probe.is_own && races::guards_standard_stream(object))) return;
      return races::acquire_at(strand, object, races::kMonitorOffset);
    case Unlock: return object == nullptr ? void() : races::release_at(strand, object, races::kMonitorOffset);
    case UseMirror: return races::use_class(strand, class_of_mirror(object));
    case AcquireInterrupt:
      return races::acquire_at(strand, thread.java_thread, offset_of(KnownField::Thread_interrupted));
    case AcquireEverything: return races::acquire_everything(strand);
    case BeginOptimism:
    case EndOptimism: strand.is_optimistic = effect == BeginOptimism; return;
    default: return;
  }
}

std::expected<void, std::string> begin_probing() {
  if (!options.DumpSnapshot.empty())
    return std::unexpected("A snapshot cannot be made while races or steps are watched");
  probe_table = static_cast<Probe*>(map_memory(kProbeLimit * sizeof(Probe)));
  if (probe_table == nullptr || !races::reserve_memory()) {
    return std::unexpected("Could not reserve the address space that the race detector and the trace need");
  }
  forget_register_forms();
  is_probing = true;
  return {};
}

}  // namespace dewar
