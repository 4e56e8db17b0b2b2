// Replaces each phi that merges one value, perhaps with itself, by that value.
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

Node* only_input(Node* phi) {
  Node* only = nullptr;
  for (Node* input : phi->inputs) {
    input = resolve(input);
    if (input == phi || input == only) continue;
    if (only != nullptr) return nullptr;
    only = input;
  }
  return only;
}

}  // namespace

void remove_redundant_phis(const Compilation& compilation) {
  bool found_any = false;
  for (bool found = true; found; found_any |= found) {
    found = false;
    for (const Block* block : compilation.graph.blocks) {
      for (Node* phi : block->phis) {
        if (phi->replacement != nullptr) continue;
        phi->replacement = only_input(phi);
        found |= phi->replacement != nullptr;
      }
    }
  }
  if (found_any) compilation.graph.apply_replacements();
}

}  // namespace dewar::compiler
