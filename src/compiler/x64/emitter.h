// Turns placed nodes into machine code. Unless a node has kEarlyResult, its result may share a register with any input,
// so each sequence writes it last, or only after a look.
#pragma once

#include "compiler/backend/layout.h"
#include "compiler/backend/map_writer.h"
#include "compiler/x64/assembler.h"

namespace dewar::compiler {

class Emitter : public Assembler {
 public:
  Emitter(std::span<uint8_t> buffer, const Graph& graph, const Allocation& allocation, bool has_flexible_shifts,
          Artefact& artefact);
  void emit_method();

 private:
  using Address = Xbyak::Address;
  using Operand = Xbyak::Operand;
  using Reg32e = Xbyak::Reg32e;
  using Reg64 = Xbyak::Reg64;
  using Xmm = Xbyak::Xmm;

  // Stands for a symbol until it is relocated, and is too large for any shorter encoding.
  static constexpr uint32_t kPlaceholder = 0x7f00'0000;

  static constexpr int kRoundQuietly = 8;

  // One end of a move: a register, a word of the frame, or a constant.
  struct Place {
    Location location = kHome;
    uint32_t slot = Home::kNoSlot;
    const Node* constant = nullptr;

    bool operator==(const Place&) const = default;
  };
  struct Transfer {
    Place from, to;
    Kind kind;
    uint32_t vector_bytes = 0;
  };
  // Code that goes after all the blocks.
  struct Deferred {
    Target* start;
    const PlacedNode* placed;
    const void* closure;
    void (*emit)(const void* closure);
  };

  // emitter.cpp
  void emit_prologue();
  void emit_block(const Block& block);
  void emit_node();
  void emit_control();
  void emit_branch();
  void emit_switch();
  void emit_search(const Xbyak::Reg32& key, std::span<const SwitchCase> cases);
  void emit_selection();
  void emit_call();
  void emit_literals();
  void finish_definition(const Node* value, Location location);
  Target& target_of(size_t successor);
  void go_to(size_t successor);
  void relocate(Symbol symbol);
  void call_stub(Stub stub);
  void note_exit(uint32_t return_offset, uint32_t map_offset);
  void call_exit(Stub stub);
  void call_exit_if(Flags when, Stub stub, bool may_leave);
  Target& deoptimization();
  void note_possible_fault();

  template <typename Emit>
  Target& defer(const Emit& emit) {
    const auto run = [](const void* closure) { (*static_cast<const Emit*>(closure))(); };
    return *deferred_.emplace_back(make<Target>(), placed_, make<Emit>(emit), run).start;
  }

  // moves.cpp
  [[nodiscard]] Place place_of(const Node* value, Location location) const;
  [[nodiscard]] Place operand_place(size_t position) const {
    return place_of(input(position), placed_->operands[position]);
  }
  [[nodiscard]] Address slot_address(uint32_t slot) const { return ptr[rsp + size_t{8} * slot]; }
  void transfer(const Transfer& transfer);
  void transfer_all(List<Transfer>& transfers);
  void emit_moves(std::span<const Move> moves, bool at_once);
  void load_constant(Location to, const Node* constant);
  void load_input(Location to, size_t position) { transfer({operand_place(position), {to}, input(position)->kind}); }
  // Calls `emit` with the input as a register or a memory operand, which it is the last to encode.
  void with_operand(size_t position, FunctionRef<void(const Operand&)> emit);
  // The input, if it is a constant that fits a sign-extended immediate.
  [[nodiscard]] std::optional<int32_t> immediate(size_t position) const;

  // arithmetic.cpp
  void emit_integer();
  void emit_simple_binary();
  void emit_multiplication_by(int32_t factor);
  void emit_shift();
  void emit_wide_operation();
  void emit_float();
  void emit_conversion();
  void emit_float_to_integer();
  void emit_three_way_comparison();
  Location first_in_result();

  // jni_calls.cpp. Gives the stub to call; or, having emitted nothing, none.
  std::optional<Stub> pass_jni_arguments();

  // locks.cpp
  void emit_locking();

  // vectors.cpp
  [[nodiscard]] static Xmm vector(Location location, uint32_t bytes);
  [[nodiscard]] static Xmm vector(Location location, const Node& value);
  void emit_vector();
  void emit_vector_access();
  void emit_vector_arithmetic();
  void transfer_vector(const Transfer& transfer);

  // tests.cpp
  Flags emit_test(Target& holds, Target& fails);
  Flags emit_comparison(Predicate predicate, Target& holds, Target& fails);
  Flags emit_type_test(Target& holds, Target& fails);
  void emit_secondary_test();
  Flags emit_store_test(Target& holds);
  void compare_inputs(bool only_bits = false);
  void emit_guard();
  void emit_boolean();
  void emit_select();

  // memory.cpp
  [[nodiscard]] Xbyak::RegExp address() const;
  void emit_load();
  void emit_store();
  void emit_atomic();
  void emit_card_mark(const Xbyak::RegExp& slot);
  template <typename Load>
  void emit_shading(const Load& load_into_r10);
  void emit_fence();
  void emit_allocation();
  void emit_identity_hash();

  [[nodiscard]] const Node& node() const { return *placed_->node; }
  [[nodiscard]] const Node* input(size_t position) const { return placed_->node->inputs[position]; }
  // Whether the current block deserves longer, quicker sequences.
  [[nodiscard]] bool is_hot() const { return graph_.effort == Effort::Full && block_->weight() >= 0.1F; }
  static Reg32e general(Location location, Kind kind) { return Reg32e(location, is_wide(kind) ? 64 : 32); }
  static Xmm floating(Location location) { return Xmm(location - kXmm0); }
  [[nodiscard]] Reg32e in(size_t position) const { return general(placed_->operands[position], input(position)->kind); }
  [[nodiscard]] Reg64 in64(size_t position) const { return Reg64(placed_->operands[position]); }
  [[nodiscard]] Xmm in_float(size_t position) const { return floating(placed_->operands[position]); }
  [[nodiscard]] Reg32e out() const { return general(placed_->result, node().kind); }
  [[nodiscard]] Reg64 out64() const { return Reg64(placed_->result); }
  [[nodiscard]] Xmm out_float() const { return floating(placed_->result); }

  const Graph& graph_;
  const Allocation& allocation_;
  const Layout layout_;
  const bool has_flexible_shifts_;
  Artefact& artefact_;
  MapWriter maps_;
  std::span<Target> block_targets_;
  List<Deferred> deferred_;
  List<std::pair<uint32_t, Target*>> landing_pads_;  // With their maps' offsets.
  Map<int64_t, Target> literals_;
  List<Transfer> transfers_;
  Target* last_deoptimization_ = nullptr;
  uint32_t last_deoptimization_map_ = 0;

  const Block* block_ = nullptr;
  const Block* next_block_ = nullptr;
  const PlacedNode* placed_ = nullptr;
};

}  // namespace dewar::compiler
