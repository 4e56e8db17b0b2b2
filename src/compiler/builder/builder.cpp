// The walk over blocks: entries, merges, loops and snapshots.
#include "compiler/builder/builder.h"

#include <algorithm>

#include "base/options.h"
#include "compiler/history.h"
#include "compiler/policy.h"
#include "compiler/stored/stored_profile.h"
#include "model/slot.h"
#include "runtime/classes/versions.h"

namespace dewar::compiler {
namespace {

constexpr size_t kMostBytes = 48 * kMiB;
constexpr float kLeastFrequency = 1e-7F;
// After this many recompilations, code that has never run is compiled too.
constexpr uint32_t kMostPrunedCompilations = 10;
// Older facts about a value are mostly from paths that are finished with.
constexpr int kMostFactsConsulted = 8;

}  // namespace

Builder::Builder(Graph& built, Program& running, Method& method)
    : Editor(built, running),
      root_(method),
      prunes_(count_of(method, Count::Recompilations) < kMostPrunedCompilations),
      goes_by_samples_(built.effort != Effort::Quick && has_trait(method, kHasProfile)) {
  nowhere_.set_dominator(nullptr);
}

std::string_view Builder::build(uint32_t entry_pc) {
  block = graph.new_block();
  block->set_dominator(nullptr);
  MethodFlow& flow = flow_of(root_, entry_pc == kMethodEntry ? 0 : entry_pc);
  // A cycle's second entry is seen too late for the dominators that are worked out on the way.
  trusts_dominators_ = !flow.is_irreducible;
  const std::span<Node*> registers = make_array<Node*>(root_.code->register_count);
  if (entry_pc == kMethodEntry) {
    take_arguments(registers);
  } else {
    take_replaced_frame(flow, entry_pc, registers);
  }
  walk(root_, flow, registers);
  if (failure_.empty()) finish_profiling();
  return failure_;
}

void Builder::fail(std::string_view reason) {
  failure_ = reason;
  block = &nowhere_;
}

MethodFlow& Builder::flow_of(Method& method, uint32_t entry_pc) {
  if (const auto found = flow_by_method_.find(&method); found != flow_by_method_.end()) return *found->second;
  recall_history(method);
  flows_.push_back(std::make_unique<MethodFlow>(program, method, entry_pc, prunes_));
  if (flows_.back()->is_irreducible) flows_.back() = std::make_unique<MethodFlow>(program, method, entry_pc, false);
  MethodFlow& flow = *flows_.back();
  if (entry_pc == 0) flow_by_method_[&method] = &flow;
  return flow;
}

void Builder::take_arguments(std::span<Node*> registers) {
  List<Kind> kinds;
  const auto take = [&](Kind kind, Type type) {
    Node* parameter = registers[kinds.size()] = append(graph.new_node(Opcode::Parameter, bits_kind(kind)));
    parameter->value = static_cast<int64_t>(kinds.size());
    parameter->type = type;
    kinds.push_back(kind);
  };
  if (!root_.is(kStatic)) take(Kind::Reference, both(Type::of(original_of(root_.holder)), {.is_non_null = true}));
  for (const std::string_view parameter : Parameters(root_.descriptor())) {
    take(kind_of(basic_type_of(parameter[0])), program.declared_type(root_.holder, parameter));
  }
  for (size_t index = 0; index < kinds.size(); ++index) registers[index] = from_bits(registers[index], kinds[index]);
}

// The only argument is the address of the interpreter's registers.
void Builder::take_replaced_frame(MethodFlow& flow, uint32_t pc, std::span<Node*> registers) {
  Node* frame = append(graph.new_node(Opcode::Parameter, Kind::Long));
  const std::vector<Kind> kinds = flow.flow.kinds_at(pc);
  for (const Register live : flow.region(flow.order()[0]).live_in) {
    if (kinds[live] == Kind::None) continue;
    const BasicType type =
        kinds[live] == Kind::Reference ? BasicType::Long : basic_type_of(static_cast<char>(kinds[live]));
    registers[live] = append(new_access(Opcode::Load, type, {frame}, static_cast<int64_t>(live * sizeof(Slot))));
    registers[live]->kind = kinds[live];
    registers[live]->flags = kUnaliased;
  }
}

Node* Builder::walk(Method& method, MethodFlow& flow, std::span<Node*> registers) {
  program.enter(method);
  Scope scope{scope_, method, flow, registers, make_array<Scope::Target>(flow.flow.blocks().size())};
  start_scope(scope);
  go_to(scope, flow.flow.blocks()[flow.order()[0]].start);
  for (const uint32_t number : flow.order()) {
    scope.targets[number].is_passed = true;
    if (!scope.targets[number].edges.empty() && failure_.empty()) walk_block(number);
  }
  close_loops();
  scope_ = scope.caller;
  return join(scope.returns);
}

void Builder::walk_block(uint32_t number) {
  program.poll();
  start_block(number);
  Scope& scope = *scope_;
  const MethodFlow::Region& region = scope.flow.region(number);
  const FlowBlock& extent = scope.flow.flow.blocks()[number];
  if (region.is_pruned) return deoptimize(Trap::Unreached, snapshot_at(extent.start));
  if (region.is_header && !region.is_handler) {
    Snapshot* state = append(graph.new_node(Opcode::Poll, Kind::None))->snapshot = snapshot_at(extent.start);
    add_heat(heat_of_turn(graph.effort), state, true);
  }
  count_block(extent.start);
  if (has_allocated_ && graph.effort == Effort::Full && block->nodes.empty() && block->predecessors.size() == 1 &&
      !region.is_handler) {
    append(graph.new_node(Opcode::Checkpoint, Kind::None))->snapshot = snapshot_at(extent.start);
  }
  for (const Step& step : scope.flow.steps(number)) {
    if (Arena::current().held_bytes() > kMostBytes) return fail("it needs too much memory");
    scope.step = &step;
    scope.before = scope.across = nullptr;
    if (options.StressDeopt && step.instruction.is(kThrows) && (step.instruction.pc() + graph.node_count()) % 4 == 0) {
      guard({Predicate::Calm, graph.integer(0), graph.integer(0)}, Trap::Stress);
    }
    Node* result = build_instruction(step.instruction);
    if (is_dead()) return;
    if (step.instruction.result_kind() != Kind::None) scope.registers[step.instruction.result()] = result;
  }
  go_to(scope, extent.end);
}

void Builder::start_block(uint32_t number) {
  Scope& scope = *scope_;
  Scope::Target& target = scope.targets[number];
  const MethodFlow::Region& region = scope.flow.region(number);
  const std::span<Node*> values = merge(target.edges);
  target.edges.clear();
  if (region.is_header) {
    Block* entry = block;
    const float frequency = header_frequency(scope.flow.flow.blocks()[number].start);
    block = target.header = graph.new_block();
    block->frequency = frequency;
    block->set_dominator(entry);
    graph.end_with_jump(entry, block);
    for (size_t position = 0; position < values.size(); ++position) {
      const bool may_change =
          position == region.live_in.size() || region.assigned[region.live_in[position]] || scope.flow.is_irreducible;
      Node*& value = values[position];
      if (value != nullptr && may_change) value = graph.new_phi(block, value->kind, {&value, 1});
    }
    target.header_values = values;
  }
  scope.block = number;
  for (size_t position = 0; position < region.live_in.size(); ++position) {
    scope.registers[region.live_in[position]] = values[position];
  }
  if (region.is_handler) scope.exception = values.back();
}

void Builder::close_loops() {
  for (const Scope::Target& target : scope_->targets) {
    if (target.header == nullptr) continue;
    for (const Edge& edge : target.edges) graph.end_with_jump(edge.from, target.header);
    for (size_t position = 0; position < target.header_values.size(); ++position) {
      Node* phi = target.header_values[position];
      if (phi == nullptr || phi->block != target.header) continue;
      phi->inputs = make_array(1 + target.edges.size(), phi->inputs[0]);
      for (size_t index = 0; index < target.edges.size(); ++index) {
        Node* value = target.edges[index].values[position];
        phi->inputs[1 + index] = value != nullptr && value->kind == phi->kind ? value : graph.constant(phi->kind, 0);
      }
    }
  }
}

std::span<Node*> Builder::merge(std::span<const Edge> edges) {
  const std::span<Node*> merged = edges[0].values;
  block = edges[0].from;
  if (edges.size() == 1) return merged;
  Block* meeting = graph.new_block();
  Block* dominator = block;
  meeting->frequency = 0;
  for (const Edge& edge : edges) {
    meeting->frequency += edge.from->frequency;
    dominator = common_dominator(dominator, edge.from);
    graph.end_with_jump(edge.from, meeting);
  }
  meeting->set_dominator(dominator);
  meeting->is_cold = std::ranges::all_of(edges, [](const Edge& edge) { return edge.from->is_cold; });
  List<Node*> inputs(edges.size());
  for (size_t position = 0; position < merged.size(); ++position) {
    std::ranges::transform(edges, inputs.begin(), [&](const Edge& edge) { return edge.values[position]; });
    if (std::ranges::count(inputs, inputs[0]) == std::ssize(inputs)) continue;
    if (std::ranges::any_of(inputs,
                            [&](const Node* input) { return input == nullptr || input->kind != inputs[0]->kind; })) {
      merged[position] = nullptr;
      continue;
    }
    Node* phi = merged[position] = graph.new_phi(meeting, inputs[0]->kind, inputs);
    if (phi->kind != Kind::Reference) continue;
    std::optional<Type> type;
    for (size_t index = 0; index < edges.size(); ++index) {
      block = edges[index].from;
      if (!inputs[index]->is_null()) type = either(type.value_or(type_of(inputs[index])), type_of(inputs[index]));
    }
    phi->type = type.value_or(Type{});
    phi->type.is_non_null &= std::ranges::none_of(inputs, &Node::is_null);
  }
  block = meeting;
  return merged;
}

void Builder::leave(List<Edge>& edges, Node* value) {
  if (!is_dead()) edges.push_back({block, make_array(1, value)});
  block = &nowhere_;
}

Node* Builder::join(std::span<const Edge> edges) {
  block = &nowhere_;
  return edges.empty() || !failure_.empty() ? graph.null() : merge(edges)[0];
}

void Builder::go_to(Scope& scope, uint32_t pc, Node* exception) {
  if (is_dead()) return;
  const uint32_t number = scope.flow.flow.block_at(pc);
  Scope::Target& target = scope.targets[number];
  const MethodFlow::Region& region = scope.flow.region(number);
  if (!region.is_reached || region.is_handler != (exception != nullptr)) return fail("its control flow is unusual");
  // A handler has no poll, so a cycle through one goes by way of the interpreter.
  if (target.is_passed && region.is_handler) return deoptimize(Trap::Exception, across(scope), exception);
  if (target.is_passed && target.header == nullptr) {
    // The other entry of this cycle was never reached.
    if (program.has_trapped(scope.method, pc, Trap::Unreached)) return fail("its control flow is unusual");
    return deoptimize(Trap::Unreached, snapshot(scope, pc, region.live_in));
  }
  const std::span<Node*> values = make_array(region.live_in.size() + (region.is_handler ? 1 : 0), exception);
  std::ranges::transform(region.live_in, values.begin(), [&](Register live) { return scope.registers[live]; });
  target.edges.push_back({block, values});
  block = &nowhere_;
}

Block* Builder::new_successor(float probability) {
  if (is_dead()) return block;
  Block* successor = graph.new_block();
  successor->set_dominator(block);
  successor->is_cold = block->is_cold;
  successor->frequency = std::max(block->frequency * probability, kLeastFrequency);
  block->add_successor(successor);
  return successor;
}

void Builder::end(Node* terminator) {
  append(terminator);
  block = &nowhere_;
}

Builder::Fork Builder::fork(Check check, float probability) {
  if (is_dead()) return {block, block};
  // A cycle's header must be reached before its other entries, so every way into one is built.
  const bool keeps_both = scope_->flow.is_irreducible && scope_->step->instruction.is(kBranches);
  if (const auto outcome = keeps_both ? std::nullopt : decide(check, type_of(check.left), type_of(check.right))) {
    return *outcome ? Fork{block, &nowhere_} : Fork{&nowhere_, block};
  }
  append(new_test(Opcode::Branch, Kind::None, check));
  const Fork ways{new_successor(probability), new_successor(1 - probability)};
  block = ways.yes;
  learn(check);
  block = ways.no;
  learn(!check);
  return ways;
}

// The check holds from here on.
void Builder::learn(const Check& check) {
  Type type;
  if (check.predicate == Predicate::NotEqual && check.right->is_null()) {
    type.is_non_null = true;
  } else if (check.predicate == Predicate::Instance || check.predicate == Predicate::Castable) {
    type = {check.right->klass, (check.flags & kExactClass) != 0, check.predicate == Predicate::Instance};
  } else {
    return;
  }
  if (facts_.size() <= check.left->id) facts_.resize(2 * size_t{graph.node_count()});
  facts_[check.left->id] = make<Fact>(block, both(type_of(check.left), type), facts_[check.left->id]);
}

Type Builder::type_of(const Node* value) const {
  const Fact* fact = value->id < facts_.size() ? facts_[value->id] : nullptr;
  for (int consulted = 0; fact != nullptr && consulted < kMostFactsConsulted; fact = fact->earlier, ++consulted) {
    if (fact->block == block || (trusts_dominators_ && fact->block->dominates(block))) return fact->type;
  }
  return value->type;
}

Snapshot* Builder::snapshot(Scope& scope, uint32_t pc, std::span<const Register> live) {
  Snapshot* caller = scope.caller != nullptr ? across(*scope.caller) : nullptr;
  const std::span<Node*> values = make_array<Node*>(live.size());
  std::ranges::transform(live, values.begin(), [&](Register held) {
    return scope.registers[held] != nullptr ? scope.registers[held] : graph.null();
  });
  const bool has_handlers = scope.has_handlers() || (caller != nullptr && caller->has_handlers);
  return make<Snapshot>(caller, &scope.method, pc, has_handlers, live, values);
}

Snapshot* Builder::snapshot_at(uint32_t block_start) {
  return snapshot(*scope_, block_start, scope_->flow.region(scope_->flow.flow.block_at(block_start)).live_in);
}

Snapshot* Builder::before() {
  Scope& scope = *scope_;
  if (scope.before == nullptr) scope.before = snapshot(scope, scope.step->instruction.pc(), scope.step->before);
  return scope.before;
}

Snapshot* Builder::across(Scope& scope) {
  if (scope.across == nullptr) scope.across = snapshot(scope, scope.step->instruction.pc(), scope.step->across);
  return scope.across;
}

Kind Builder::bits_kind(Kind kind) {
  if (kind == Kind::Float) return Kind::Int;
  return kind == Kind::Double ? Kind::Long : kind;
}

Node* Builder::to_bits(Node* value) { return from_bits(value, bits_kind(value->kind)); }

Node* Builder::from_bits(Node* bits, Kind kind) {
  return bits->kind == kind ? bits : unary(Opcode::Reinterpret, kind, bits);
}

}  // namespace dewar::compiler
