// Readers and writers all replace a cell's `read` word atomically, a writer after it has stored `write`. So of two
// accesses at the same instant, one sees the other.
#include "runtime/races/accesses.h"

#include <algorithm>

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

bool is_watched(const Strand& strand) { return strand.lane != Strand::kNoLane && strand.linking_depth == 0; }

Stamp stamp_for(Strand& strand, const Access& access, uint32_t kind) {
  wake();  // A thread of the library's own has come to run the program's code.
  strand.has_news = true;
  ++strand.stamped_count;
  shadow.mark(access.address(), access.plane());
  return Stamp::of(strand.epoch, kind | path_of(access.context, access.probe));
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
  change = {found.bits, 0, present.bits, next.bits};
  if (next.is_shared()) strand.recollection_of(next) = {next.bits, strand.epoch};
  return next;
}

}  // namespace

bool reserve_readers() { return reader_sets.reserve(); }

void check_read(Strand& strand, const Access& access) {
  Cell& cell = access.cell();
  Stamp found{load_acquire(cell.read)};
  if (found.epoch() == load_relaxed(strand.epoch) || strand.is_optimistic || !is_watched(strand)) return;
  if (found.is_shared()) {
    const Strand::Recollection& seen = strand.recollection_of(found);
    if (seen.stamp == found.bits && seen.epoch == strand.epoch && strand.knows({load_relaxed(cell.write)})) return;
  }
  const Stamp present = stamp_for(strand, access, 0);
  for (Stamp next{}; (next = with_reader(strand, found, present)).bits != found.bits;) {
    if (compare_exchange(cell.read, found.bits, next.bits)) break;
  }
  if (const Stamp write{load_acquire(cell.write)}; !strand.knows(write)) report_race(access, present, write);
}

void check_write(Strand& strand, const Access& access) {
  Cell& cell = access.cell();
  const Stamp write{load_relaxed(cell.write)};
  if (write.epoch() == load_relaxed(strand.epoch) || !is_watched(strand)) return;
  const Stamp present = stamp_for(strand, access, kWrote);
  store_relaxed(cell.write, present.bits);
  const Stamp read{exchange(cell.read, present.bits)};
  if (!strand.knows(write)) return report_race(access, present, write);
  if (strand.knows(read)) return;
  Readers buffer;
  for (const uint64_t reader : readers_in(read, buffer)) {
    if (!strand.knows({reader})) return report_race(access, present, {reader});
  }
}

}  // namespace dewar::races
