// Frames record nothing about locks, so that locking stays cheap. But a frame must still unlock what it has locked:
// its locks are the operands of the unmatched MonitorExits ahead of it. Only objects that the thread owns are believed.
#include "services/held_locks.h"

#include <algorithm>

#include "compiler/code/virtual_objects.h"
#include "interpreter/register_code.h"
#include "runtime/frames.h"
#include "runtime/threads/monitors.h"

namespace dewar {
namespace {

uint32_t start_of_instruction(const Method& method, uint32_t pc) {
  for (uint32_t start = 0;;) {
    const uint32_t next = Instruction(method, start).next_pc();
    if (next > pc) return start;
    start = next;
  }
}

// Innermost first.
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

// Null if it is dead, or holds an object that the compiler did without.
Object* read_register(const CompiledFrame& frame, compiler::FrameMap map, Register wanted) {
  for (uint64_t count = map.rest.number(); count > 0; --count) {
    const uint64_t index = map.rest.number();
    const compiler::MappedValue value = compiler::read_value(frame, map.rest);
    if (index == wanted) return value.slot.as<Object*>();
  }
  return nullptr;
}

}  // namespace

std::vector<HeldLock> locks_held_by(Thread& thread) {
  std::vector<Object*> owned;
  for_each_locked_object(thread, [&](Object* object) { owned.push_back(object); });
  std::vector<HeldLock> locks;
  if (owned.empty()) return locks;

  int32_t depth = 0;
  const auto add_frame = [&](const Method& method, uint32_t pc, FunctionRef<Object*(Register)> read) {
    for (const Register index : registers_to_unlock(method, pc)) {
      if (Object* object = read(index); std::ranges::count(owned, object) != 0) locks.push_back({object, depth});
    }
    ++depth;
  };
  walk_frames(
      thread,
      [&](InterpreterFrame& frame) {
        add_frame(*frame.method, frame.pc - frame.method->code->units() - 1,
                  [&](Register index) { return frame.registers()[index].reference(); });
        return true;
      },
      [&](CompiledFrame& frame) {
        for (uint32_t offset = frame.code->exit_at(*pointer_to<uintptr_t>(frame.anchor)).frame_offset; offset != 0;) {
          const compiler::FrameMap map = frame.code->frame_at(offset);
          add_frame(*frame.code->method_of(map), map.pc,
                    [&](Register index) { return read_register(frame, map, index); });
          offset = map.caller_offset;
        }
        return true;
      });
  for (Object* object : owned) {
    if (std::ranges::count(locks, object, &HeldLock::object) == 0) locks.push_back({object, HeldLock::kNoFrame});
  }
  return locks;
}

}  // namespace dewar
