// The instructions of a run with probes, whose code is never stored. Each makes the test that usually settles the
// matter, and leaves the rest to run_probe(). See runtime/probes/probe.h.
#include <algorithm>

#include "compiler/builder/builder.h"
#include "runtime/probes/steps.h"
#include "runtime/races/edges.h"
#include "runtime/races/probing.h"
#include "runtime/races/shadow.h"

namespace dewar::compiler {
namespace {

using races::Stamp;
using races::Strand;

// Shared with some fields, which costs them a few loads.
constexpr uint8_t kCallStackAlias = kAliasClasses - 1;
constexpr float kUnsettled = 0.02F;

// A loop's later part has not been built yet, so its poll counts too.
bool may_release(const Node* node) {
  if (node->is(Opcode::CallLeaf)) {
    return node->value == static_cast<int64_t>(Routine::RunProbe) &&
           probe_table[node->inputs[0]->value].effect != ProbeEffect::Acquire;
  }
  return node->is(Opcode::Poll) || node->does(kCompletes);
}

// Whether the object is allocated on every way to the block's end, with no release since. With no probe to use it,
// escape analysis may yet remove it.
bool is_surely_fresh(const Node* object, const Block* block) {
  constexpr size_t kMostBlocks = 64;
  if (!object->is(Opcode::New) && !object->is(Opcode::NewArray)) return false;
  List<const Block*> blocks{block};
  for (size_t next = 0; next < blocks.size(); ++next) {
    const List<Node*>& nodes = blocks[next]->nodes;
    const auto allocation = std::find(nodes.rbegin(), nodes.rend(), object);
    if (blocks.size() > kMostBlocks || std::any_of(nodes.rbegin(), allocation, may_release)) return false;
    if (allocation != nodes.rend()) continue;
    for (const Block* from : blocks[next]->predecessors) {
      if (std::ranges::count(blocks, from) == 0) blocks.push_back(from);
    }
  }
  return true;
}

class ProbeBuilder {
 public:
  explicit ProbeBuilder(Builder& builder) : builder_(builder) {}

  Node* enter_context(int64_t muting) {
    Node* top = builder_.new_access(Opcode::Load, BasicType::Long, {strand()}, offsetof(Strand, top));
    top->alias = kCallStackAlias;
    top = builder_.add(top);
    return muting == races::kInheritsMuting ? top : with(Opcode::Or, unmuted(top), muting);
  }

  // `top` is stored last, so that an inlined callee's load of it folds.
  void note_call(Node* context, ProbeNumber call) {
    const auto store = [&](Node* value, Node* base, size_t offset) {
      builder_.append(builder_.new_access(Opcode::Store, BasicType::Long, {value, base}, static_cast<int64_t>(offset)))
          ->alias = kCallStackAlias;
    };
    store(word(call), unmuted(context), 0);
    if (races::muting_of(call) != 0) context = with(Opcode::Or, context, races::kMuted);
    store(with(Opcode::Add, context, sizeof(races::CallEntry)), strand(), offsetof(Strand, top));
  }

  void run(ProbeNumber number, ProbeEffect effect, Node* context, Node* object, Node* offset, bool may_be_outside) {
    const auto call_routine = [&](Routine routine) {
      builder_.call_leaf(routine, Kind::None,
                         {builder_.graph.integer(static_cast<int32_t>(number)), context, object, offset});
    };
    const auto call = [&] { call_routine(Routine::RunProbe); };
    switch (effect) {
      case ProbeEffect::Read:
      case ProbeEffect::Write: {
        const bool reads = effect == ProbeEffect::Read;
        return check_access(object, offset, reads, probe_table[number].element_shift >= 2,
                            [&] { call_routine(reads ? Routine::CheckRead : Routine::CheckWrite); });
      }
      case ProbeEffect::Acquire:
      case ProbeEffect::Lock:
        if (!may_be_outside) return unless(knows(object, offset), call);
        builder_.only_if(builder_.is_non_null(object), [&] { unless(knows(object, offset), call); });
        return unless(builder_.is_non_null(object), call);
      case ProbeEffect::UseClass:
        for (Class* klass = probe_table[number].klass; (klass = races::class_to_acquire(klass)) != nullptr;
             klass = klass->super) {
          unless(knows(mirror(klass), word(races::kInitializationOffset)), call);
        }
        return;
      default: return builder_.only_if({Predicate::NotEqual, epoch(), word(0)}, call);
    }
  }

  Node* word(int64_t value) { return builder_.graph.constant(Kind::Long, value); }
  Node* with(Opcode op, Node* left, int64_t right) { return builder_.binary_with(op, left, right); }
  Node* mirror(Class* klass) { return builder_.graph.object(builder_.program.mirror(klass)); }

 private:
  Node* unmuted(Node* context) { return with(Opcode::And, context, ~int64_t{races::kMuted}); }

  Node* strand() {
    Node* details = builder_.add(builder_.graph.new_node(Opcode::CurrentThread, Kind::Long));
    return builder_.load_fixed(BasicType::Long, details, offsetof(ThreadDetails, strand));
  }

  // Of memory that other threads, or the collector, may change at any time.
  Node* load(BasicType type, std::initializer_list<Node*> address, int scale, size_t offset) {
    Node* node = builder_.new_access(Opcode::Load, type, address, static_cast<int64_t>(offset));
    node->scale = scale;
    node->flags = kUnaliased;
    return builder_.append(node);
  }

  Node* epoch() { return load(BasicType::Long, {strand()}, 0, offsetof(Strand, epoch)); }

  // As Shadow::cell(). The object is the index, so that no address is derived from it that a collection could outdate.
  Node* shadow_word(Node* object, Node* offset, Node* plane, size_t part) {
    Node* aligned = plane->is_number(0) ? offset : with(Opcode::And, offset, -int64_t{races::kAccessPlanes});
    Node* within = with(Opcode::ShiftLeft, aligned, races::kShadowShift);
    Node* start = with(Opcode::Add, with(Opcode::ShiftLeft, plane, races::shadow.plane_shift),
                       static_cast<int64_t>(races::shadow.start));
    return load(BasicType::Long, {builder_.binary(Opcode::Add, within, start), object}, races::kShadowShift, part);
  }

  void check_access(Node* object, Node* offset, bool reads, bool is_aligned, FunctionRef<void()> call) {
    if (is_surely_fresh(object, builder_.block)) return;
    const auto check_cell = [&] {
      Node* plane = is_aligned ? word(0) : with(Opcode::And, offset, races::kAccessPlanes - 1);
      Node* stamp = shadow_word(object, offset, plane, reads ? offsetof(races::Cell, read) : 0);
      const Check is_current{Predicate::Equal, with(Opcode::ShiftRightUnsigned, stamp, Stamp::kEpochShift), epoch()};
      if (!reads) return unless(is_current, call);
      builder_.only_if(!is_current, [&] {
        Node* place = with(Opcode::And, with(Opcode::ShiftRightUnsigned, stamp, Strand::kCoveringShift),
                           Strand::kCoveringCount - 1);
        Node* covering = load(BasicType::Long, {strand(), place}, 3, offsetof(Strand, covering));
        unless({Predicate::Equal, covering, stamp}, call);
      });
    };
    if (object->is_constant()) return check_cell();
    // The difference is used at once, and cannot move away from its load.
    Node* start = load(BasicType::Long, {strand()}, 0, offsetof(Strand, fresh_start));
    Node* distance = builder_.append(builder_.graph.new_node(Opcode::Subtract, Kind::Long, {object, start}));
    builder_.only_if(
        {Predicate::AboveOrEqual, distance, load(BasicType::Long, {strand()}, 0, offsetof(Strand, fresh_bytes))},
        check_cell);
  }

  // As Strand::knows(), of what has been released there.
  Check knows(Node* object, Node* offset) {
    Node* stamp = shadow_word(object, offset, word(races::kSyncPlane), 0);
    Node* lane = with(Opcode::ShiftRightUnsigned, stamp, Stamp::kLaneShift);
    Node* time =
        builder_.unary(Opcode::Convert, Kind::Int, with(Opcode::ShiftRightUnsigned, stamp, Stamp::kEpochShift));
    return {Predicate::GreaterOrEqual, load(BasicType::Int, {strand(), lane}, 2, offsetof(Strand, clock)),
            with(Opcode::And, time, Stamp::kTimeLimit - 1)};
  }

  void unless(const Check& is_settled, FunctionRef<void()> build) {
    const Block* from = builder_.block;
    const auto nothing = [] -> Node* { return nullptr; };
    builder_.choose(builder_.fork(is_settled, 1 - kUnsettled), nothing, [&] {
      if (builder_.is_dead()) return nothing();
      builder_.block->is_cold |= builder_.block != from;
      build();
      return nothing();
    });
  }

  Builder& builder_;
};

}  // namespace

Node* Builder::build_probe(const Instruction& instruction) {
  ProbeBuilder probes(*this);
  const Op op = instruction.op();
  if (op == Op::EnterContext) return probes.enter_context(instruction.immediate());
  const auto number = static_cast<ProbeNumber>(instruction.immediate());
  if (op == Op::NoteCall) {
    probes.note_call(input(0), number);
    return nullptr;
  }
  Probe& probe = probe_table[number];
  const ProbeEffect effect = peek_effect(probe);
  // Only the interpreter takes steps. A native method's matters only if the interpreter calls it.
  const bool takes_step = op == Op::Step && load_relaxed(trace::is_recording) && !scope_->method.is(kNative);
  if (takes_step || effect == ProbeEffect::Unresolved || effect == ProbeEffect::AskForLocalNames) {
    deoptimize(Trap::Unreached, before());
    return nullptr;
  }
  if (effect == ProbeEffect::None || effect == ProbeEffect::Note) return nullptr;

  Node* object = op != Op::ProbeStatic ? input(1) : probe.klass != nullptr ? probes.mirror(probe.klass) : graph.null();
  Node* offset = op == Op::ProbeAddress ? input(2) : probes.word(probe.field != nullptr ? probe.field->offset : 0);
  if (op == Op::ProbeElement) {
    offset = probes.with(Opcode::ShiftLeft, unary(Opcode::Convert, Kind::Long, input(2)), probe.element_shift);
    offset = probes.with(Opcode::Add, offset, Array::kDataOffset);
  }
  probes.run(number, effect, input(0), object, offset, op == Op::ProbeAddress && !type_of(object).is_non_null);
  return nullptr;
}

}  // namespace dewar::compiler
