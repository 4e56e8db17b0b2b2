// Collects a method's units, sites, positions and handlers, and packs them.
#include "interpreter/translator/code_buffer.h"

#include <algorithm>

#include "runtime/frames.h"

namespace dewar {

CodeBuffer::CodeBuffer(size_t bytecode_length) {
  units_.reserve((2 * bytecode_length) + 16);
  sites_.reserve(bytecode_length / 4);
  positions_.reserve(bytecode_length / 4);
  calls_.reserve(bytecode_length / 4);
}

void CodeBuffer::emit(Op op, std::initializer_list<Unit> operands) {
  if ((info_of(op).flags & kThrows) != 0) positions_.push_back({pc(), bytecode_index_});
  instruction_pc_ = pc();
  append(static_cast<Unit>(op));
  for (const Unit operand : operands) append(operand);
}

void CodeBuffer::append_word(uint32_t word) {
  append(0);
  append(0);
  set_word(pc() - 2, word);
}

void CodeBuffer::set_word(uint32_t pc, uint32_t word) { std::memcpy(&units_[pc], &word, sizeof word); }

void CodeBuffer::emit_call(Op op, Unit site, std::span<const Register> arguments) {
  calls_.push_back(pc());
  emit(op, {site, 0, static_cast<Unit>(arguments.size())});
  for (const Register argument : arguments) append(argument);
  for (size_t count = arguments.size(); count < CallLayout::kPaddedArguments; ++count) append(0);
}

Unit CodeBuffer::add_site(uint16_t constant_index) {
  sites_.push_back({.constant_index = constant_index});
  return static_cast<Unit>(sites_.size() - 1);
}

void CodeBuffer::add_handler(const Handler& handler) {
  if (handler.start == handler.end) return;
  if (!handlers_.empty()) {
    Handler& last = handlers_.back();
    if (last.end == handler.start && last.target == handler.target && last.catch_type == handler.catch_type) {
      last.end = handler.end;
      return;
    }
  }
  handlers_.push_back(handler);
}

const RegisterCode* CodeBuffer::publish(Method& method, uint32_t local_count, uint32_t register_count) {
  const size_t frame_slots = (sizeof(InterpreterFrame) / sizeof(Slot)) + register_count;
  if (is_too_large() || frame_slots > UINT16_MAX) return nullptr;
  for (const uint32_t call : calls_) units_[call + CallLayout::kFrameSlots] = static_cast<Unit>(frame_slots);
  if (!loop_heads_.empty()) {
    // Where a loop starts with an instruction that throws, that instruction's position stands.
    std::ranges::sort(loop_heads_, {}, &Position::pc);
    std::vector<Position> merged(positions_.size() + loop_heads_.size());
    std::ranges::merge(positions_, loop_heads_, merged.begin(), {}, &Position::pc, &Position::pc);
    positions_ = std::move(merged);
    positions_.erase(std::ranges::unique(positions_, {}, &Position::pc).begin(), positions_.end());
  }
  const RegisterCode header{.unit_count = pc(),
                            .handler_count = static_cast<uint32_t>(handlers_.size()),
                            .position_count = static_cast<uint32_t>(positions_.size()),
                            .frame_bytes = static_cast<uint32_t>(frame_slots * sizeof(Slot)),
                            .register_count = static_cast<uint16_t>(register_count),
                            .local_count = static_cast<uint16_t>(local_count),
                            .site_count = static_cast<uint16_t>(sites_.size()),
                            .has_loops = !loop_heads_.empty()};
  units_.resize(align_up(units_.size(), 2));

  const Locked locked(publishers_lock);
  if (method.code != nullptr) return method.code;
  RecordArena& arena = method.holder->owner->arena;
  const auto parts = {std::as_bytes(std::span(&header, 1)), std::as_bytes(std::span(units_)),
                      std::as_bytes(std::span(handlers_)), std::as_bytes(std::span(positions_))};
  size_t size = 0;
  for (const auto part : parts) size += part.size();
  void* code = arena.allocate(size);
  auto* cursor = static_cast<std::byte*>(code);
  for (const auto part : parts) cursor = std::ranges::copy(part, cursor).out;
  method.sites = arena.make_span<Site>(sites_.size()).data;
  std::ranges::copy(sites_, method.sites.get());
  store_release(method.code, static_cast<const RegisterCode*>(code));
  return method.code;
}

}  // namespace dewar
