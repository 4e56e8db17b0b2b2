// Linear scan in one forward walk. A value's lifetime is split wherever its register is wanted for a value that is
// needed sooner, and it comes back at its next use. Each merge takes its assignment from its hottest predecessor, and
// the other edges get moves. Only at the end is it chosen whether a split value is stored where it is made or where it
// is evicted, by which runs less often; so a cold call costs a hot loop nothing.
#include <algorithm>
#include <array>
#include <bit>
#include <ranges>

#include "compiler/backend/allocation.h"
#include "compiler/backend/liveness.h"
#include "compiler/backend/machine.h"
#include "compiler/backend/slots.h"

namespace dewar::compiler {

Location argument_location(const Node& call, size_t position) {
  if (call.is(Opcode::CallNative)) return kHome;
  if (call.is(Opcode::CallIndirect) && position + 1 == call.inputs.size()) return kMethodRegister;
  if (call.is(Opcode::CallRoutine) || call.is(Opcode::CallLeaf)) ++position;
  return position < std::size(kArgumentRegisters) ? kArgumentRegisters[position] : kHome;
}

namespace {

constexpr uint32_t kForever = UINT32_MAX;
constexpr uint32_t kOutsideLoop = 1U << 28;  // Added to the distance of a use that the current loop never reaches.
constexpr uint32_t kNoUse = 1U << 30;
constexpr int kTemporariesInLoop = 4;

using Assignment = std::array<Node*, kRegisterCount>;

RegisterSet registers_for(const Node* value) {
  return value->is_floating() || value->is_vector() ? kFloatRegisters : kGeneralRegisters;
}

Location find_in(const Assignment& assignment, const Node* value) {
  const auto* found = std::ranges::find(assignment, value);
  return found == assignment.end() ? kHome : static_cast<Location>(found - assignment.begin());
}

class Allocator {
 public:
  explicit Allocator(Graph& graph)
      : graph_(graph),
        liveness_(graph),
        values_(make_array<Value>(graph.node_count())),
        lifetimes_(make_array<Lifetime>(graph.node_count())),
        entries_(make_array<const Assignment*>(graph.blocks.size())),
        exits_(make_array<const Assignment*>(graph.blocks.size())),
        result_{make_array<PlacedBlock>(graph.blocks.size()), make_array<Home>(graph.node_count())} {}

  Allocation run() {
    gather_hints();
    for (Block* block : graph_.blocks) {
      block_ = block;
      position_ = liveness_.blocks[block->id].start;
      enter();
      find_deaths();
      PlacedBlock& placed = result_.blocks[block->id];
      placed.nodes = make_array<PlacedNode>(block->nodes.size());
      for (size_t index = 0; index < block->nodes.size(); ++index) {
        position_ += 2;
        place(placed.nodes[index] = {block->nodes[index]});
      }
      exits_[block->id] = make<Assignment>(holders_);
      if (block->successors.size() == 1 && block->successors[0]->id <= block->id) connect(block, block->successors[0]);
    }
    for (Node* value : spilled_) {
      result_.homes[value->id].is_written_at_definition |= value->block->weight() <= at(value).spill_cost;
    }
    result_.frame_words = assign_slots(spilled_, lifetimes_, outgoing_words_, result_.homes);
    return result_;
  }

 private:
  struct Value {
    Location location = kHome;
    Location hint = kHome;
    bool is_spilled = false;
    uint32_t death = 0;  // In the current block.
    uint32_t previous_use = 0;
    uint32_t live_mark = 0;
    float spill_cost = 0;
    Node* phi = nullptr;  // One that it flows into.
  };

  Value& at(const Node* value) { return values_[value->id]; }

  void gather_hints() {
    for (const Block* block : std::views::reverse(graph_.blocks)) {
      for (const Node* node : std::views::reverse(block->nodes)) {
        if (node->is(Opcode::Return) && !node->inputs.empty()) at(node->inputs[0]).hint = kResultRegister;
        if (node->accesses_memory() || node->is(Opcode::NewArray)) {
          const size_t first = node->is(Opcode::NewArray) ? 0 : node->base_position();
          for (const Node* input : node->inputs.subspan(first)) result_.homes[input->id].is_address = true;
        }
        if (!node->does(kCalls)) continue;
        uint32_t words = 0;
        for (size_t position = 0; position < node->inputs.size(); ++position) {
          const Location location = argument_location(*node, position);
          if (!block->is_cold) at(node->inputs[position]).hint = location;
          words += location == kHome ? 1 : 0;
        }
        outgoing_words_ = std::max(outgoing_words_, words);
      }
      for (Node* phi : block->phis) {
        for (const Node* input : phi->inputs) {
          if (at(input).phi == nullptr || block->is_loop_header()) at(input).phi = phi;
          result_.homes[input->id].is_address = true;
        }
      }
    }
  }

  // How soon the value is next wanted in a register, going round the current loop if need be.
  uint32_t distance(const Node* value) {
    if (value->is_constant()) return kNoUse + 1;
    const Liveness::Use*& use = liveness_.uses[value->id];
    for (; use != nullptr && use->position < position_; use = use->next) at(value).previous_use = use->position;
    uint32_t penalty = 0;
    for (const Loop* loop = block_->loop; loop != nullptr; loop = loop->parent) {
      const uint32_t start = liveness_.blocks[loop->header->id].start;
      const uint32_t end = liveness_.blocks[loop->last->id].end;
      if (use != nullptr && use->position <= end) break;
      if (!loop->defines(value) && at(value).previous_use > start) {
        return penalty + (end - position_) + (at(value).previous_use - start);
      }
      penalty = kOutsideLoop;
    }
    return use != nullptr ? penalty + (use->position - position_) : kNoUse;
  }

  template <typename Visit>
  void for_each_held(RegisterSet among, const Visit& visit) {
    for (RegisterSet rest = among & taken_; rest != 0; rest &= rest - 1) visit(holders_[std::countr_zero(rest)]);
  }

  void hold(Node* value, Location location) {
    holders_[location] = value;
    taken_ |= set_of(location);
    at(value).location = location;
  }

  void release(const Node* value) {
    const Location location = std::exchange(at(value).location, kHome);
    holders_[location] = nullptr;
    taken_ &= ~set_of(location);
  }

  void release_dead(uint32_t position) {
    for_each_held(taken_, [&](const Node* value) {
      if (at(value).death <= position) release(value);
    });
  }

  void note_spill(Node* value, float cost) {
    if (!std::exchange(at(value).is_spilled, true)) spilled_.push_back(value);
    at(value).spill_cost += cost;
  }

  void evict(Node* value) {
    if (!value->is_constant()) {
      moves_.push_back({value, value, at(value).location, kHome});
      note_spill(value, block_->weight());
    }
    release(value);
  }

  Node* least_urgent(RegisterSet among) {
    Node* chosen = nullptr;
    uint32_t farthest = 0;
    for_each_held(among, [&](Node* value) {
      const uint32_t away = distance(value);
      if (away < farthest) return;
      farthest = away;
      chosen = value;
    });
    return chosen;
  }

  // kHome if none is free.
  [[nodiscard]] Location free_register(const Node* value, std::initializer_list<Location> preferred) const {
    const RegisterSet free = registers_for(value) & ~taken_;
    for (const Location location : preferred) {
      if (location != kHome && (free & set_of(location)) != 0) return location;
    }
    return free != 0 ? static_cast<Location>(std::countr_zero(free)) : kHome;
  }

  Location take_register(Node* value, RegisterSet pinned, std::initializer_list<Location> preferred) {
    if ((registers_for(value) & ~taken_) == 0) evict(least_urgent(registers_for(value) & ~pinned));
    hold(value, free_register(value, preferred));
    return at(value).location;
  }

  void extend(const Node* value, uint32_t position) { lifetimes_[value->id].include(position); }

  void define(Node* value) {
    extend(value, position_);
    if (value->kind == Kind::Reference) references_.push_back(value);
  }

  void mark_live_in(const Block* block) {
    ++live_mark_;
    for (const Node* value : liveness_.blocks[block->id].live_in) at(value).live_mark = live_mark_;
  }

  void enter() {
    for_each_held(taken_, [&](const Node* value) { release(value); });
    references_.clear();
    for (Node* value : liveness_.blocks[block_->id].live_in) define(value);
    if (block_->id == 0) {
      for (Node* node : block_->nodes) {
        if (node->is(Opcode::Parameter) && node->value < std::ssize(kArgumentRegisters))
          hold(node, kArgumentRegisters[node->value]);
      }
      return;
    }
    const Block* model = nullptr;
    for (const Block* from : block_->predecessors) {
      if (from->id < block_->id && (model == nullptr || from->weight() >= model->weight())) model = from;
    }
    mark_live_in(block_);
    const Assignment& incoming = *exits_[model->id];
    for (Location location = 0; location < kRegisterCount; ++location) {
      if (incoming[location] != nullptr && at(incoming[location]).live_mark == live_mark_)
        hold(incoming[location], location);
    }
    if (block_->predecessors.size() == 1 && block_->phis.empty()) return;
    if (block_->is_loop_header()) {
      prepare_loop(model);
    } else {
      drop_disputed();
      place_phis(model);
    }
    entries_[block_->id] = make<Assignment>(holders_);
    for (const Block* from : block_->predecessors) {
      if (from->id < block_->id) connect(from, block_);
    }
  }

  // A value that a warm path brings in memory is not fetched until it is wanted.
  void drop_disputed() {
    const uint32_t length = liveness_.blocks[block_->id].end - position_;
    for_each_held(taken_, [&](const Node* value) {
      const bool is_disputed = std::ranges::any_of(block_->predecessors, [&](const Block* from) {
        return from->id < block_->id && (!from->is_cold || block_->is_cold) &&
               find_in(*exits_[from->id], value) == kHome;
      });
      if (is_disputed && distance(value) > length) release(value);
    });
  }

  void place_phis(const Block* model) {
    const size_t index = block_->position_of(model);
    const std::span<Location> locations = result_.blocks[block_->id].phis = make_array(block_->phis.size(), kHome);
    // First those that can stay where their input is.
    for (const bool is_first_round : {true, false}) {
      for (size_t number = 0; number < locations.size(); ++number) {
        Node* phi = block_->phis[number];
        if (locations[number] != kHome) continue;
        const Location arriving = find_in(*exits_[model->id], phi->inputs[index]);
        if (is_first_round && (arriving == kHome || holders_[arriving] != nullptr)) continue;
        if ((registers_for(phi) & ~taken_) == 0) {
          const Node* rival = least_urgent(registers_for(phi));
          if (rival->block != block_ && distance(rival) > distance(phi)) release(rival);
        }
        locations[number] = free_register(phi, {arriving, at(phi).hint});
        if (locations[number] != kHome) hold(phi, at(phi).hint = locations[number]);
      }
    }
    for (size_t number = 0; number < locations.size(); ++number) {
      Node* phi = block_->phis[number];
      define(phi);
      if (locations[number] != kHome) continue;
      note_spill(phi, 0);
      result_.homes[phi->id].is_written_at_definition = true;
    }
  }

  // Does before the loop the spilling and fetching that would otherwise be done in it.
  void prepare_loop(const Block* model) {
    const Loop& loop = *block_->loop;
    const auto body = std::span(graph_.blocks).subspan(block_->id, loop.last->id - block_->id + 1);
    const bool calls = std::ranges::any_of(body, [](const Block* block) {
      return !block->is_cold && std::ranges::any_of(block->nodes, [](const Node* node) {
        return node->does(kCalls) && node->does(kSafepoint);
      });
    });
    for_each_held(taken_, [&](const Node* value) {
      if (calls || distance(value) >= kOutsideLoop) release(value);
    });
    place_phis(model);
    if (calls) return;
    const auto spare = [&](RegisterSet registers) { return std::popcount(registers & ~taken_) - kTemporariesInLoop; };
    for (Node* value : liveness_.blocks[block_->id].live_in) {
      if (at(value).location == kHome && spare(registers_for(value)) > -2 && distance(value) < kOutsideLoop) {
        hold(value, free_register(value, {}));
      }
    }
    for_each_held(taken_, [&](const Node* value) { at(value).hint = at(value).location; });
  }

  void connect(const Block* from, const Block* to) {
    const Assignment& leaving = *exits_[from->id];
    const Assignment& arriving = *entries_[to->id];
    List<Move>& moves = result_.blocks[from->id].leaving;
    mark_live_in(to);
    for (Location location = 0; location < kRegisterCount; ++location) {
      Node* wanted = arriving[location];
      Node* present = leaving[location];
      if (wanted == present) continue;
      if (wanted != nullptr && at(wanted).live_mark == live_mark_)
        moves.push_back({wanted, wanted, find_in(leaving, wanted), location});
      if (present != nullptr && at(present).live_mark == live_mark_ && find_in(arriving, present) == kHome) {
        moves.push_back({present, present, location, kHome});
        note_spill(present, from->weight());
      }
    }
    const size_t index = to->position_of(from);
    for (size_t number = 0; number < to->phis.size(); ++number) {
      Node* phi = to->phis[number];
      const Move move{phi->inputs[index], phi, find_in(leaving, phi->inputs[index]),
                      result_.blocks[to->id].phis[number]};
      if (move.to == kHome) extend(phi, liveness_.blocks[from->id].end);
      if (move.from != move.to || (move.to == kHome && move.source != phi)) moves.push_back(move);
    }
  }

  void find_deaths() {
    const uint32_t end = liveness_.blocks[block_->id].end;
    for (const Node* phi : block_->phis) at(phi).death = 0;
    for (const Node* value : liveness_.blocks[block_->id].live_in) at(value).death = 0;
    for (const Node* node : block_->nodes) {
      for (const Node* input : node->inputs) at(input).death = 0;
    }
    uint32_t position = end;
    const auto use = [&](const Node* value) {
      if (at(value).death >= position) return;
      at(value).death = position;
      extend(value, std::min(position, end));
    };
    position = kForever;
    for (const Block* next : block_->successors) {
      std::ranges::for_each(liveness_.blocks[next->id].live_in, use);
      const size_t index = next->phis.empty() ? 0 : next->position_of(block_);
      for (const Node* phi : next->phis) {
        if (!phi->inputs[index]->is_constant()) use(phi->inputs[index]);
      }
    }
    position = end;
    const uint32_t mark = graph_.new_mark();
    for (const Node* node : std::views::reverse(block_->nodes)) {
      std::ranges::for_each(node->inputs, use);
      const uint32_t late = node->does(kSafepoint) ? 1 : 0;
      position += late;
      for (Snapshot* frame = node->snapshot; frame != nullptr && (frame->mark != mark || late != 0);
           frame = frame->caller) {
        frame->mark = mark;
        for (const Node* value : frame->values) {
          if (!value->is_constant()) use(value);
        }
      }
      position -= late + 2;
    }
    release_dead(position_);
  }

  void place(PlacedNode& placed) {
    Node* node = placed.node;
    moves_.clear();
    placed.operands = make_array(node->inputs.size(), kHome);
    if (node->does(kCalls)) {
      place_call(placed);
    } else {
      const RegisterSet pinned = place_inputs(placed);
      if (node->does(kEarlyResult)) take_result(placed, pinned);
      note_state(placed);
      release_dead(position_ + 1);
      if (node->does(kSafepoint)) release_constants();
      if (!node->does(kEarlyResult)) take_result(placed, pinned);
    }
    placed.before = copy_of(moves_);
    if (node->kind == Kind::None) return;
    define(node);
    if (at(node).location != kHome && at(node).death <= position_ + 1) release(node);
  }

  // The collector does not know of the registers that hold them.
  void release_constants() {
    for_each_held(taken_, [&](const Node* value) {
      if (value->is_constant()) release(value);
    });
  }

  RegisterSet place_inputs(PlacedNode& placed) {
    const Node* node = placed.node;
    RegisterSet pinned = 0;
    for (const Node* input : node->inputs) {
      if (at(input).location != kHome) pinned |= set_of(at(input).location);
    }
    for (size_t index = 0; index < node->inputs.size(); ++index) {
      Node* input = node->inputs[index];
      if (at(input).location != kHome) continue;
      const bool is_worth_a_register = !input->is_constant() && at(input).death > position_ &&
                                       (registers_for(input) & ~taken_) != 0 && !node->is(Opcode::KeepAlive);
      if (is_loose(*node, index) && !is_worth_a_register) continue;
      const Location location = take_register(input, pinned, {at(input).hint});
      moves_.push_back({input, input, kHome, location});
      pinned |= set_of(location);
    }
    std::ranges::transform(node->inputs, placed.operands.begin(),
                           [&](const Node* input) { return at(input).location; });
    return pinned;
  }

  void take_result(PlacedNode& placed, RegisterSet pinned) {
    Node* node = placed.node;
    if (node->kind == Kind::None) return;
    if (at(node).location == kHome) {
      Node* phi = at(node).phi;
      const Location merged = phi != nullptr ? at(phi).hint : kHome;
      const Location first = placed.operands.empty() ? kHome : placed.operands[node->is(Opcode::Select) ? 3 : 0];
      const Location second = node->does(kCommutes) ? placed.operands[1] : kHome;
      const bool overwrites = overwrites_first_input(*node);
      const Location location = overwrites ? take_register(node, pinned, {merged, first, second, at(node).hint})
                                           : take_register(node, pinned, {merged, at(node).hint, first});
      if (phi != nullptr && merged == kHome) at(phi).hint = location;
    }
    placed.result = at(node).location;
  }

  void place_call(PlacedNode& placed) {
    Node* node = placed.node;
    std::ranges::transform(node->inputs, placed.operands.begin(),
                           [&](const Node* input) { return at(input).location; });
    release_dead(position_);
    release_constants();
    for_each_held(node->does(kSafepoint) ? taken_ : ~kKeptByLeafCalls, [&](Node* value) { evict(value); });
    note_state(placed);
    if (node->kind != Kind::None) hold(node, placed.result = kResultRegister);
  }

  void note_state(PlacedNode& placed) {
    const Node* node = placed.node;
    if (node->snapshot == nullptr) return;
    locations_.clear();
    for (const Snapshot* frame = node->snapshot; frame != nullptr; frame = frame->caller) {
      for (const Node* value : frame->values) locations_.push_back(at(value).location);
    }
    placed.snapshot = copy_of(locations_);
    if (!node->does(kSafepoint)) return;
    std::erase_if(references_, [&](const Node* value) { return at(value).death <= position_; });
    const std::span<LiveReference> live = make_array<LiveReference>(references_.size());
    std::ranges::transform(references_, live.begin(),
                           [&](const Node* value) { return LiveReference{value, at(value).location}; });
    placed.references = live;
  }

  Graph& graph_;
  Liveness liveness_;
  std::span<Value> values_;
  std::span<Lifetime> lifetimes_;
  std::span<const Assignment*> entries_;  // Of merges.
  std::span<const Assignment*> exits_;
  Allocation result_;
  List<Node*> spilled_;
  uint32_t outgoing_words_ = 0;

  Block* block_ = nullptr;
  uint32_t position_ = 0;
  Assignment holders_{};
  RegisterSet taken_ = 0;
  uint32_t live_mark_ = 0;
  List<Node*> references_;  // Those made or live so far in the block; some may have died.
  List<Move> moves_;
  List<Location> locations_;
};

}  // namespace

Allocation allocate_registers(Graph& graph) { return Allocator(graph).run(); }

}  // namespace dewar::compiler
