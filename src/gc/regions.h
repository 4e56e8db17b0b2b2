// An old space of equal regions, any few of which can be emptied by copying. A region's remembered set lists the cards
// that may refer into it; one is kept only while the region is a candidate, or holds a humongous array of primitives.
#pragma once

#include <optional>

#include "gc/old_space.h"

namespace dewar::gc {

class RegionSpace final : public SweptSpace {
 public:
  // What a young collection does on meeting a reference into a region.
  enum class Interest : uint8_t { None, Remember, Evacuate };

  // A card that refers into a region.
  struct Mention {
    uint32_t region;
    uint32_t card;
  };

  RegionSpace(CardedSpace& space, size_t region_size);

  // Such an object has regions to itself.
  static constexpr bool is_humongous(size_t bytes, size_t region_size) { return bytes >= region_size / 2; }

  [[nodiscard]] size_t used() const override;
  [[nodiscard]] size_t footprint() const override { return load_relaxed(regions_in_use_) * region_size(); }
  [[nodiscard]] size_t humongous_bytes() const { return load_relaxed(humongous_regions_) * region_size(); }
  [[nodiscard]] size_t growth_for(size_t bytes) override;
  Block take_object(size_t bytes) override;
  Region take(size_t least, size_t wanted) override;
  void finish(Region taken, uintptr_t top) override;
  void end_promotion() override;
  [[nodiscard]] size_t region_size() const override { return size_t{1} << shift_; }
  void compacted(std::span<const Chunk> chunks) override;
  void trim(size_t bytes) override;
  void for_each_object(FunctionRef<void(Object*)> visit) const override;

  // Inside a pause, as a snapshot is taken.
  void begin_marking();
  // The sweep frees the regions that are all garbage, picks the candidates and builds their remembered sets.
  void begin_sweep() override;
  bool sweep(const MarkBitmap& marks) override;

  // The rest are for young collections.
  [[nodiscard]] bool has_candidates() const { return stage_ == Stage::Done && !candidates_.empty(); }
  [[nodiscard]] size_t garbage_in_candidates() const;
  // The emptiest.
  [[nodiscard]] size_t live_in_next_candidate() const { return states_[candidates_.back()].live_bytes; }
  // The footprint, with the condemned regions and all copies, from which old objects are copied no more.
  void set_evacuation_limit(size_t bytes) { evacuation_limit_ = bytes; }
  // Returns the cards that this adds to the scan; nothing if the address space might not hold its copies, beside
  // `young_bytes`.
  [[nodiscard]] std::optional<size_t> condemn_next_candidate(size_t young_bytes);
  void drop_candidates();
  // Picks the humongous arrays that die unless the collection meets a reference to them.
  void suspect_humongous_arrays();
  // Roots that hold old objects matter to this collection.
  [[nodiscard]] bool needs_all_roots() const { return !condemned_.empty() || !suspects_.empty(); }
  [[nodiscard]] bool has_any_interest() const { return load_relaxed(regions_of_interest_) != 0; }

  // `target` is in this space.
  [[nodiscard]] Interest interest_in(uintptr_t target) const { return interests_[index_of(target)]; }
  // Thread-safe, into a list of the worker's own. `slot` is null for a root.
  void note(const HeapReference* slot, uintptr_t target, std::vector<Mention>& mentions) {
    const auto region = static_cast<uint32_t>(index_of(target));
    if (!load_relaxed(states_[region].is_referenced)) store_relaxed(states_[region].is_referenced, true);
    // Roots, young objects and the image's dirty cards are visited by every collection that could need them.
    if (!space_.reserved().contains(address_of(slot)) || index_of(address_of(slot)) == region) return;
    mentions.push_back({region, static_cast<uint32_t>(address_of(slot) / kCardSize)});
  }
  // These two are thread-safe. A condemned region in which an object is left outlives the collection.
  [[nodiscard]] bool is_exhausted() const { return footprint() >= evacuation_limit_; }
  void retain(uintptr_t object) { store_relaxed(states_[index_of(object)].is_retained, true); }
  void remember(std::span<const Mention> mentions);

 private:
  enum class Kind : uint8_t { Free, Ordinary, HumongousStart, HumongousRest };
  enum class Stage : uint8_t { Counting, Remembering, Done };

  struct State {
    Kind kind = Kind::Free;
    bool is_resident = false;    // It may hold something other than zeroes.
    bool is_fresh = false;       // Taken since the last collection, so its object may lack a header.
    bool is_remembered = false;  // Of a humongous array: `cards` is complete.
    bool may_be_grey = false;    // The marker may be about to read its object.
    bool is_referenced = false;
    bool is_retained = false;
    uint32_t used = 0;
    uint32_t live_bytes = 0;
    std::vector<uint32_t> cards;
  };

  [[nodiscard]] size_t index_of(uintptr_t address) const { return (address - start_) >> shift_; }
  [[nodiscard]] Region range_of(size_t index) const { return {start_ + (index << shift_), region_size()}; }
  [[nodiscard]] size_t regions_for(size_t bytes) const { return align_up(bytes, region_size()) >> shift_; }
  [[nodiscard]] Object* first_object_of(size_t index) const { return pointer_to<Object>(range_of(index).start); }
  [[nodiscard]] bool holds_primitives(size_t index) const;

  [[nodiscard]] size_t find_free(size_t count) const;
  void occupy(size_t index, Kind kind, size_t used);
  void occupy_humongous(size_t first, size_t bytes);
  void seal(size_t index);
  void free_region(size_t index);
  void free_humongous(size_t first);
  void restore_retained(size_t index);
  void set_interest(size_t index, Interest interest);
  size_t dirty_remembered_cards(size_t index);

  void count_live(size_t index, const MarkBitmap& marks);
  void choose_candidates();
  void remember_from_next_piece(const MarkBitmap& marks);

  static constexpr size_t kNone = SIZE_MAX;

  uintptr_t start_;
  int shift_;
  std::vector<State> states_;
  std::vector<Interest> interests_;
  size_t extent_ = 0;  // No region from this one on has ever been used.
  size_t lowest_free_ = 0;
  size_t regions_in_use_ = 0;
  size_t humongous_regions_ = 0;
  size_t regions_of_interest_ = 0;
  size_t open_ = kNone;  // The region that promotion is filling.

  Stage stage_ = Stage::Done;
  Region unswept_{};
  std::vector<size_t> candidates_;  // The emptiest last.
  std::vector<size_t> condemned_;
  std::vector<size_t> suspects_;
  size_t evacuation_limit_ = 0;
};

}  // namespace dewar::gc
