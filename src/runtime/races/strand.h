// A thread as the race detector sees it: a vector clock, and a stack of calls.
//
// Each thread has a *lane* in the clocks, and its time there advances after a release. Lane and time are its *epoch*,
// with which it stamps its accesses. Epoch 0 comes before everything. The first thread has it until another could race
// with it, and as new cells are zero too, a program with one thread records nothing.
#pragma once

#include <array>
#include <string>

#include "base/random.h"
#include "runtime/races/contexts.h"
#include "runtime/races/ring.h"
#include "runtime/threads/details.h"

namespace dewar::races {

using Lane = uint32_t;
using Time = uint32_t;

// A word of shadow memory. For an access the detail is a path and whether it wrote; for a release, the position in a
// ring of the thread's clock. A word that stands for several threads has no real lane, and its detail is a position.
struct Stamp {
  static constexpr int kEpochShift = 26, kLaneShift = 52;
  static constexpr Time kTimeLimit = 1U << (kLaneShift - kEpochShift);
  static constexpr Lane kLaneLimit = 2048;

  uint64_t bits;

  [[nodiscard]] uint64_t epoch() const { return bits >> kEpochShift; }
  [[nodiscard]] Lane lane() const { return bits >> kLaneShift; }
  [[nodiscard]] Time time() const { return epoch() % kTimeLimit; }
  [[nodiscard]] uint32_t detail() const { return bits % (1U << kEpochShift); }
  [[nodiscard]] bool is_shared() const { return lane() >= kLaneLimit; }

  static uint64_t epoch_of(Lane lane, Time time) { return (uint64_t{lane} * kTimeLimit) + time; }
  static Stamp of(uint64_t epoch, uint32_t detail) { return {(epoch << kEpochShift) | detail}; }
};

// Compiled code reads the first five fields, and `clock`. Others touch a strand only inside a pause, but for waking it.
struct Strand {
  static constexpr Lane kNoLane = 0;  // There were none left: it passes clocks on, but records no access.
  static constexpr size_t kCoveringCount = 32;
  static constexpr int kCoveringShift = Stamp::kEpochShift + 1;

  uint64_t epoch = 0;
  uintptr_t top = 0;  // The context of the next method that is entered.
  // Holds only objects that it has allocated since its last release. Another thread can reach one of those only by way
  // of a race, and that is the one to report; so accesses to them are not watched.
  uintptr_t fresh_start = 0;
  size_t fresh_bytes = 0;
  // Shared stamps that include a read of the present epoch, each at its covering_place().
  std::array<uint64_t, kCoveringCount> covering{};

  Mutator* mutator = nullptr;
  Lane lane = kNoLane;
  bool has_covering = false;
  bool has_news = true;     // It has stamped something, or learned something, since its last release.
  bool has_learned = true;  // Its clock is no longer the one at `kept_position`.
  // Reasons not to watch its accesses: it checks its reads itself; or it runs bootstrap methods, whose results the VM
  // orders.
  bool is_optimistic = false;
  uint16_t linking_depth = 0;
  bool has_stamped = false;  // Since the innermost class initialiser began.
  uint64_t shared_count = 0;
  Stamp last_release{};
  uint32_t kept_position = 0;
  uint64_t kept_header = 0;
  Ring::Cursor clock_cursor, readers_cursor;
  size_t mapped_bytes = 0;
  PathCache paths;

  // What it has worked out before about shared stamps, by their hash.
  struct Recollection {
    uint64_t stamp, access, outcome;
  };
  std::array<Recollection, 128> recollections{};

  // By lane: the latest time that happens before this thread's present. The upper half stays zero, so that no shared
  // stamp seems known.
  alignas(8) Time clock[2 * Stamp::kLaneLimit];

  [[nodiscard]] bool knows(Stamp stamp) const { return clock[stamp.lane()] >= stamp.time(); }
  [[nodiscard]] bool is_fresh(const Object* object) const { return address_of(object) - fresh_start < fresh_bytes; }
  uint64_t& covering_place(Stamp stamp) { return covering[(stamp.bits >> kCoveringShift) % kCoveringCount]; }
  Recollection& recollection_of(Stamp stamp) { return recollections[(stamp.bits * kGoldenMultiplier) >> 57]; }
  // Its time is never 0, and it seldom equals another's.
  uint64_t new_shared_epoch() {
    return Stamp::epoch_of(Stamp::kLaneLimit + lane, (2 * ++shared_count + 1) % Stamp::kTimeLimit);
  }
};

// The thread has run Java code.
inline Strand& strand_of(Thread& thread) { return *thread.details->strand; }

inline constinit bool has_woken = false;
inline bool is_awake() { return load_relaxed(has_woken); }
void wake();
// Nobody needs the clocks any more.
void retire();

[[nodiscard]] bool reserve_memory();

// With a parent, it starts with all that the parent knows. Null if memory is short.
Strand* begin_strand(Thread& thread, Strand* parent);
// It runs no more Java code. Its lane is free for a thread that knows all it did.
void end_strand(Strand& strand);
// Ends it first, if need be. The thread is still on the list of threads.
void free_strand(Thread& thread);

// Ends the present epoch, and gives the stamp by which others can learn all that the strand knows.
Stamp release(Strand& strand);
// Adds to what the word stands for.
void release_into(Strand& strand, uint64_t& word);
void acquire(Strand& strand, Stamp stamp);
// Everything that any thread has released.
void acquire_everything(Strand& strand);
// Inside the pause. If references are pending, all that has been done so far counts as released.
void collection_finished();

Lane lane_count();
std::string name_of_thread_at(Stamp stamp);

}  // namespace dewar::races
