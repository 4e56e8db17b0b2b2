// Which collector the options ask for, on how many threads, and what tools call its parts.
#pragma once

#include <expected>
#include <string>
#include <string_view>

#include "base/sizes.h"

namespace dewar::gc {

enum class Family : uint8_t { Serial, ParNew, Parallel, ConcurrentMarkSweep, GarbageFirst };

// HotSpot's.
struct Names {
  std::string_view title;
  std::string_view young_collector, old_collector;  // These five are for the management beans.
  std::string_view eden_pool, survivor_pool, old_pool;
  std::string_view young_in_log, old_in_log;
  std::string_view young_in_summary, old_in_summary;
};

struct Composition {
  Family family = Family::Serial;
  bool is_named = false;  // By the user, who then expects its classic policy.
  bool has_spare_processor = false;
  bool has_fixed_workers = false;  // Else a pause takes as many as it has work for.
  size_t young_workers = 1;
  size_t full_workers = 1;
  size_t concurrent_workers = 0;

  [[nodiscard]] bool is_concurrent() const { return concurrent_workers != 0; }
  // Whether copies may take more address space than what they were copied from.
  [[nodiscard]] bool may_overflow() const { return family != Family::Serial; }
  [[nodiscard]] Names names() const;
};

// From `options`, to which the choices are written back. The error is the text to print.
std::expected<Composition, std::string> choose_composition();

}  // namespace dewar::gc
