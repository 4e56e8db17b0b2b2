// Allocation and collection policy. The spaces together hold no more than the maximum, and live data can use all of it.
#include "gc/collector.h"

#include "base/options.h"
#include "base/system.h"
#include "gc/verifier.h"

namespace dewar::gc {
namespace {

// Below this, a program is likely to be starting, and its other processors to be compiling.
constexpr size_t kLargeHeap = 48 * kMiB;

size_t choose_pretenured_size(const HeapLimits& limits) {
  if (limits.region_size != 0) return limits.region_size / 2;
  return options.PretenureSizeThreshold != 0 ? options.PretenureSizeThreshold : SIZE_MAX;
}

}  // namespace

Collector* new_collector(Host& host, const Composition& composition, const HeapLimits& limits) {
  auto* spaces = new Generations;
  if (!spaces->reserve(limits)) {
    delete spaces;
    return nullptr;
  }
  const auto make = composition.family == Family::GarbageFirst          ? new_garbage_first
                    : composition.family == Family::ConcurrentMarkSweep ? new_concurrent_mark_sweep
                                                                        : new_stopping_collector;
  Collector* collector = make({host, *spaces, composition, limits});
  if (collector->reserve()) return collector;
  delete collector;
  return nullptr;
}

Collector::Collector(const Parts& parts, OldSpace& old)
    : host_(parts.host),
      spaces_(parts.spaces),
      composition_(parts.composition),
      limits_(parts.limits),
      old_(old),
      sizing_(limits_, monotonic_nanoseconds()),
      workers_("GC worker", std::max(composition_.young_workers, composition_.full_workers)),
      old_allowance_(sizing_.old_limit()),
      pretenured_size_(choose_pretenured_size(limits_)),
      eden_capacity_(sizing_.eden_size()) {}

bool Collector::reserve() {
  return scavenger_.reserve(spaces_, workers_.most()) &&
         marker_.reserve(spaces_, std::max(workers_.most(), composition_.concurrent_workers)) &&
         compactor_.reserve(spaces_);
}

Block Collector::take_buffer(size_t least, size_t wanted, size_t spared) {
  const size_t room = std::min(eden_capacity_ - spaces_.eden.used(), saturating_difference(free_bytes(), spared));
  return least <= room ? spaces_.eden.take(std::min(wanted, room)) : Block{};
}

Block Collector::take_object(size_t bytes, size_t spared) {
  if (!is_large(bytes)) return take_buffer(bytes, bytes, spared);
  if (old_.used() + bytes > old_allowance_ || !old_has_room(bytes, spared)) return {};
  sizing_.allocated_in_old(bytes);
  const Block block = old_.take_object(bytes);
  if (block) placed_in_old(block);
  return block;
}

// Under regions, no humongous object fits in a buffer.
size_t Collector::largest_buffer() const {
  const size_t share = align_down(eden_capacity_ / 32, object_alignment);
  return limits_.region_size != 0 ? std::min(share, limits_.region_size / 4) : share;
}

// Where the capacity is only a matter of thrift, the full collection can wait until Eden is full again.
size_t Collector::firm_capacity() const {
  if (limits_.is_classic) return old_capacity();
  if (!composition_.is_concurrent()) return limits_.maximum;
  size_t young = limits_.young_for(limits_.smallest_eden);
  // Eden gives its regions up to the old generation, even those that -Xmn granted, until few are left.
  if (limits_.region_size != 0) young = std::min(young, std::max(limits_.maximum / 20, 3 * limits_.region_size));
  return std::max(old_capacity(), saturating_difference(limits_.maximum, young));
}

bool Collector::old_has_room(size_t bytes, size_t spared) {
  const size_t growth = old_.growth_for(bytes);
  if (growth == 0) return true;
  return growth + spared <= free_bytes() &&
         (!composition_.is_concurrent() || old_.footprint() + growth <= firm_capacity());
}

bool Collector::has_room(size_t bytes, size_t spared) {
  return is_large(bytes) ? old_has_room(bytes, spared) : bytes <= eden_capacity_ && bytes + spared <= free_bytes();
}

Collection Collector::collection_for(size_t bytes) const {
  // The promotion guarantee: the old space has room for all that is young. Without it, a young collection is a gamble.
  const size_t room = saturating_difference(old_capacity(), old_.used());
  const bool is_guaranteed = spaces_.young_used() <= room;
  if (!is_guaranteed && !options.HandlePromotionFailure) return Collection::Full;
  if (composition_.is_concurrent()) return Collection::Young;
  if (!is_guaranteed && limits_.is_classic && sizing_.average_promotion() > room) return Collection::Full;
  return old_.used() + (is_large(bytes) ? bytes : 0) > old_capacity() ? Collection::Full : Collection::Young;
}

void Collector::collect(Pause& pause) {
  if (pause.is_full()) return collect_fully(pause);
  collect_young(pause);
  old_allowance_ = sizing_.old_limit();
}

void Collector::collect_young(Pause& pause) {
  const size_t eden_used = spaces_.eden.used();
  const size_t footprint = old_.footprint();
  const size_t extent = spaces_.old.used();
  references_.begin(saturating_difference(limits_.maximum, old_.used()), false);
  Workers& workers =
      employ_workers(composition_.young_workers, sizing_.predicted().young_work(eden_used) + pause.predicted_old_work);
  const uint32_t threshold = pause.promotes_all ? 0 : sizing_.tenuring_threshold();
  pause.survival =
      scavenger_.collect(host_, spaces_, references_, workers, {old_, sizing_.survivor_size(), threshold, pause.watch});
  make_way(pause);
  pause.promotion_failed = old_.footprint() > std::max(footprint, firm_capacity());
  if (pause.promotion_failed) pause.followed_by = Collection::Full;
  sizing_.young_collected({pause.time.start, monotonic_nanoseconds()}, eden_used, pause.survival, old_.used());
  fit_young_generation(pause);
  foresee_growth(pause, extent);
}

// Free pages of the old space go to Eden, and to a large object that is waiting.
void Collector::make_way(const Pause& pause) {
  const size_t coming = is_large(pause.waiting) && old_.growth_for(pause.waiting) != 0 ? pause.waiting : 0;
  const size_t room = std::max(saturating_difference(sizing_.old_room(), coming), kHugePageSize);
  if (old_.footprint() > room) old_.trim(room);
}

// A fresh page costs more than copying its worth of objects, so another processor takes the faults beforehand.
void Collector::foresee_growth(const Pause& pause, size_t old_extent_before) {
  foreseen_ = {};
  if (pause.cause != CollectionCause::Allocation || used() + eden_capacity_ < kLargeHeap ||
      !composition_.has_spare_processor)
    return;
  const size_t growth = saturating_difference(spaces_.old.used(), old_extent_before);
  foreseen_ = {{{&spaces_.eden, eden_capacity_},
                {&spaces_.empty_survivors(), spaces_.survivors().used()},
                {&spaces_.old, std::min(spaces_.old.used() + growth + (growth / 2), old_capacity())}}};
}

bool Collector::has_pages_to_prepare() const {
  return std::ranges::any_of(foreseen_, [](Growth growth) {
    return growth.space != nullptr && growth.space->has_pages_to_prepare(growth.bytes);
  });
}

Region Collector::take_pages_to_prepare() {
  for (const auto [space, bytes] : foreseen_) {
    if (space != nullptr && space->has_pages_to_prepare(bytes)) return space->take_pages_to_prepare();
  }
  return {};
}

Workers& Collector::employ_workers(size_t most, int64_t nanoseconds) {
  // Waking a helper, and racing it for objects, must pay.
  const int64_t least_share = used() < kLargeHeap ? 2'000'000 : 350'000;
  if (composition_.has_fixed_workers) {
    workers_.employ(most);
  } else {
    workers_.employ_unless_crowded(std::min<size_t>(most, nanoseconds / least_share));
  }
  return workers_;
}

Collection Collector::collection_of_old(CollectionCause cause) const {
  if (!composition_.is_concurrent()) return Collection::Full;
  // Compaction frees more, and sooner, so it is chosen where it is brief or nobody is waiting.
  const size_t small = cause == CollectionCause::Idle ? 128 * kMiB : 16 * kMiB;
  const bool may_choose = !composition_.is_named && cause != CollectionCause::Explicit;
  return may_choose && old_.used() <= small ? Collection::Full : Collection::Young;
}

void Collector::collect_fully(Pause& pause) {
  const size_t old_used = old_.used();
  references_.begin(saturating_difference(limits_.maximum, old_used), pause.kind == Collection::FullClearingSoft);
  collect_everything(pause);
  foreseen_ = {};
  marker_.clear();
  scavenger_.release_memory();

  const size_t wanted = pause.waiting != 0 ? old_.growth_for(pause.waiting) : 0;
  const size_t granted = wanted <= free_bytes() ? wanted : 0;
  const size_t unusable = limits_.region_size != 0 ? old_.footprint() - old_.used() : 0;
  sizing_.fully_collected({pause.time.start, monotonic_nanoseconds()}, old_used, old_.used(), granted + unusable);
  old_allowance_ = std::max(sizing_.old_limit(), old_.used() + (wanted == granted ? pause.waiting : 0));
  fit_young_generation(pause);
  // A program that filled the old space will fill it again; one that asked for the collection wants its memory back.
  old_.trim(pause.waiting != 0 ? sizing_.old_limit() : 0);
  spaces_.survivors().trim(0);
  spaces_.empty_survivors().trim(0);
}

void Collector::collect_everything(Pause& pause) {
  Workers& workers = employ_workers(composition_.full_workers, static_cast<int64_t>(used()));  // At 1 GB a second.
  pause.dead = marker_.mark(host_, spaces_, references_, workers);
  compactor_.compact(host_, spaces_, old_, marker_.marks(), workers);
}

void Collector::fit_young_generation(const Pause& pause) {
  const bool is_idle = pause.cause == CollectionCause::Idle;
  if (is_idle) sizing_.program_is_idle();
  eden_capacity_ = std::min(sizing_.eden_size(), free_bytes());
  if (composition_.is_concurrent()) {
    // Eden gives way to an old space that is waiting for its cycle.
    const size_t room = saturating_difference(old_capacity(), old_.used());
    const size_t promotable = room - std::min(room / 2, (room / 8) + (2 * sizing_.average_promotion()));
    eden_capacity_ = std::min(eden_capacity_, std::max(align_down(promotable, kPageSize), limits_.smallest_eden));
  }
  // Pages that -Xms has granted stay, until the old space needs them.
  const size_t granted_eden = limits_.eden_within(saturating_difference(limits_.initial, old_.footprint()));
  spaces_.eden.trim(is_idle ? 0 : std::max(eden_capacity_, granted_eden) + Space::kOverrun);
  const size_t survivor_size = std::max(sizing_.survivor_size(), limits_.survivor_for(granted_eden));
  spaces_.empty_survivors().trim(is_idle ? 0 : survivor_size + Space::kOverrun);
  if (!is_idle) return;
  spaces_.survivors().trim(0);
  scavenger_.release_memory();
}

void Collector::for_each_object(FunctionRef<void(Object*)> visit) {
  for_each_object_in(spaces_.image.used_region(), visit);
  old_.for_each_object(visit);
  spaces_.for_each_young_object(visit);
}

void Collector::verify(std::string_view when, bool is_whole) { verify_heap(host_, spaces_, old_, is_whole, when); }

size_t Collector::committed() const {
  size_t total = 0;
  for (size_t index = 0; index < kPoolCount; ++index) total += pool(index).committed;
  return std::min(total, limits_.maximum);
}

PoolUsage Collector::pool(size_t index) const {
  const Names names = composition_.names();
  const size_t first_eden = limits_.first_eden;
  if (index == kEdenPool) {
    return {names.eden_pool, PoolKind::Eden, first_eden, spaces_.eden.used(), eden_capacity_, limits_.largest_eden};
  }
  const size_t survivors = spaces_.survivors().used();
  const size_t survivor_size = std::max(survivors, sizing_.survivor_size());
  if (index == kSurvivorPool) {
    return {names.survivor_pool, PoolKind::Survivor, limits_.survivor_for(first_eden),
            survivors,           survivor_size,      limits_.survivor_for(limits_.largest_eden)};
  }
  const size_t beside_young = saturating_difference(limits_.maximum, eden_capacity_ + survivor_size);
  const size_t committed = std::max(old_.used(), std::min(sizing_.old_limit(), beside_young));
  const size_t initial = saturating_difference(limits_.initial, limits_.young_for(first_eden));
  return {names.old_pool, PoolKind::Old, initial, old_.used(), committed, limits_.maximum};
}

}  // namespace dewar::gc
