// Readers and writers all replace a cell's `read` word atomically, a writer after it has stored `write`. So of two
// accesses at the same instant, one sees the other. The exception is the thread that was there last, which is most of
// them: it has nothing to check, and uses plain stores.
#include "runtime/races/accesses.h"

#include <algorithm>
#include <optional>

#include "runtime/races/edges.h"

namespace dewar::races {
namespace {

// Reads that are not ordered among themselves. One beyond these is checked, but not remembered.
using Readers = std::array<uint64_t, 16>;

Ring reader_sets;

std::span<uint64_t> readers_in(Stamp stamp, Readers& buffer) {
  if (stamp.is_shared()) return reader_sets.recall(stamp.detail(), stamp.epoch(), buffer);
  buffer[0] = stamp.bits;
  return {buffer.data(), 1};
}

Stamp stamp_with(Strand& strand, uint32_t detail) {
  strand.has_news = strand.has_stamped = true;
  return Stamp::of(strand.epoch, detail);
}

// Nothing if the access is not watched, or its probe has had its say.
std::optional<Stamp> prepare(Strand& strand, const Access& access, uint32_t kind) {
  if (strand.is_fresh(access.object) || strand.lane == Strand::kNoLane || strand.linking_depth != 0 ||
      load_relaxed(probe_table[access.probe].effect) == ProbeEffect::None) {
    return std::nullopt;
  }
  if (!is_awake()) wake();  // A thread of the library's own has come to run the program's code.
  shadow.mark(access.address(), access.plane());
  return stamp_with(strand, kind | strand.paths.path_of(access.context, access.probe));
}

// The path for the access, if the strand was the last at its cell and nothing else is in the way; or else 0.
Path path_to_renew(Strand& strand, const Access& access) {
  const Stamp last{load_relaxed(access.cell().read)};
  if (last.lane() != strand.lane || last.bits == 0 || strand.is_optimistic || strand.linking_depth != 0) return 0;
  return strand.paths.peek(access.context, access.probe);
}

// Those reads that happen before this one are left out: a write that races with them races with this one too.
Stamp add_reader(Strand& strand, Stamp found, Stamp present) {
  Readers buffer;
  const std::span<uint64_t> readers = readers_in(found, buffer);
  size_t count = 0;
  for (const uint64_t reader : readers) {
    if (Stamp{reader}.epoch() == strand.epoch) return found;
    if (!strand.knows({reader}) && (Stamp{reader}.detail() & kWrote) == 0) buffer[count++] = reader;
  }
  if (count == 0) return present;
  if (count == buffer.size()) return found;
  buffer[count++] = present.bits;
  const uint64_t epoch = strand.new_shared_epoch();
  return Stamp::of(epoch, reader_sets.keep(strand.readers_cursor, epoch, {buffer.data(), count}));
}

// The elements of an array mostly go through the same change, and so share one set.
Stamp with_reader(Strand& strand, Stamp found, Stamp present) {
  if (strand.knows(found)) return present;
  Strand::Recollection& change = strand.recollection_of(found);
  if (change.stamp == found.bits && change.access == present.bits) return {change.outcome};
  const Stamp next = add_reader(strand, found, present);
  change = {found.bits, present.bits, next.bits};
  return next;
}

// Code under a stream's lock can learn of an earlier holder only by such a conflict, so that edge can wait until now.
bool is_unordered(Thread& thread, Stamp earlier) {
  const Strand& strand = strand_of(thread);
  if (strand.knows(earlier)) return false;
  acquire_held_streams(thread);
  return !strand.knows(earlier);
}

[[gnu::noinline]] void read_slowly(Thread& thread, ProbeNumber probe, uintptr_t context, Object* object,
                                   int64_t offset) {
  Strand& strand = strand_of(thread);
  const Access access{probe, context, object, offset};
  Cell& cell = access.cell();
  Stamp found{load_acquire(cell.read)};
  if (found.epoch() == load_relaxed(strand.epoch) || strand.is_optimistic ||
      (found.is_shared() && strand.covering_place(found) == found.bits)) {
    return;
  }
  const std::optional<Stamp> present = prepare(strand, access, 0);
  if (!present) return;
  Stamp next{};
  do {
    next = with_reader(strand, found, *present);
  } while (next.bits != found.bits && !compare_exchange(cell.read, found.bits, next.bits));
  if (next.is_shared()) {
    strand.covering_place(next) = next.bits;
    strand.has_covering = true;
  }
  if (const Stamp write{load_acquire(cell.write)}; is_unordered(thread, write)) report_race(access, *present, write);
}

[[gnu::noinline]] void write_slowly(Thread& thread, ProbeNumber probe, uintptr_t context, Object* object,
                                    int64_t offset) {
  Strand& strand = strand_of(thread);
  const Access access{probe, context, object, offset};
  Cell& cell = access.cell();
  const Stamp write{load_relaxed(cell.write)};
  if (write.epoch() == load_relaxed(strand.epoch)) return;
  const std::optional<Stamp> present = prepare(strand, access, kWrote);
  if (!present) return;
  store_relaxed(cell.write, present->bits);
  const Stamp read{exchange(cell.read, present->bits)};
  if (is_unordered(thread, write)) return report_race(access, *present, write);
  if (strand.knows(read)) return;
  Readers buffer;
  for (const uint64_t reader : readers_in(read, buffer)) {
    if (is_unordered(thread, {reader})) return report_race(access, *present, {reader});
  }
}

}  // namespace

bool reserve_readers() { return reader_sets.reserve(); }

void check_read(Thread& thread, ProbeNumber probe, uintptr_t context, Object* object, int64_t offset) {
  Strand& strand = strand_of(thread);
  const Access access{probe, context, object, offset};
  Cell& cell = access.cell();
  const Path path = path_to_renew(strand, access);
  if (path == 0) return read_slowly(thread, probe, context, object, offset);
  store_relaxed(cell.read, stamp_with(strand, path).bits);
}

void check_write(Thread& thread, ProbeNumber probe, uintptr_t context, Object* object, int64_t offset) {
  Strand& strand = strand_of(thread);
  const Access access{probe, context, object, offset};
  Cell& cell = access.cell();
  const Path path = path_to_renew(strand, access);
  if (path == 0) return write_slowly(thread, probe, context, object, offset);
  const Stamp present = stamp_with(strand, kWrote | path);
  store_relaxed(cell.write, present.bits);
  store_relaxed(cell.read, present.bits);
}

}  // namespace dewar::races
