// Drops the stores of 0 and null into a new object, whose memory was cleared before it was handed out.
#include <bitset>

#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

constexpr int64_t kWatchedBytes = 128;

bool is_plain_store(const Node& node, const Node* object) {
  return node.is(Opcode::Store) && node.base() == object && node.index() == nullptr && !node.is_vector() &&
         node.snapshot == nullptr && !node.has(kOrdered) && node.value >= 0 && node.value < kWatchedBytes;
}

}  // namespace

void remove_zero_stores(const Compilation& compilation) {
  for (Block* block : compilation.graph.blocks) {
    const Node* fresh = nullptr;  // Since it was made, nothing has been written but at its offsets in `written`.
    std::bitset<kWatchedBytes> written;
    for (Node*& node : block->nodes) {
      if (node->is(Opcode::New) || node->is(Opcode::NewArray)) {
        fresh = node;
        written.reset();
      } else if (is_plain_store(*node, fresh)) {
        const auto bytes = std::bitset<kWatchedBytes>((1U << (1 << size_shift(node->access))) - 1) << node->value;
        if (node->inputs[0]->is_number(0) && (written & bytes).none()) {
          node = nullptr;
        } else {
          written |= bytes;
        }
      } else if (node->does(kWrites | kOrders | kCalls | kSafepoint)) {
        fresh = nullptr;
      }
    }
    std::erase(block->nodes, nullptr);
  }
}

}  // namespace dewar::compiler
