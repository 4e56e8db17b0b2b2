// Lanes and vector clocks.
//
// Whoever knows an epoch that a thread released also knows all that the thread knew then. That makes most acquires one
// comparison, and holds because a release with anything new to tell always ends the epoch.
#include "runtime/races/strand.h"

#include <algorithm>
#include <cstring>
#include <deque>

#include "base/log.h"
#include "base/system.h"
#include "gc/observer.h"
#include "runtime/races/accesses.h"
#include "runtime/races/shadow.h"
#include "runtime/threads/java_threads.h"

namespace dewar::races {
namespace {

// Beyond this many lanes, one whose thread has ended is reused even if that hides the thread's races: clocks stay
// short.
constexpr Lane kAmpleLanes = 64;
constexpr size_t kRememberedNames = 256;
// A frame of 16 bytes may stand for 64 inlined methods.
constexpr size_t kEntryBytesPerStackByte = 32;
constexpr size_t kReservedStackBytes = 8 * kMiB;  // A thread that we did not start may have this much.

struct alignas(64) LaneRecord {
  struct Tenant {
    Time first;
    std::string name;  // As it was at the end.
  };

  Time released = 0;  // Written by its strand.
  Thread* thread = nullptr;
  Stamp farewell{};
  std::vector<Tenant> tenants;
};

struct Lanes {
  Mutex lock;
  std::array<LaneRecord, Stamp::kLaneLimit> records;
  std::deque<Lane> vacant;  // Longest vacant first.
  Strand* sleeper = nullptr;
  bool has_had_strand = false;
  bool has_warned = false;
  bool is_retired = false;
};

Lanes* lanes = nullptr;
Lane used_lanes = 1;
Ring clocks;

// A clock, two lanes to a word.
using ClockBuffer = std::array<uint64_t, Stamp::kLaneLimit / 2>;
size_t clock_words() { return (lane_count() + 1) / 2; }
Time time_in(std::span<const uint64_t> clock, Lane lane) {
  return static_cast<Time>(clock[lane / 2] >> (lane % 2 * 32));
}

// A lane's later clock may lie where its earlier one did, which can only add to what is learned.
uint64_t key_of(Stamp stamp) { return stamp.is_shared() ? stamp.epoch() : stamp.lane(); }

// Raises `clock` to all that has been released. A pass that changes nothing has seen no lane before another was ahead.
bool join_everything(Time* clock) {
  constexpr int kMostPasses = 16;
  int passes = 0;
  for (bool changed = true; changed && passes < kMostPasses; ++passes) {
    changed = false;
    for (Lane lane = 1; lane < lane_count(); ++lane) {
      const Time released = load_acquire(lanes->records[lane].released);
      changed |= released > clock[lane];
      clock[lane] = std::max(clock[lane], released);
    }
  }
  return passes > 1;
}

// Raises `clock` to what the stamp stands for, and says whether that changed it.
bool join(Time* clock, Stamp stamp) {
  ClockBuffer buffer;
  const std::span<const uint64_t> other = clocks.recall(stamp.detail(), key_of(stamp), buffer);
  if (other.empty()) return join_everything(clock);
  bool changed = false;
  const auto raise = [&](Lane lane, Time time) {
    changed |= time > clock[lane];
    clock[lane] = std::max(clock[lane], time);
  };
  for (Lane lane = 0; lane < 2 * other.size(); ++lane) raise(lane, time_in(other, lane));
  if (!stamp.is_shared()) raise(stamp.lane(), stamp.time());
  return changed;
}

[[gnu::noinline]] uint32_t keep(Strand& strand, uint64_t key, const Time* clock) {
  ClockBuffer buffer;
  const size_t words = clock_words();
  std::memcpy(buffer.data(), clock, words * sizeof(uint64_t));
  return clocks.keep(strand.clock_cursor, key, {buffer.data(), words});
}

// Under the lock.
Lane choose_lane(const Strand& strand) {
  auto& vacant = lanes->vacant;
  auto chosen = std::ranges::find_if(vacant, [&](Lane lane) { return strand.knows(lanes->records[lane].farewell); });
  if (chosen == vacant.end()) {
    if (used_lanes < Stamp::kLaneLimit && (used_lanes < kAmpleLanes || vacant.empty())) {
      store_release(used_lanes, used_lanes + 1);
      return used_lanes - 1;
    }
    if (vacant.empty()) return Strand::kNoLane;
    chosen = vacant.begin();
  }
  const Lane lane = *chosen;
  vacant.erase(chosen);
  return lane;
}

// Under the lock. The lane's history stays one line, since the strand takes over all that the last tenant knew.
void take_lane(Strand& strand, Thread& thread) {
  strand.lane = choose_lane(strand);
  strand.has_news = strand.has_learned = true;
  if (strand.lane == Strand::kNoLane) {
    if (!std::exchange(lanes->has_warned, true)) {
      LOG(Warning, Thread, "The race detector has run out of lanes, and does not check the accesses of some threads");
    }
    strand.epoch = UINT64_MAX;
    return;
  }
  LaneRecord& record = lanes->records[strand.lane];
  acquire(strand, record.farewell);
  record.thread = &thread;
  strand.clock[strand.lane] = record.released + 1;
  strand.epoch = Stamp::epoch_of(strand.lane, record.released + 1);
  if (record.tenants.size() == kRememberedNames) record.tenants.erase(record.tenants.begin());
  record.tenants.push_back({record.released + 1, {}});
}

// Under the lock.
Thread& leave_lane(const Strand& strand) {
  LaneRecord& record = lanes->records[strand.lane];
  record.tenants.back().name = name_of(*record.thread);
  return *std::exchange(record.thread, nullptr);
}

[[gnu::noinline]] void change_lane(Strand& strand) {
  const Locked locked(lanes->lock);
  take_lane(strand, leave_lane(strand));
}

// The epoch's time has been stored as released.
void begin_epoch(Strand& strand) {
  if (std::exchange(strand.has_covering, false)) strand.covering = {};
  if (strand.clock[strand.lane] + 1 == Stamp::kTimeLimit) return change_lane(strand);
  strand.epoch = Stamp::epoch_of(strand.lane, ++strand.clock[strand.lane]);
}

// A stamp for two releases, the first of which is the strand's last.
[[gnu::noinline]] Stamp merge(Strand& strand, Stamp own, Stamp other) {
  alignas(8) Time both[Stamp::kLaneLimit] = {};
  std::copy_n(strand.clock, lane_count(), both);
  if (strand.lane != Strand::kNoLane) --both[strand.lane];  // The new epoch is not released.
  if (!join(both, other)) return own;
  const uint64_t epoch = strand.new_shared_epoch();
  return Stamp::of(epoch, keep(strand, epoch, both));
}

void note_allocation(uintptr_t start, size_t bytes) {
  clear_shadow(start, bytes);
  if (Strand* strand = Thread::current()->details->strand) {
    strand->fresh_start = start;
    strand->fresh_bytes = bytes;
  }
}

}  // namespace

bool reserve_memory() {
  lanes = new Lanes;
  return clocks.reserve() && reserve_readers() && reserve_paths() && reserve_shadow();
}

Lane lane_count() { return load_acquire(used_lanes); }

void wake() {
  if (is_awake()) return;
  const Locked locked(lanes->lock);
  if (lanes->is_retired) return;
  store_relaxed(heap_observer.allocated, note_allocation);
  store_relaxed(heap_observer.moved, move_shadow);
  if (Strand* sleeper = std::exchange(lanes->sleeper, nullptr)) {
    store_relaxed(sleeper->epoch, Stamp::epoch_of(sleeper->lane, sleeper->clock[sleeper->lane]));
  }
  store_release(has_woken, true);
}

void retire() {
  const Locked locked(lanes->lock);
  lanes->is_retired = true;
  store_relaxed(has_woken, false);
}

Strand* begin_strand(Thread& thread, Strand* parent) {
  const size_t stack_bytes = thread.details->stack_bytes + kReservedStackBytes;
  const size_t bytes = align_up(sizeof(Strand) + (stack_bytes * kEntryBytesPerStackByte), kPageSize);
  void* memory = map_memory(bytes);
  if (memory == nullptr) return nullptr;
  advise_huge_pages(memory, bytes, false);
  auto* strand = new (memory) Strand;  // The clock is left as it is: zero, and untouched.
  strand->mapped_bytes = bytes;
  strand->mutator = &thread;
  strand->shared_count = monotonic_nanoseconds();
  auto* base = new (strand + 1) CallEntry{0, kEmptyPath};
  strand->top = address_of(base + 1);
  if (parent != nullptr && is_awake()) {
    // Not by way of the ring, where the clock might be lost.
    std::copy_n(parent->clock, lane_count(), strand->clock);
    parent->has_news = true;
    release(*parent);
  }
  const Locked locked(lanes->lock);
  take_lane(*strand, thread);
  if (!std::exchange(lanes->has_had_strand, true) && !is_awake()) {
    lanes->sleeper = strand;
    strand->epoch = 0;
  }
  return thread.details->strand = strand;
}

void end_strand(Strand& strand) {
  if (strand.lane == Strand::kNoLane) return;
  const Stamp farewell = is_awake() ? release(strand) : Stamp{};
  const Locked locked(lanes->lock);
  if (lanes->sleeper == &strand) lanes->sleeper = nullptr;
  if (strand.lane == Strand::kNoLane) return;
  leave_lane(strand);
  LaneRecord& record = lanes->records[strand.lane];
  if (record.released + 1 < Stamp::kTimeLimit) lanes->vacant.push_back(strand.lane);
  if (farewell.lane() == strand.lane) record.farewell = farewell;
  strand.lane = Strand::kNoLane;
  strand.epoch = UINT64_MAX;
}

void free_strand(Thread& thread) {
  Strand* strand = thread.details->strand;
  if (strand == nullptr) return;
  end_strand(*strand);
  thread.details->strand = nullptr;
  unmap_memory(strand, strand->mapped_bytes);
}

Stamp release(Strand& strand) {
  strand.fresh_start = strand.mutator->top;
  strand.fresh_bytes = strand.mutator->buffer_end - strand.mutator->top;
  const bool is_kept = !strand.has_learned && clocks.header_at(strand.kept_position) == strand.kept_header;
  if (is_kept && !strand.has_news) return strand.last_release;
  const bool has_lane = strand.lane != Strand::kNoLane;
  const uint64_t epoch = has_lane ? Stamp::epoch_of(strand.lane, strand.clock[strand.lane]) : strand.new_shared_epoch();
  if (has_lane) store_release(lanes->records[strand.lane].released, strand.clock[strand.lane]);
  if (!is_kept || !has_lane) {
    strand.kept_position = keep(strand, key_of(Stamp::of(epoch, 0)), strand.clock);
    strand.kept_header = clocks.header_at(strand.kept_position);
  }
  const Stamp stamp = strand.last_release = Stamp::of(epoch, strand.kept_position);
  strand.has_news = strand.has_learned = false;
  if (has_lane) begin_epoch(strand);
  return stamp;
}

void release_into(Strand& strand, uint64_t& word) {
  const Stamp own = release(strand);
  for (uint64_t found = load_acquire(word); found != own.bits;) {
    if (compare_exchange(word, found, (strand.knows({found}) ? own : merge(strand, own, {found})).bits)) return;
  }
}

void acquire(Strand& strand, Stamp stamp) {
  if (strand.knows(stamp)) return;
  if (stamp.is_shared() && std::exchange(strand.recollection_of(stamp).stamp, stamp.bits) == stamp.bits) return;
  if (join(strand.clock, stamp)) strand.has_news = strand.has_learned = true;
}

void acquire_everything(Strand& strand) {
  if (join_everything(strand.clock)) strand.has_news = strand.has_learned = true;
}

void collection_finished() {
  if (!is_awake()) return;
  for (Lane lane = 1, count = lane_count(); lane < count; ++lane) {
    Thread* thread = lanes->records[lane].thread;
    if (thread == nullptr) continue;
    if (heap::has_pending_references()) release(strand_of(*thread));
    strand_of(*thread).fresh_bytes = 0;
  }
}

std::string name_of_thread_at(Stamp stamp) {
  const Locked locked(lanes->lock);
  const LaneRecord& record = lanes->records[stamp.lane()];
  const auto later = std::ranges::upper_bound(record.tenants, stamp.time(), {}, &LaneRecord::Tenant::first);
  if (later == record.tenants.begin()) return "<ended long ago>";
  return later == record.tenants.end() && record.thread != nullptr ? name_of(*record.thread) : later[-1].name;
}

}  // namespace dewar::races
