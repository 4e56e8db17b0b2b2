// The blocks and bounds that unrolling and vectorising share.
#include "compiler/passes/fast_lane.h"

#include <algorithm>

#include "compiler/passes/loops.h"

namespace dewar::compiler {
namespace {

// Bounds the time from one poll to the next.
constexpr int64_t kRoundsInStrip = 2048;

// The nodes that run once a strip: the poll, and the slow count of code that may be refined.
size_t preamble_of(const Block& header) { return header.nodes[1]->is(Opcode::Heat) ? 2 : 1; }

}  // namespace

std::optional<FastLane> FastLane::of(Editor& editor, const Loop& loop) {
  if (loop.header->is_cold || loop.last->id != loop.header->id + 1 || !loop.header->nodes[0]->is(Opcode::Poll)) {
    return std::nullopt;
  }
  const std::optional<CountedLoop> counted = CountedLoop::of(loop);
  if (!counted || counted->test != loop.header || loop.defines(counted->limit)) return std::nullopt;
  FastLane lane(editor, *counted);
  for (const Block* block : {loop.header, loop.last}) {
    for (Node* node : std::span(block->nodes).subspan(block == loop.header ? preamble_of(*block) : 0)) {
      if (node->does(kSafepoint | kCalls) && !node->is(Opcode::MonitorEnter)) return std::nullopt;
      if (!node->does(kEnds)) lane.body.push_back(node);
    }
  }
  return lane;
}

float FastLane::turns_per_entry() const { return counted.loop.header->frequency / counted.loop.preheader()->frequency; }

Check FastLane::is_before(Node* value, Node* stop) const {
  return {counted.step > 0 ? Predicate::Less : Predicate::Greater, value, stop};
}

void FastLane::open(int64_t turns, std::span<const std::pair<Node*, Node*>> must_differ) {
  Graph& graph = editor_.graph;
  Block* header = counted.loop.header;
  const float entries = counted.loop.preheader()->frequency;
  const auto earlier = [&](Node* first, Node* second) {
    return editor_.select(is_before(first, second), first, second);
  };
  const auto narrow = [&](Node* value) { return editor_.unary(Opcode::Convert, Kind::Int, value); };
  // A round may start wherever the counter is before this.
  Node* stop = nullptr;
  {
    const BeforeTerminator before_loop(editor_, counted.loop.preheader());
    Node* never = graph.constant(Kind::Long, counted.step > 0 ? INT32_MIN : INT32_MAX);
    stop = editor_.binary_with(Opcode::Subtract, counted.last_to_stay(editor_),
                               ((turns - 1) * counted.step) - counted.direction());
    stop = editor_.select(is_before(stop, never), never, stop);
    for (const auto& [first, second] : must_differ)
      stop = editor_.select({Predicate::Equal, first, second}, never, stop);
    stop = narrow(stop);
  }
  frequency_ = header->frequency / static_cast<float>(turns);
  old_body_ = graph.split(header, preamble_of(*header));
  old_body_->frequency = header->frequency = counted.stay->frequency =
      std::min(header->frequency, entries * static_cast<float>(turns + 1) / 2);
  editor_.block = header;
  editor_.append(editor_.new_test(Opcode::Branch, Kind::None, is_before(counted.counter, stop)));
  header->add_successor(editor_.block = graph.new_block(entries));
  header->add_successor(bypass_ = graph.new_block(header->frequency));
  const auto widen = [&](Node* value) { return editor_.unary(Opcode::Convert, Kind::Long, value); };
  Node* strip_end = editor_.binary_with(Opcode::Add, widen(counted.counter), kRoundsInStrip * turns * counted.step);
  strip_stop_ = narrow(earlier(strip_end, widen(stop)));
}

void FastLane::begin(std::span<Node* const> initial) {
  Graph& graph = editor_.graph;
  Block* lane = graph.new_block(frequency_);
  graph.end_with_jump(editor_.block, lane);
  editor_.block = lane;
  for (Node* value : initial) {
    phis.push_back(graph.new_phi(lane, value->kind, std::array{value, value}));
    phis.back()->lanes = value->lanes;
  }
}

void FastLane::end(std::span<Node* const> next) {
  Graph& graph = editor_.graph;
  Block* lane = editor_.block;
  for (size_t index = 0; index < phis.size(); ++index) {
    phis[index]->inputs[1] = next[index];
    if (counted.loop.header->phis[index] != counted.counter) continue;
    editor_.append(editor_.new_test(Opcode::Branch, Kind::None, is_before(next[index], strip_stop_)));
  }
  lane->add_successor(graph.new_block(frequency_));
  graph.end_with_jump(lane->successors[0], lane);
  lane->add_successor(editor_.block = graph.new_block(lane->predecessors[0]->frequency));
}

void FastLane::close(std::span<Node* const> reached) {
  Graph& graph = editor_.graph;
  graph.end_with_jump(bypass_, old_body_);
  graph.end_with_jump(editor_.block, old_body_);
  // The header's phis move down to the old body, so that all their users see what the lane has reached. The header gets
  // new ones, for the poll and the lane.
  Block* header = counted.loop.header;
  old_body_->phis = std::exchange(header->phis, {});
  for (Node* phi : old_body_->phis) {
    phi->block = old_body_;
    graph.new_phi(header, phi->kind, phi->inputs)->type = phi->type;
  }
  const auto above = [&](Node* value) {
    const auto moved = std::ranges::find(old_body_->phis, value);
    return moved != old_body_->phis.end() ? header->phis[moved - old_body_->phis.begin()] : value;
  };
  for (size_t index = 0; Node * phi : old_body_->phis) {
    phi->inputs = copy_of(std::array{above(phi), above(reached[index++])});
  }
  const auto lift = [&](const Block* block) {
    for (const List<Node*>* list : {&block->phis, &block->nodes}) {
      for (Node* node : *list) {
        if (block != header || !node->is(Opcode::Phi)) substitute_uses(*node, above);
      }
    }
  };
  lift(header);
  for (const Block* block : std::span(graph.blocks).subspan(old_body_->id + 1)) lift(block);
}

}  // namespace dewar::compiler
