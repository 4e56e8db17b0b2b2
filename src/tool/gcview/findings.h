// What the figures say is wrong, in plain words, and what to try.
#pragma once

#include <string>
#include <vector>

#include "tool/gcview/summary.h"

namespace dewar::tool::gcview {

struct Finding {
  std::string_view id;  // For programs.
  std::string_view title;
  std::string explanation;
  std::string option;
  bool is_serious = false;
};

// The serious ones first.
std::vector<Finding> find_problems(const Summary& summary);

}  // namespace dewar::tool::gcview
