// Reads the form of JDK 8. A pause is a nest of brackets that may run over several lines, and other threads write
// their own brackets into the middle of it. So the text is read piece by piece, under a stack of open brackets.
#pragma once

#include <string_view>
#include <vector>

#include "tool/gcview/summary.h"

namespace dewar::tool::gcview {

class ClassicParser {
 public:
  explicit ClassicParser(Summary& summary) : summary_(summary) {}

  // False if the line is not understood.
  bool parse(std::string_view line);
  void finish();

 private:
  enum class Bracket : uint8_t { Pause, InnerPause, Young, Old, Detail };

  bool parse_banner(std::string_view line);
  bool parse_region_sizes(std::string_view line);
  bool take_piece(std::string_view& text);
  bool take_stamp(std::string_view& text);
  bool take_opening(std::string_view& text);
  bool take_phase(std::string_view& text);
  void take_pause_title(std::string_view& text);
  bool take_figure(std::string_view& text);
  void note(std::string_view words);
  void close();
  void name_collector(std::string_view name);
  void hand_over();

  Summary& summary_;
  std::vector<Bracket> open_;
  Stamp stamp_;
  // It is kept after its last bracket closes, because G1's sizes follow.
  std::optional<Event> pause_;
  bool has_duration_ = false;
  bool opened_on_this_line_ = false;
  bool continues_rotated_file_ = false;
};

}  // namespace dewar::tool::gcview
