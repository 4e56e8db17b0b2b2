// A second, inner loop at the top of a simple counted loop, which does several turns at once with no poll and no test
// between them. The old body does the turns that are left over; and one after each strip, which is how polls come.
//
//   header: poll; if (enough turns remain) { do { several turns } while (enough remain in this strip); } old body
#pragma once

#include "compiler/passes/counted_loop.h"

namespace dewar::compiler {

class FastLane {
 public:
  // If the loop is warm, and one straight run of nodes with no safepoint but for its poll and its locks.
  static std::optional<FastLane> of(Editor& editor, const Loop& loop);

  // Builds the way in. After this the editor appends to the block just before the lane.
  void open(int64_t turns, std::span<const std::pair<Node*, Node*>> must_differ = {});
  // Starts the lane's body, in which `phis` begin with these values. One for each of the header's phis.
  void begin(std::span<Node* const> initial);
  // Ends it with their next values. After this the editor appends to the block just after the lane.
  void end(std::span<Node* const> next);
  // Goes on to the old body, with these values for the header's phis.
  void close(std::span<Node* const> reached);

  [[nodiscard]] float turns_per_entry() const;

  const CountedLoop counted;
  List<Node*> body;
  List<Node*> phis;

 private:
  FastLane(Editor& editor, const CountedLoop& loop) : counted(loop), editor_(editor) {}
  [[nodiscard]] Check is_before(Node* value, Node* stop) const;

  Editor& editor_;
  Block* old_body_ = nullptr;
  Block* bypass_ = nullptr;
  Node* strip_stop_ = nullptr;
  float frequency_ = 0;
};

}  // namespace dewar::compiler
