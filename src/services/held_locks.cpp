// Gives each lock to the frame that will unlock it. Only objects that the thread owns are believed.
#include "services/held_locks.h"

#include <algorithm>

#include "compiler/code/virtual_objects.h"
#include "interpreter/locked_registers.h"
#include "runtime/frames.h"
#include "runtime/threads/monitors.h"

namespace dewar {
namespace {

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
