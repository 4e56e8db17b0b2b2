// A depth-first search that stops at code which has never run.
#include "compiler/builder/method_flow.h"

#include <algorithm>

#include "compiler/history.h"
#include "interpreter/units.h"

namespace dewar::compiler {
namespace {

std::span<const Register> list_of(const BitSet& set) {
  size_t count = 0;
  set.for_each([&](size_t /*index*/) { ++count; });
  const std::span<Register> registers = make_array<Register>(count);
  count = 0;
  set.for_each([&](size_t index) { registers[count++] = static_cast<Register>(index); });
  return registers;
}

}  // namespace

bool MethodFlow::marks_its_site(const Instruction& instruction) {
  const Op op = instruction.op();
  return (op >= Op::LoadConstant && op <= Op::LoadConstantDouble) || (op >= Op::GetInt && op <= Op::NewMultiArray) ||
         (op >= Op::InvokeStatic && op <= Op::InvokeLinked);
}

MethodFlow::MethodFlow(Program& program, Method& method, uint32_t entry_pc, bool may_prune)
    : flow(method),
      prunes(may_prune && Program::is_profiled(method)),
      catches(has_trait(method, kCatches)),
      method_(method),
      regions_(flow.blocks().size()) {
  struct Visit {
    uint32_t number;
    size_t next_edge = 0;
  };
  List<Visit> path;
  List<bool> is_on_path(regions_.size());
  Map<uint32_t, List<uint32_t>> latches;
  const auto enter = [&](uint32_t number) {
    scan(program, number);
    is_on_path[number] = true;
    path.push_back({number});
  };
  enter(flow.block_at(entry_pc));
  while (!path.empty()) {
    const uint32_t number = path.back().number;
    const FlowBlock& block = flow.blocks()[number];
    const size_t handler_count = catches ? block.handlers.size() : 0;
    const size_t edge = path.back().next_edge++;
    if (regions_[number].is_pruned || edge == handler_count + block.successors.size()) {
      is_on_path[number] = false;
      order_.push_back(number);
      path.pop_back();
      continue;
    }
    const uint32_t next = edge < handler_count ? block.handlers[edge] : block.successors.rbegin()[edge - handler_count];
    regions_[next].predecessors.push_back(number);
    if (is_on_path[next]) latches[next].push_back(number);
    if (!regions_[next].is_reached) enter(next);
  }
  std::ranges::reverse(order_);
  for (const auto& [header, sources] : latches) find_loop(header, sources);
}

void MethodFlow::scan(Program& program, uint32_t number) {
  const FlowBlock& block = flow.blocks()[number];
  Region& region = regions_[number];
  region.is_reached = true;
  region.live_in = list_of(block.live_in);
  bool is_undecided = prunes;
  uint32_t count = 0;
  for (uint32_t pc = block.start; pc < block.end;) {
    const Instruction instruction(method_, pc);
    if (!is_probe(instruction.op())) ++count;
    region.is_handler |= instruction.op() == Op::Catch;
    region.ends_in_throw = instruction.op() == Op::Throw;
    if (is_undecided && marks_its_site(instruction)) {
      is_undecided = false;
      region.is_pruned = !region.is_handler && program.has_never_run(method_, instruction) &&
                         !program.has_trapped(method_, block.start, Trap::Unreached);
      if (region.is_pruned) return;
    }
    pc = instruction.next_pc();
  }
  size += region.size = count;
}

// The body is all that reaches a latch without passing the header.
void MethodFlow::find_loop(uint32_t header, std::span<const uint32_t> latches) {
  Region& head = regions_[header];
  head.is_header = true;
  head.assigned = make_array<bool>(method_.code->register_count);
  List<bool> is_in_body(regions_.size());
  List<uint32_t> work(latches.begin(), latches.end());
  work.push_back(header);
  while (!work.empty()) {
    const uint32_t number = work.back();
    work.pop_back();
    if (is_in_body[number]) continue;
    is_in_body[number] = true;
    Region& region = regions_[number];
    ++region.loop_depth;
    for (const Step& step : steps(number)) {
      if (step.instruction.result_kind() != Kind::None) head.assigned[step.instruction.result()] = true;
    }
    if (number == header) continue;
    is_irreducible |= number == order_[0];
    work.insert(work.end(), region.predecessors.begin(), region.predecessors.end());
  }
}

std::span<const Step> MethodFlow::steps(uint32_t number) {
  List<Step>& found = regions_[number].steps;
  if (!found.empty()) return found;
  flow.walk_backwards(number, [&](const Instruction& instruction, const BitSet& before, const BitSet& across) {
    found.push_back(instruction.is(kThrows) ? Step{instruction, list_of(before), list_of(across)} : Step{instruction});
  });
  std::ranges::reverse(found);
  return found;
}

}  // namespace dewar::compiler
