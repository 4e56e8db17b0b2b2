// One walk to find the allocations, and one over their users.
#include "compiler/passes/escapes.h"

#include <algorithm>
#include <optional>

namespace dewar::compiler {
namespace {

constexpr int64_t kMostElements = 16;
constexpr size_t kMostParts = 24;

using Part = VirtualObject::Part;

std::optional<VirtualObject> describe(const Node& node) {
  if (node.is(Opcode::New) && node.klass->shape == Shape::Instance) return VirtualObject{node.klass};
  if (node.is(Opcode::Box)) {
    const Field& value = *node.klass->find_field("value");
    return VirtualObject{node.klass, 0, {{value.offset, value.type}, {kBoxCachePart, BasicType::Reference}}};
  }
  if (!node.is(Opcode::NewArray) || !node.inputs[0]->is(Opcode::Constant) ||
      !node.inputs[1]->is(Opcode::RecordConstant)) {
    return std::nullopt;
  }
  const int64_t length = node.inputs[0]->value;
  if (length < 0 || length > kMostElements) return std::nullopt;
  return VirtualObject{node.inputs[1]->klass, static_cast<uint32_t>(length)};
}

// Nothing if the user needs the object's address.
std::optional<Part> part_used(const Candidate& candidate, const Node& user, size_t position) {
  if (candidate.allocation->is(Opcode::Box)) return std::nullopt;
  if (is_monitor(user)) return Part{kLockCountPart, BasicType::Int};
  if ((!user.is(Opcode::Load) && !user.is(Opcode::Store)) || position != user.base_position() ||
      user.index() != nullptr) {
    return std::nullopt;
  }
  const Class& klass = *candidate.object.klass;
  const size_t start = klass.is_array() ? Array::kDataOffset : sizeof(Object);
  const size_t end = klass.is_array() ? start + (candidate.object.length << klass.element_shift) : klass.instance_size;
  const auto offset = static_cast<size_t>(user.value);
  if (offset < start || offset > end - (size_t{1} << size_shift(user.access))) return std::nullopt;
  return Part{static_cast<uint32_t>(offset), user.access};
}

bool overlap(const Part& first, const Part& second) {
  const auto end = [](const Part& part) { return part.offset + (1U << size_shift(part.type)); };
  return first.offset < end(second) && second.offset < end(first);
}

void note_access(Candidate& candidate, List<Part>& accessed, const Node& user, const Part& part) {
  const auto is_same = [&](const Part& other) { return other.offset == part.offset && other.type == part.type; };
  if (std::ranges::none_of(accessed, is_same)) {
    candidate.is_irregular |= accessed.size() == kMostParts ||
                              std::ranges::any_of(accessed, [&](const Part& other) { return overlap(part, other); });
    accessed.push_back(part);
  }
  if (user.is(Opcode::Load)) return;
  candidate.changes_later |= user.block != candidate.allocation->block;
  if (std::ranges::any_of(candidate.object.parts, is_same)) return;
  candidate.object.parts.push_back(part);
  candidate.writers.push_back(&user);
}

}  // namespace

Escapes::Escapes(const Graph& graph) : by_node_(make_array<Candidate*>(graph.node_count())) {
  for (const Block* block : graph.blocks) {
    const auto enters_cycle_aside = [&](const Block* from) { return from->id >= block->id && !block->dominates(from); };
    if (std::ranges::any_of(block->predecessors, enters_cycle_aside)) {
      drop_if([](const Candidate& /*candidate*/) { return true; });
      return;
    }
    for (Node* node : block->nodes) {
      if (const auto object = describe(*node))
        candidates.push_back(by_node_[node->id] = make<Candidate>(node, *object));
    }
  }
  if (candidates.empty()) return;
  Map<const Candidate*, List<Part>> accessed;
  for (Block* block : graph.blocks) {
    for (const List<Node*>* list : {&block->phis, &block->nodes}) {
      for (const Node* user : *list) {
        for (size_t position = 0; position < user->inputs.size(); ++position) {
          Candidate* candidate = candidate_of(user->inputs[position]);
          if (candidate == nullptr || candidate->is_irregular) continue;
          if (const std::optional<Part> part = part_used(*candidate, *user, position)) {
            note_access(*candidate, accessed[candidate], *user, *part);
          } else {
            candidate->escapes.push_back(user->is(Opcode::Phi) ? block->predecessors[position] : block);
          }
        }
      }
    }
  }
  drop_if([](const Candidate& candidate) { return candidate.is_irregular; });
}

}  // namespace dewar::compiler
