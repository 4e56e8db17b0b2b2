// Gives each short, long-running loop a fast lane of several copies of its body.
#include <algorithm>

#include "compiler/passes/fast_lane.h"
#include "compiler/passes/loops.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

constexpr size_t kMostNodesInLane = 56;
constexpr int64_t kMostCopies = 4;
constexpr float kLeastRounds = 4;

void unroll(Editor& editor, FastLane& lane, int64_t copies) {
  const CountedLoop& counted = lane.counted;
  const List<Node*> old_phis = counted.loop.header->phis;
  List<std::optional<int64_t>> slopes;
  for (const Node* node : lane.body) {
    const bool has_index =
        node->accesses_memory() && node->index() != nullptr && !node->has(kUnaliased) && !node->has(kOrdered);
    slopes.push_back(has_index && node->op <= Opcode::Store ? counted.slope_of(node->index()) : std::nullopt);
  }
  lane.open(copies);
  lane.begin(old_phis);
  Node* counter = lane.phis[std::ranges::find(old_phis, counted.counter) - old_phis.begin()];
  Map<Node*, Node*> values;
  const auto value_for = [&](Node* value) {
    const auto found = values.find(value);
    return found != values.end() ? found->second : value;
  };
  List<Node*> next = lane.phis;
  List<Node*> first_indexes(lane.body.size());
  for (int64_t copy = 0; copy < copies; ++copy) {
    for (size_t index = 0; index < next.size(); ++index) values[old_phis[index]] = next[index];
    for (size_t position = 0; position < lane.body.size(); ++position) {
      Node* original = lane.body[position];
      Node* node = editor.graph.clone(*original);
      substitute_uses(*node, value_for);
      // Both indexes are within bounds, so their difference has not wrapped, and can go into the offset.
      if (const std::optional<int64_t> slope = slopes[position]) {
        if (copy == 0) first_indexes[position] = node->inputs.back();
        node->inputs.back() = first_indexes[position];
        node->value += copy * counted.step * *slope * (int64_t{1} << node->scale);
      }
      values[original] = editor.append(node);
    }
    std::ranges::transform(old_phis, next.begin(), [&](const Node* phi) {
      return phi == counted.counter ? editor.binary_with(Opcode::Add, counter, (copy + 1) * counted.step)
                                    : value_for(phi->inputs[1]);
    });
  }
  lane.end(next);
  lane.close(next);
}

}  // namespace

void unroll_loops(const Compilation& compilation) {
  Graph& graph = compilation.graph;
  Editor editor(graph, compilation.program);
  const size_t block_count = graph.blocks.size();
  for (const Loop* loop : graph.loops) {
    std::optional<FastLane> lane = FastLane::of(editor, *loop);
    if (!lane) continue;
    int64_t copies = kMostCopies;
    while (copies > 1 && (lane->body.size() * copies > kMostNodesInLane ||
                          lane->turns_per_entry() < kLeastRounds * static_cast<float>(copies))) {
      copies /= 2;
    }
    if (copies > 1) unroll(editor, *lane, copies);
  }
  if (graph.blocks.size() != block_count) graph.analyze_control_flow();
}

}  // namespace dewar::compiler
