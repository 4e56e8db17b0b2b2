// Counting, in profiling code; and going by the counts, at full effort.
#include <algorithm>

#include "compiler/builder/builder.h"
#include "compiler/policy.h"

namespace dewar::compiler {
namespace {

constexpr float kGuessedTurns = 8;

}  // namespace

// Makes the scope the current one.
void Builder::start_scope(Scope& scope) {
  if (goes_by_samples_) scope.samples = samples_of(scope.method);
  if (scope.caller != nullptr) {
    scope.context = scope.caller->context.inside(scope.caller->step->instruction.pc(), scope.method);
  } else if (!scope.samples.empty()) {
    // A method that is hot by its loops would make everything in it seem hot.
    const float turns_per_call = heat_of_call(Effort::Profiling) / std::max<float>(heat_of_turn(Effort::Profiling), 1);
    const float entries = scope.samples[0].entries();
    block->frequency = entries / std::max(entries, scope.samples[0].busiest() / std::max(turns_per_call, 1.0F));
  }
  scope.frequency = block->frequency;
  scope_ = &scope;
  if (graph.effort == Effort::Profiling) count(add_tally(Tally::Subject::Entry, 0), offsetof(Tally, first));
  const uint32_t start = scope.flow.flow.blocks()[scope.flow.order()[0]].start;
  if (scope.caller == nullptr && start == 0) add_heat(heat_of_call(graph.effort), snapshot_at(0), false);
}

List<Samples> Builder::samples_of(const Method& callee) {
  List<Samples> found;
  for (const Samples& outer : scope_ != nullptr ? std::span(scope_->samples) : std::span<Samples>()) {
    found.push_back(outer.inside(scope_->step->instruction.pc(), callee));
  }
  found.push_back(own_samples_.try_emplace(&callee, callee).first->second);
  std::erase_if(found, [](const Samples& each) { return each.entries() == 0; });
  return found;
}

uint32_t Builder::add_tally(Tally::Subject subject, uint32_t pc, size_t rows) {
  const auto position = static_cast<uint32_t>(tallies_.size());
  tallies_.push_back({.key = scope_->context.key(subject, pc)});
  tallies_.resize(tallies_.size() + rows);
  return position;
}

void Builder::count(uint32_t tally, size_t field) {
  tally_addresses_.push_back(append(graph.new_node(Opcode::Count, Kind::None)));
  tally_addresses_.back()->value = static_cast<int64_t>((tally * sizeof(Tally)) + field);
}

void Builder::count_block(uint32_t pc) {
  if (graph.effort != Effort::Profiling || scope_->flow.flow.blocks().size() == 1) return;
  scope_->block_tally = add_tally(Tally::Subject::Block, pc);
  count(scope_->block_tally, offsetof(Tally, first));
}

void Builder::count_taken_branch() {
  if (graph.effort == Effort::Profiling && !is_dead()) count(scope_->block_tally, offsetof(Tally, second));
}

void Builder::count_class(Node* object) {
  if (graph.effort != Effort::Profiling || is_dead()) return;
  // Not a shared constant, as its value is yet to change.
  Node* address = tally_addresses_.emplace_back(graph.new_node(Opcode::Constant, Kind::Long));
  const uint32_t tally = add_tally(Tally::Subject::Classes, scope_->step->instruction.pc(), Tally::kClassRows);
  address->value = static_cast<int64_t>(tally * sizeof(Tally));
  call_leaf(Routine::CountClass, Kind::None, {address, object});
}

void Builder::add_heat(uint16_t amount, Snapshot* state, bool may_leave) {
  if (amount == 0) return;
  Node* node = append(graph.new_node(Opcode::Heat, Kind::None));
  node->method = &root_;
  node->value = amount;
  node->snapshot = state;
  node->trap = may_leave ? Trap::Improved : Trap::Invalidated;
}

void Builder::finish_profiling() {
  if (graph.effort == Effort::Profiling) {
    const auto start = static_cast<int64_t>(address_of(add_to_profile(root_, tallies_)));
    for (Node* address : tally_addresses_) address->value += start;
  }
  // Stored code was made for another run, and without this one's data.
  const bool is_final = graph.effort == Effort::Full && !program.is_for_next_run() &&
                        !(wants_deeper_profile_ && may_profile_again(root_));
  // A profile has nothing to tell of code that neither branches nor calls.
  const List<Node*>& nodes = graph.blocks[0]->nodes;
  const bool is_plain =
      graph.effort == Effort::Quick && graph.blocks.size() == 1 && nodes.back()->is(Opcode::Return) &&
      std::ranges::none_of(nodes, [](const Node* node) { return node->does(kSafepoint) && !node->is(Opcode::Heat); });
  if (!is_final && !is_plain) return;
  for (Block* each : graph.blocks) std::erase_if(each->nodes, [](const Node* node) { return node->is(Opcode::Heat); });
}

// Of a loop that the current block enters.
float Builder::header_frequency(uint32_t pc) const {
  const float executions = samples() != nullptr ? samples()->block(pc).executions : 0;
  if (executions == 0) return std::min(block->frequency * kGuessedTurns, 1e9F);
  return std::clamp(scope_->frequency * executions / samples()->entries(), block->frequency, 1e9F);
}

bool Builder::leaves_loop(uint32_t target) const {
  const MethodFlow& flow = scope_->flow;
  return flow.region(flow.flow.block_at(target)).loop_depth < flow.region(scope_->block).loop_depth;
}

float Builder::probability_of_jump(const Instruction& branch) const {
  if (samples() != nullptr) {
    const auto [executions, taken] = samples()->block(scope_->flow.flow.blocks()[scope_->block].start);
    if (executions >= conclusive_chances()) return std::min(taken / executions, 1.0F);
    if (executions > 0) return (std::min(taken, executions) + 0.5F) / (executions + 1);
  }
  const auto is_pruned = [&](uint32_t pc) { return scope_->flow.region(scope_->flow.flow.block_at(pc)).is_pruned; };
  constexpr float kSeldom = 0.001F;
  if (is_pruned(branch.target()) != is_pruned(branch.next_pc()))
    return is_pruned(branch.target()) ? kSeldom : 1 - kSeldom;
  if (leaves_loop(branch.target())) return 1 / kGuessedTurns;
  return leaves_loop(branch.next_pc()) ? 1 - (1 / kGuessedTurns) : 0.5F;
}

// On the way from the end of the current block to `target`.
void Builder::prune_if_unseen(float probability, uint32_t target) {
  if (probability > 0 || !prunes_ || scope_->flow.is_irreducible || is_dead() ||
      program.has_trapped(scope_->method, target, Trap::Unreached))
    return;
  if (samples()->block(scope_->flow.flow.blocks()[scope_->block].start).executions < conclusive_chances()) return;
  deoptimize(Trap::Unreached, snapshot_at(target));
}

}  // namespace dewar::compiler
