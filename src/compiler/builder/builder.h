// Builds the graph from the register form in one walk, inlining calls and folding as it goes, so that a constant or a
// type found in one method decides what is inlined in the next.
#pragma once

#include <memory>

#include "compiler/builder/method_flow.h"
#include "compiler/code/routines.h"
#include "compiler/ir/editor.h"
#include "compiler/profile.h"

namespace dewar::compiler {

using Arguments = std::span<Node* const>;

// An open block that is to continue elsewhere, with the values that it brings.
struct Edge {
  Block* from;
  std::span<Node*> values;
};

// One activation: of the compiled method, or of an inlined one.
struct Scope {
  struct Target {
    List<Edge> edges;  // Their values are the block's live registers, then a handler's exception.
    bool is_passed = false;
    Block* header = nullptr;
    std::span<Node*> header_values;
  };

  Scope* caller;
  Method& method;
  MethodFlow& flow;
  std::span<Node*> registers;  // Null if undefined.
  std::span<Target> targets;   // By block number.
  List<Edge> returns;
  uint32_t block = 0;
  const Step* step = nullptr;
  Node* exception = nullptr;
  Snapshot* before = nullptr;  // Of `step`, made on demand.
  Snapshot* across = nullptr;

  Context context;
  // The profiles that have seen this activation. The first, which knows the most of its callers, is the one to go by.
  List<Samples> samples;
  float frequency = 1;       // Of its entry.
  uint32_t block_tally = 0;  // In profiling code.

  [[nodiscard]] bool has_handlers() const { return !flow.flow.blocks()[block].handlers.empty(); }
};

// After something that cannot complete, `block` is a block outside the graph, so that callers need not ask.
class Builder : public Editor {
 public:
  Builder(Graph& built, Program& running, Method& method);

  // Why the method cannot be compiled; empty on success.
  std::string_view build(uint32_t entry_pc);

  // builder.cpp: control flow, and what is known where.

  struct Fork {
    Block* yes;
    Block* no;
  };
  [[nodiscard]] bool is_dead() const { return block == &nowhere_; }
  Fork fork(Check check, float probability = 0.5F);
  void leave(List<Edge>& edges, Node* value);
  // Continues in a block that all the edges lead to. Returns their first value.
  Node* join(std::span<const Edge> edges);
  // Builds both ways of a fork, each of which gives a value or null, and joins them.
  Node* choose(const Fork& ways, FunctionRef<Node*()> if_yes, FunctionRef<Node*()> if_no);
  // Gives 0 for null, and else what `build` makes.
  Node* unless_null(Node* object, FunctionRef<Node*()> build);
  void only_if(const Check& check, FunctionRef<void()> build);
  Type type_of(const Node* value) const;
  Snapshot* before();

  // checks.cpp

  // Whether a guard of this kind has yet to fail at the current instruction.
  [[nodiscard]] bool may_speculate(Trap trap) const;
  void guard(Check check, Trap trap);
  void require_non_null(Node* object);
  void require_initialized(Class* klass);
  Check is_instance(Node* object, Class* klass, uint16_t flags = 0);
  Check is_non_null(Node* object) { return {Predicate::NotEqual, object, graph.null()}; }

  // memory.cpp

  Node* load_element(BasicType type, Node* array, Node* index);
  void store_element(BasicType type, Node* array, Node* index, Node* value);
  Node* allocate(Opcode op, std::initializer_list<Node*> inputs, Type type);
  Node* new_instance(Class* klass);
  Node* new_array(Node* array_class, int element_shift, Node* length);

  // calls.cpp

  Node* call_routine(Routine routine, Kind result, std::initializer_list<Node*> arguments);
  Node* call_leaf(Routine routine, Kind result, std::initializer_list<Node*> arguments, uint16_t flags = 0);

  // natives.cpp

  Node* call_binding(Method& target, Arguments arguments);
  // What Reflection.getCallerClass would find here; null if that is not among the inlined methods.
  [[nodiscard]] Class* sensitive_caller() const;

 private:
  struct Fact {
    Block* block;
    Type type;
    const Fact* earlier;
  };

  // builder.cpp
  MethodFlow& flow_of(Method& method, uint32_t entry_pc = 0);
  Node* walk(Method& method, MethodFlow& flow, std::span<Node*> registers);
  void walk_block(uint32_t number);
  void start_block(uint32_t number);
  void close_loops();
  std::span<Node*> merge(std::span<const Edge> edges);
  void go_to(Scope& scope, uint32_t pc, Node* exception = nullptr);
  Block* new_successor(float probability);
  void end(Node* terminator);
  void learn(const Check& check);
  void take_arguments(std::span<Node*> registers);
  void take_replaced_frame(MethodFlow& flow, uint32_t pc, std::span<Node*> registers);
  Snapshot* snapshot_at(uint32_t block_start);
  Snapshot* snapshot(Scope& scope, uint32_t pc, std::span<const Register> live);
  Snapshot* across(Scope& scope);
  void fail(std::string_view reason);

  // instructions.cpp
  Node* input(size_t position);
  Node* build_instruction(const Instruction& instruction);
  Node* build_arithmetic(const Instruction& instruction);
  Node* build_conversion(const Instruction& instruction);
  Node* build_linked(const Instruction& instruction);
  Node* build_type_test(const Instruction& instruction);
  void build_branch(const Instruction& instruction);
  void build_switch(const Instruction& instruction);
  void build_finalizer_check(Node* object);

  // checks.cpp
  void require(const Check& check, Trap trap, Routine raise, std::initializer_list<Node*> arguments = {});
  void deoptimize(Trap trap, Snapshot* state, Node* exception = nullptr);
  void add_exception_edge();
  void throw_exception(Node* exception);

  // memory.cpp
  Node* build_array_access(const Instruction& instruction);
  Node* build_field_access(const Instruction& instruction, Field& field);
  Node* build_multi_array(const Instruction& instruction, Class* array_class);

  // late_sites.cpp
  struct LinkedSite {
    Node* record;
    Node* link;
  };
  LinkedSite require_linked(const Instruction& instruction);
  Node* build_late_site(const Instruction& instruction);
  Node* build_late_field_access(const Instruction& instruction, const LinkedSite& site);
  Node* build_late_call(const Instruction& instruction, const LinkedSite& site);
  Node* build_late_type_test(const Instruction& instruction);

  // calls.cpp
  List<Node*> arguments_of(const Instruction& instruction);
  Node* call_indirectly(Node* target, bool selects, List<Node*>& arguments, Kind result);
  Node* build_call(const Instruction& instruction, const SiteFacts& site);
  Node* build_handle_call(Op op, List<Node*>& arguments, Kind result);
  Node* call_selected(Method* resolved, const SiteFacts& site, Arguments arguments);
  Node* call_exactly(Method* target, Arguments arguments);
  Node* new_call(Opcode op, Kind result, Arguments arguments);
  Node* finish_call(Node* call, Kind result);
  Node* call_java(Opcode op, Method* method, Arguments arguments, uint16_t flags = 0);

  // receivers.cpp
  struct Guess {
    Check check;
    Method* target;
    float share;
  };
  bool guess_from_site(Method* resolved, const SiteFacts& site, Node* receiver, List<Guess>& guesses);
  std::optional<bool> guess_from_profile(Method* resolved, const SiteFacts& site, Node* receiver, List<Guess>& guesses);
  bool speculate_on_receiver(Method* resolved, const SiteFacts& site, Arguments arguments, List<Edge>& results);
  void speculate_on_operand(Node* object, Class* wanted, const SiteFacts& site);

  // natives.cpp
  Node* build_native_body(Arguments arguments);
  std::optional<Node*> call_without_frame(Method* target, Arguments arguments);

  // probes.cpp
  Node* build_probe(const Instruction& instruction);

  // inlining.cpp
  std::string_view reason_not_to_inline(Method& callee, float share = 1);
  uint32_t size_limit(const Method& callee, float frequency) const;

  // profiling.cpp
  void start_scope(Scope& scope);
  List<Samples> samples_of(const Method& callee);
  uint32_t add_tally(Tally::Subject subject, uint32_t pc, size_t rows = 0);
  void count(uint32_t tally, size_t field);
  void count_block(uint32_t pc);
  void count_taken_branch();
  void count_class(Node* object);
  void add_heat(uint16_t amount, Snapshot* state, bool may_leave);
  void finish_profiling();
  [[nodiscard]] const Samples* samples() const { return scope_->samples.empty() ? nullptr : scope_->samples.data(); }
  [[nodiscard]] float header_frequency(uint32_t pc) const;
  [[nodiscard]] float probability_of_jump(const Instruction& branch) const;
  [[nodiscard]] bool leaves_loop(uint32_t target) const;
  void prune_if_unseen(float probability, uint32_t target);

  Node* to_bits(Node* value);
  Node* from_bits(Node* bits, Kind kind);
  static Kind bits_kind(Kind kind);

  Method& root_;
  bool prunes_;
  bool goes_by_samples_;               // At full effort, and in each round of profiling after the first.
  bool wants_deeper_profile_ = false;  // A hot callee has not been profiled as a part of this method.
  Scope* scope_ = nullptr;
  Block nowhere_;
  std::string_view failure_;
  bool trusts_dominators_ = true;
  bool has_allocated_ = false;
  List<const Fact*> facts_;  // By node.
  std::vector<std::unique_ptr<MethodFlow>> flows_;
  Map<Method*, MethodFlow*> flow_by_method_;
  Map<const Method*, Samples> own_samples_;
  List<Tally> tallies_;
  List<Node*> tally_addresses_;  // Their values are offsets into `tallies_`, until that has its place.
};

// intrinsics.cpp. Nothing if the method has no intrinsic, or that declines; a void method gives null.
std::optional<Node*> build_intrinsic(Builder& builder, Method& method, Arguments arguments);
bool has_intrinsic(const Method& method);
// memory.cpp
uint8_t alias_of_elements(BasicType type);
// array_copy.cpp
std::optional<Node*> build_array_copy(Builder& builder, Method& method, Arguments arguments);
// unsafe.cpp
std::optional<Node*> build_unsafe(Builder& builder, Method& method, Arguments arguments);

}  // namespace dewar::compiler
