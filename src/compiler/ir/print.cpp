// The graph as text, for -XX:PrintIR.
#include "base/format.h"
#include "compiler/code/routines.h"
#include "compiler/ir/graph.h"
#include "compiler/program.h"

namespace dewar::compiler {
namespace {

constexpr std::string_view kOpcodeNames[] = {
#define NODE(name, effects) #name,
#include "compiler/ir/opcodes.def"
#undef NODE
};

constexpr std::string_view kPredicateNames[] = {
    "Equal",    "NotEqual",     "Less",    "GreaterOrEqual", "Greater",  "LessOrEqual", "Below",    "AboveOrEqual",
    "Above",    "BelowOrEqual", "NoBits",  "SomeBits",       "Instance", "NotInstance", "Castable", "NotCastable",
    "Storable", "NotStorable",  "Subtype", "NotSubtype",     "Usable",   "NotUsable",   "Calm",     "NotCalm"};
static_assert(std::size(kPredicateNames) == static_cast<size_t>(Predicate::NotCalm) + 1);

constexpr std::string_view kFlagNames[] = {"exact",          "never-null",   "immutable", "ordered",      "unaliased",
                                           "fence",          "no-card-mark", "no-effect", "non-negative", "length",
                                           "faults-on-null", "any-access",   "unshaded"};
static_assert(kUnshaded == 1 << (std::size(kFlagNames) - 1));

std::string operand(const Node* node) {
  switch (node->op) {
    case Opcode::Constant: return node->is_null() ? "null" : format("{}", node->value);
    case Opcode::RecordConstant: return format("record({})", node->subject);
    case Opcode::Virtual: return format("virtual{}({})", node->value, node->virtual_object->klass->name());
    case Opcode::ObjectConstant: return format("object({})", node->handle->klass->name());
    default: return format("{}{}", static_cast<char>(node->kind), node->id);
  }
}

std::string detail(const Node& node) {
  switch (node.op) {
    case Opcode::Parameter: return format(" {}", node.value);
    case Opcode::Box:
    case Opcode::New: return format(" {}", node.klass->name());
    case Opcode::Guard:
    case Opcode::Deoptimize: return format(" {}", name_of(node.trap));
    case Opcode::CallDirect:
    case Opcode::CallVirtual:
    case Opcode::CallInterface:
    case Opcode::CallNative:
    case Opcode::CallBuiltin: return " " + qualified_name(*node.method);
    case Opcode::CallRoutine:
    case Opcode::CallLeaf: return format(" {}", name_of(static_cast<Routine>(node.value)));
    default: break;
  }
  if (!node.accesses_memory()) return "";
  if (node.field != nullptr) return format(" .{}", node.field->name());
  return format(" {}+{}", descriptor_letter(node.access), node.value);
}

void print_node(std::string& text, const Node& node) {
  text += node.kind == Kind::None ? "  " : format("  {} = ", operand(&node));
  text += kOpcodeNames[static_cast<size_t>(node.op)];
  if (node.is_vector()) text += format("*{}", node.lanes);
  text += detail(node);
  if (node.does(kTests)) text += format(" {}", kPredicateNames[static_cast<size_t>(node.predicate)]);
  for (const Node* input : node.inputs) text += " " + operand(input);
  for (size_t bit = 0; bit < std::size(kFlagNames); ++bit) {
    if (((node.flags >> bit) & 1) != 0) text += format(" [{}]", kFlagNames[bit]);
  }
  for (const Snapshot* frame = node.snapshot; frame != nullptr; frame = frame->caller) {
    text += frame->method != nullptr ? format(" {{{}@{}", frame->method->name(), frame->pc) : " {objects";
    for (size_t position = 0; position < frame->values.size(); ++position) {
      text += frame->method != nullptr ? format(" r{}=", frame->registers[position]) : " ";
      text += operand(frame->values[position]);
    }
    text += '}';
  }
}

}  // namespace

std::string print(const Graph& graph) {
  std::string text;
  for (const Block* block : graph.blocks) {
    text += format("B{}:", block->id);
    for (const Block* from : block->predecessors) text += format(" <B{}", from->id);
    if (block->loop != nullptr) text += format(" in loop B{}", block->loop->header->id);
    text += format(" x{:.3}", block->frequency);
    if (block->is_cold) text += " cold";
    for (const List<Node*>* list : {&block->phis, &block->nodes}) {
      for (const Node* node : *list) print_node(text += '\n', *node);
    }
    for (const Block* to : block->successors) text += format(" >B{}", to->id);
    text += '\n';
  }
  return text;
}

}  // namespace dewar::compiler
