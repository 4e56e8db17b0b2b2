// Which registers of an interpreter frame hold references: worked out when a collection first finds a frame at that
// pc, then kept with the method.
//
// A temporary counts while it is live. A local counts for as long as it holds a reference, even if it is never read
// again, because programs keep locks, sockets and loggers alive that way in a `main` that is never compiled.
#include "interpreter/flow.h"
#include "runtime/upcalls.h"

namespace dewar {
namespace {

struct ReferenceMap {
  Near<ReferenceMap> next;
  uint32_t saved_pc;
  uint32_t count;

  std::span<Register> registers() { return {reinterpret_cast<Register*>(this + 1), count}; }
};

uint32_t saved_pc_of(const InterpreterFrame& frame) {
  return static_cast<uint32_t>(frame.pc - frame.method->code->units());
}

std::vector<Register> find_references(const Method& method, uint32_t saved_pc) {
  const uint32_t pc = saved_pc - 1;
  Flow flow(method);
  const std::vector<Kind> kinds = flow.kinds_at(pc);
  std::vector<Register> references;
  flow.walk_backwards(
      flow.block_at(pc), [&](const Instruction& instruction, const BitSet& before, const BitSet& across) {
        if (pc < instruction.pc() || pc >= instruction.next_pc()) return;
        // Once a call is under way, the arguments are the callee's.
        const BitSet& live = instruction.is_call() && saved_pc == instruction.next_pc() ? across : before;
        for (size_t index = 0; index < kinds.size(); ++index) {
          if (kinds[index] == Kind::Reference && (index < method.code->local_count || live.has(index))) {
            references.push_back(static_cast<Register>(index));
          }
        }
      });
  return references;
}

ReferenceMap& map_at(Method& method, uint32_t saved_pc) {
  for (auto* map = pointer_to<ReferenceMap>(load_acquire(method.reference_maps)); map != nullptr; map = map->next) {
    if (map->saved_pc == saved_pc) return *map;
  }
  const std::vector<Register> references = find_references(method, saved_pc);
  void* memory = method.holder->owner->arena.allocate(sizeof(ReferenceMap) + (references.size() * sizeof(Register)));
  auto* map = new (memory) ReferenceMap{{}, saved_pc, static_cast<uint32_t>(references.size())};
  std::ranges::copy(references, map->registers().begin());
  // Two workers may race; the map that is lost is made again.
  map->next = Near<ReferenceMap>::from_bits(load_acquire(method.reference_maps));
  store_release(method.reference_maps, Near(map).bits());
  return *map;
}

}  // namespace

uint32_t bytecode_index_of(InterpreterFrame& frame) {
  return frame.method->code->bytecode_index(saved_pc_of(frame) - 1);
}

void visit_references(InterpreterFrame& frame, RootVisitor visit) {
  for (const Register index : map_at(*frame.method, saved_pc_of(frame)).registers())
    visit(frame.registers()[index].reference());
}

}  // namespace dewar
