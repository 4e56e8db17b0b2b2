// A frame changes only while it is the newest, so a caller keeps the values that it had at its call.
#include "services/trace/stacks.h"

#include <algorithm>

#include "runtime/upcalls.h"

namespace dewar::trace {
namespace {

BasicType type_of(Kind kind) {
  return kind == Kind::Reference ? BasicType::Reference : basic_type_of(static_cast<char>(kind));
}

}  // namespace

void Stack::push(const Place& place, const Probe* step) {
  Method& method = *place.method;
  MethodEntry& entry = area_.entry_of(method);
  std::vector<Number> references;
  List locals;
  List operands;
  if (entry.is_stepped && place.interpreted != nullptr) {
    const Slot* registers = place.interpreted->registers();
    const std::vector<Kind> kinds = entry.flow->kinds_at(place.interpreted->pc - 1 - method.code->units());
    bool is_second_half = false;
    for (const Register local : entry.local_registers) {
      const Kind kind = is_second_half ? Kind::None : kinds[local];
      locals.add(kind == Kind::None ? "" : objects_.describe(type_of(kind), registers[local], references));
      is_second_half = kind == Kind::Long || kind == Kind::Double;
    }
    for (uint32_t position = 0; step != nullptr && position < step->operand_kinds.size(); ++position) {
      operands.add(objects_.describe(type_of(static_cast<Kind>(step->operand_kinds[position])),
                                     registers[method.code->local_count + position], references));
    }
  }
  const int line = method.is(kNative) ? -1 : method.holder->image->line_number(method.image(), place.bytecode_index);
  const List description = List::of(entry.number, place.bytecode_index, line, locals, operands);
  const uint64_t hash_with_callers = (hash() * 31) + std::hash<std::string>()(description.json());
  frames_.push_back({place, description, std::move(references), hash_with_callers});
}

void Stack::read(Thread& thread, const Probe* step) {
  std::vector<Place> places;
  walk_frames(
      thread,
      [&](InterpreterFrame& frame) {
        places.push_back({frame.method, bytecode_index_of(frame), &frame});
        return true;
      },
      [&](CompiledFrame& frame) {
        return visit_methods(frame, [&](const JavaFrame& inlined) {
          places.push_back({inlined.method, inlined.bytecode_index, nullptr});
          return true;
        });
      });
  std::ranges::reverse(places);
  size_t kept = std::ranges::mismatch(places, frames_, {}, {}, &Frame::place).in1 - places.begin();
  if (step != nullptr) kept = std::min(kept, places.size() - 1);
  frames_.erase(frames_.begin() + static_cast<ptrdiff_t>(kept), frames_.end());
  unchanged_count_ = std::min(unchanged_count_, kept);
  for (const Place& place : std::span(places).subspan(kept)) push(place, &place == &places.back() ? step : nullptr);
}

void Stack::record_changes(Records& records, Number thread) {
  if (unchanged_count_ == frames_.size() && recorded_count_ == frames_.size()) return;
  List pushed;
  for (const Frame& frame : std::span(frames_).subspan(unchanged_count_)) pushed.add(frame.description);
  records.add("frames", thread, unchanged_count_, pushed);
  unchanged_count_ = recorded_count_ = frames_.size();
}

void Stack::add_references(std::vector<Number>& roots) const {
  for (auto frame = frames_.rbegin(); frame != frames_.rend(); ++frame) {
    roots.insert(roots.end(), frame->references.begin(), frame->references.end());
  }
}

}  // namespace dewar::trace
