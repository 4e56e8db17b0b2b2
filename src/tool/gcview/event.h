// What the parsers of both log forms make of a collection. Sizes are in bytes and times in seconds.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>

namespace dewar::tool::gcview {

struct Change {
  double before = 0, after = 0, capacity = 0;
};

// What a pause collects. Marking pauses and concurrent phases are `Other`.
enum class Scope : uint8_t { Young, Mixed, Full, Other, Count };

enum Trouble : uint8_t {
  kSurvivorOverflow,
  kPromotionFailure,
  kConcurrentModeFailure,
  kToSpaceExhausted,
  kFullHeap,  // A full collection left next to no room.
  kTroubles
};

struct Event {
  bool is_pause = true;  // Or else a concurrent phase.
  std::string kind;      // "Young", "Remark", or a phase's name.
  std::string cause;
  size_t run = 0;
  std::optional<double> start;  // On the Clock.
  double seconds = 0;
  std::optional<Change> heap, young, old;
  std::optional<Change> survivors;
  std::optional<Change> humongous;  // A part of `old`.
  std::bitset<kTroubles> troubles;

  [[nodiscard]] Scope scope() const {
    using namespace std::string_view_literals;
    if (kind == "Young"sv) return Scope::Young;
    if (kind == "Mixed"sv) return Scope::Mixed;
    return kind == "Full"sv ? Scope::Full : Scope::Other;
  }
};

}  // namespace dewar::tool::gcview
