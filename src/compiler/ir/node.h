// One value or operation of the SSA graph, and the interpreter state that it may need to go back to.
#pragma once

#include "compiler/arena.h"
#include "compiler/removed_objects.h"
#include "compiler/traps.h"
#include "interpreter/register_code.h"

namespace dewar::compiler {

struct Block;
struct Handle;
struct Node;

enum Effect : uint16_t {
  kPure = 0,
  kConstant = 1 << 0,
  kFixed = 1 << 1,    // Neither moved nor merged with an equal node, but dropped if unused.
  kNeeded = 1 << 2,   // Kept even if unused.
  kGuarded = 1 << 3,  // Safe only after the checks that precede it.
  kReads = 1 << 4,    // Its alias class.
  kWrites = 1 << 5,   // Its alias class.
  kOrders = 1 << 6,   // Nothing that was read before it is known after it.
  kSafepoint = 1 << 7,
  kCompletes = 1 << 8,  // Its snapshot is the state after its instruction, not before.
  kCalls = 1 << 9,      // It destroys registers.
  kEnds = 1 << 10,      // The last node of a block.
  kTests = 1 << 11,
  kCommutes = 1 << 12,
  kLooseSecond = 1 << 13,  // The second input may be a constant or in memory.
  kEarlyResult = 1 << 14,  // The result is written while inputs are still needed.
  kJavaCall = kCalls | kNeeded | kOrders | kSafepoint | kCompletes,
};

enum class Opcode : uint8_t {
#define NODE(name, effects) name,
#include "compiler/ir/opcodes.def"
#undef NODE
};

inline constexpr uint16_t kEffects[] = {
#define NODE(name, effects) effects,
#include "compiler/ir/opcodes.def"
#undef NODE
};

// In pairs, each the negation of the other. Floats use Equal, Above and AboveOrEqual, which fail if either input is
// NaN, and their negations, which then hold.
enum class Predicate : uint8_t {
  Equal,
  NotEqual,
  Less,
  GreaterOrEqual,
  Greater,
  LessOrEqual,
  Below,
  AboveOrEqual,
  Above,
  BelowOrEqual,
  NoBits,  // The inputs have no set bit in common.
  SomeBits,
  Instance,  // (object, class): null fails.
  NotInstance,
  Castable,  // (object, class): null passes.
  NotCastable,
  Storable,  // (value, array)
  NotStorable,
  Subtype,  // (class, class)
  NotSubtype,
  Usable,  // (unused, class): it is initialised, or this thread is initialising it.
  NotUsable,
  Calm,  // StressDeopt does not fire here.
  NotCalm,
};

constexpr Predicate negate(Predicate predicate) { return static_cast<Predicate>(static_cast<uint8_t>(predicate) ^ 1); }
constexpr bool is_negative(Predicate predicate) { return (static_cast<uint8_t>(predicate) & 1) != 0; }
constexpr Predicate positive(Predicate predicate) { return is_negative(predicate) ? negate(predicate) : predicate; }
constexpr bool is_comparison(Predicate predicate) { return predicate <= Predicate::SomeBits; }
constexpr bool is_type_test(Predicate predicate) {
  return predicate >= Predicate::Instance && predicate <= Predicate::NotCastable;
}
// The comparison of integers that means the same with its inputs exchanged.
constexpr Predicate mirror(Predicate predicate) {
  using enum Predicate;
  constexpr Predicate kMirrors[] = {Equal, NotEqual,     Greater, LessOrEqual,  Less,   GreaterOrEqual,
                                    Above, BelowOrEqual, Below,   AboveOrEqual, NoBits, SomeBits};
  return kMirrors[static_cast<size_t>(predicate)];
}

enum class Rounding : uint8_t { Nearest, Down, Up };

enum NodeFlag : uint16_t {
  kExactClass = 1 << 0,     // A type test that subclasses fail.
  kNeverNull = 1 << 1,      // A type test whose object is not null.
  kImmutable = 1 << 2,      // An access to memory that is written at most once, before any load.
  kOrdered = 1 << 3,        // An access with the effect kOrders.
  kUnaliased = 1 << 4,      // A load of memory that may change, or be named, in ways that alias classes miss.
  kFullFence = 1 << 5,      // No later load may pass this store or fence.
  kNoCardMark = 1 << 6,     // A reference store that the collector need not hear of.
  kNoEffect = 1 << 7,       // A leaf call that only computes its result, perhaps from the objects it is given.
  kNonNegative = 1 << 8,    // An Int that is known to be.
  kArrayLength = 1 << 9,    // A load of one.
  kFaultsOnNull = 1 << 10,  // A null check that is made by touching the object.
  kAnyAccess = 1 << 11,     // A CallInterface that invokevirtual makes, which may select a method that is not public.
  kUnshaded = 1 << 12,      // A load of a referent that marking does not hear of, so it must not outlive a safepoint.
};

// Accesses in different classes never overlap. Arrays have one for each element type; fields share the rest.
inline constexpr uint8_t kAliasClasses = 32;

inline bool is_final(const Class* klass) {
  const Class* element = element_class_of(klass);
  return element->is(kFinal) || element->is_primitive();
}

// What is known of a reference.
struct Type {
  Class* klass = nullptr;  // If the object is not null, it is an instance of this.
  bool is_exact = false;
  bool is_non_null = false;

  static Type of(Class* klass) { return {.klass = klass, .is_exact = is_final(klass)}; }
  static Type exactly(Class* klass) { return {.klass = klass, .is_exact = true, .is_non_null = true}; }
};

// An object whose allocation was removed. Its parts are those that are ever written.
struct VirtualObject {
  struct Part {
    uint32_t offset;  // Or kLockCountPart or kBoxCachePart.
    BasicType type;
  };

  Class* klass;
  uint32_t length;  // Of an array.
  List<Part> parts;
};

// The live registers of one interpreter frame. The innermost snapshot may instead have no method, and give the state of
// virtual objects: each one's node, followed by the values of its parts.
struct Snapshot {
  Snapshot* caller;
  Method* method;
  uint32_t pc;
  bool has_handlers;  // An exception here may be caught in this frame or in one of `caller`.
  std::span<const Register> registers;
  std::span<Node*> values;
  uint32_t mark = 0;        // For walks that visit each snapshot once.
  uint32_t map_offset = 0;  // Where it was last written into the frame maps; 0 if nowhere.
};

struct SwitchCase {
  int32_t key;
  uint32_t successor;
};

struct Node {
  Opcode op;
  Kind kind;
  Predicate predicate = Predicate::Equal;
  Trap trap = Trap::Unreached;
  // The type in memory. A Reference is compressed; a full pointer is a Long with kind Reference.
  BasicType access = BasicType::Void;
  uint8_t scale = 0;
  uint8_t alias = 0;
  uint8_t lanes = 0;  // Not 0: it works on that many values of its kind at once.
  uint16_t flags = 0;
  uint32_t id = 0;
  std::span<Node*> inputs;
  int64_t value = 0;
  union {
    void* subject = nullptr;
    Class* klass;
    Method* method;
    Field* field;
    Handle* handle;
    VirtualObject* virtual_object;
    List<SwitchCase>* cases;  // By rising key.
  };
  Snapshot* snapshot = nullptr;  // On a memory access: where to go if it faults.
  Block* block = nullptr;
  Node* replacement = nullptr;  // Until Graph::apply_replacements(), users still name this node.
  Type type;

  [[nodiscard]] uint16_t effects() const {
    if (has(kNoEffect)) return kCalls | kFixed;
    uint16_t effects = kEffects[static_cast<size_t>(op)];
    if (has(kOrdered)) effects |= kOrders | kNeeded;
    if (has(kUnaliased)) effects |= kFixed;
    if (has(kFaultsOnNull)) effects |= kNeeded;
    return has(kImmutable) ? effects & ~kReads : effects;
  }
  [[nodiscard]] bool does(unsigned any_effect) const { return (effects() & any_effect) != 0; }
  [[nodiscard]] bool has(NodeFlag flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool is(Opcode opcode) const { return op == opcode; }
  [[nodiscard]] bool is_constant() const { return op <= Opcode::ObjectConstant; }
  [[nodiscard]] bool is_number(int64_t number) const { return op == Opcode::Constant && value == number; }
  [[nodiscard]] bool is_null() const { return op == Opcode::Constant && kind == Kind::Reference; }
  [[nodiscard]] bool is_vector() const { return lanes != 0; }
  [[nodiscard]] bool is_floating() const { return kind == Kind::Float || kind == Kind::Double; }

  [[nodiscard]] bool accesses_memory() const { return op >= Opcode::Load && op <= Opcode::CompareExchange; }
  [[nodiscard]] size_t base_position() const {
    if (op == Opcode::Load) return 0;
    return op == Opcode::CompareExchange ? 2 : 1;
  }
  [[nodiscard]] Node* base() const { return inputs[base_position()]; }
  [[nodiscard]] Node* index() const { return inputs.size() > base_position() + 1 ? inputs.back() : nullptr; }

  // The inputs, then the snapshot's values.
  template <typename Visit>
  void for_each_use(const Visit& visit) {
    for (Node*& input : inputs) visit(input);
    for (Snapshot* frame = snapshot; frame != nullptr; frame = frame->caller) {
      for (Node*& held : frame->values) visit(held);
    }
  }
  // The same, but for snapshots that already bear this mark.
  template <typename Visit>
  void for_each_new_use(uint32_t mark, const Visit& visit) {
    for (Node*& input : inputs) visit(input);
    for (Snapshot* frame = snapshot; frame != nullptr && frame->mark != mark; frame = frame->caller) {
      frame->mark = mark;
      for (Node*& held : frame->values) visit(held);
    }
  }
};

inline Node* resolve(Node* node) {
  while (node->replacement != nullptr) node = node->replacement;
  return node;
}

}  // namespace dewar::compiler
