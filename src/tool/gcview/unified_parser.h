// Reads the form of -Xlog:gc, from JDK 9 on, under any choice of decorators. A pause's details come first, each on a
// line with the collection's number, and the line that gives its duration ends it.
#pragma once

#include <string_view>

#include "tool/gcview/summary.h"

namespace dewar::tool::gcview {

class UnifiedParser {
 public:
  explicit UnifiedParser(Summary& summary) : summary_(summary) {}

  // False if the line is not understood.
  bool parse(std::string_view line);
  void finish();

 private:
  bool parse_general(std::string_view message);
  bool parse_numbered(std::string_view message, double number);
  bool parse_sizes(std::string_view message);
  bool parse_timed(std::string_view message, bool is_pause);
  void apply_details(Event& event);

  // Of the collection `number`. Regions are counted, since their size may not be known yet.
  struct Details {
    double number = -1;
    std::optional<Change> young, old, survivors, humongous;
    bool counts_regions = false;
    std::bitset<kTroubles> troubles;
  };

  Summary& summary_;
  std::string_view tags_;       // Of this line; empty if the log has none.
  std::optional<double> time_;  // Of this line.
  Details details_;
  bool is_in_pause_ = false;
  struct {
    double number = -1, seconds = 0;
  } last_full_;
  double region_size_ = 0;
  bool is_region_size_stated_ = false;
};

}  // namespace dewar::tool::gcview
