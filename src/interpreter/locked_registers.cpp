// Follows every path onwards, handlers too.
#include "interpreter/locked_registers.h"

#include <algorithm>

namespace dewar {
namespace {

uint32_t start_of_instruction(const Method& method, uint32_t pc) {
  for (uint32_t start = 0;;) {
    const uint32_t next = Instruction(method, start).next_pc();
    if (next > pc) return start;
    start = next;
  }
}

}  // namespace

std::vector<Register> registers_to_unlock(const Method& method, uint32_t pc) {
  struct Path {
    uint32_t pc;
    uint32_t later_locks;
  };
  const RegisterCode& code = *method.code;
  std::vector<Register> found;
  if (code.handler_count == 0) return found;  // An exception must unlock too.
  std::vector<bool> is_seen(code.unit_count);
  for (std::vector<Path> paths{{start_of_instruction(method, pc), 0}}; !paths.empty();) {
    auto [at, later_locks] = paths.back();
    paths.pop_back();
    if (at >= code.unit_count || is_seen[at]) continue;
    is_seen[at] = true;
    for (const Handler& handler : code.handlers()) {
      if (at < handler.start || at >= handler.end) continue;
      paths.push_back({handler.target, later_locks});
      if (handler.catch_type == 0) break;
    }
    const Instruction instruction(method, at);
    if (instruction.op() == Op::MonitorEnter) {
      ++later_locks;
    } else if (instruction.op() == Op::MonitorExit && later_locks > 0) {
      --later_locks;
    } else if (instruction.op() == Op::MonitorExit && std::ranges::count(found, instruction.inputs()[0]) == 0) {
      found.push_back(instruction.inputs()[0]);
    }
    if (instruction.is(kBranches)) {
      paths.push_back({instruction.target(), later_locks});
      instruction.for_each_case([&](int32_t /*key*/, uint32_t target) { paths.push_back({target, later_locks}); });
    }
    if (!instruction.is(kEndsFlow)) paths.push_back({instruction.next_pc(), later_locks});
  }
  return found;
}

}  // namespace dewar
