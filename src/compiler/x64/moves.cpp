// Moving values between registers, the frame and constants.
#include <algorithm>

#include "compiler/x64/emitter.h"

namespace dewar::compiler {
namespace {

bool is_float_register(Location location) { return location != kHome && location >= kXmm0; }

}  // namespace

Emitter::Place Emitter::place_of(const Node* value, Location location) const {
  if (location != kHome) return {location};
  if (value->is_constant()) return {.constant = value};
  DCHECK(allocation_.homes[value->id].slot != Home::kNoSlot);
  return {.slot = allocation_.homes[value->id].slot};
}

// Moves come before a node's code, never between a comparison and its use, so they may change the flags.
void Emitter::load_constant(Location to, const Node* constant) {
  if (is_float_register(to)) {
    if (constant->value == 0) return xorps(floating(to), floating(to));
    movsd(floating(to), ptr[rip]);
    return refer_to(literals_[constant->value]);
  }
  const Reg64 target(to);
  if (constant->is(Opcode::ObjectConstant)) {
    mov(target, absolute(kPlaceholder));
    relocate({Symbol::Kind::Root, constant->handle});
  } else if (constant->is(Opcode::RecordConstant)) {
    mov(target.cvt32(), kPlaceholder);
    relocate({Symbol::Kind::Record, constant->klass});
  } else if (constant->value == 0) {
    xor_(target.cvt32(), target.cvt32());
  } else {
    mov(target, is_wide(constant->kind) ? constant->value : static_cast<uint32_t>(constant->value));
  }
}

// Uses r10 between two words of memory.
void Emitter::transfer(const Transfer& transfer) {
  const auto& [from, to, kind, vector_bytes] = transfer;
  if (from == to) return;
  if (vector_bytes != 0) return transfer_vector(transfer);
  if (to.location == kHome) {
    if (is_float_register(from.location)) return movsd(slot_address(to.slot), floating(from.location));
    if (from.location == kHome) this->transfer({from, {kR10}, kind});
    return mov(slot_address(to.slot), general(from.location == kHome ? Location{kR10} : from.location, kind));
  }
  if (from.constant != nullptr) return load_constant(to.location, from.constant);
  if (is_float_register(to.location)) {
    if (from.location != kHome) return movaps(floating(to.location), floating(from.location));
    return kind == Kind::Float ? movss(floating(to.location), slot_address(from.slot))
                               : movsd(floating(to.location), slot_address(from.slot));
  }
  if (from.location == kHome) return mov(general(to.location, kind), slot_address(from.slot));
  mov(general(to.location, kind), general(from.location, kind));
}

// Each target is written once nothing else needs to read it. What remains are cycles, which a scratch register opens.
void Emitter::transfer_all(List<Transfer>& transfers) {
  std::erase_if(transfers, [](const Transfer& each) { return each.from == each.to; });
  while (!transfers.empty()) {
    const size_t count = transfers.size();
    for (size_t position = count; position-- > 0;) {
      if (std::ranges::find(transfers, transfers[position].to, &Transfer::from) != transfers.end()) continue;
      transfer(transfers[position]);
      transfers[position] = transfers.back();
      transfers.pop_back();
    }
    if (transfers.size() != count) continue;
    const Transfer opened = transfers.back();
    const Place scratch{opened.vector_bytes != 0 || opened.kind == Kind::Float || opened.kind == Kind::Double
                            ? kFloatScratch
                            : Location{kR11}};
    transfer({opened.from, scratch, opened.kind, opened.vector_bytes});
    transfers.back().from = scratch;
  }
}

void Emitter::emit_moves(std::span<const Move> moves, bool at_once) {
  if (moves.empty()) return;
  transfers_.clear();
  for (const Move& move : moves) {
    if (allocation_.is_needless(move)) continue;
    transfers_.push_back({place_of(move.source, move.from), place_of(move.target, move.to), move.source->kind,
                          vector_bytes(*move.source)});
  }
  if (at_once) return transfer_all(transfers_);
  for (const Transfer& each : transfers_) transfer(each);
}

std::optional<int32_t> Emitter::immediate(size_t position) const {
  const Node* value = input(position);
  if (!value->is(Opcode::Constant) || value->value != static_cast<int32_t>(value->value)) return std::nullopt;
  return static_cast<int32_t>(value->value);
}

void Emitter::with_operand(size_t position, FunctionRef<void(const Operand&)> emit) {
  const Node* value = input(position);
  const Place place = operand_place(position);
  if (place.location != kHome) return value->is_floating() ? emit(in_float(position)) : emit(in(position));
  if (place.constant == nullptr) return emit((is_wide(value->kind) ? qword : dword)[rsp + size_t{8} * place.slot]);
  if (value->is(Opcode::RecordConstant)) {
    load_constant(kR11, value);
    return emit(r11d);
  }
  if (value->is(Opcode::ObjectConstant)) {
    emit(qword[Xbyak::RegExp(kPlaceholder)]);
    return relocate({Symbol::Kind::Root, value->handle});
  }
  emit((is_wide(value->kind) ? qword : dword)[rip]);
  refer_to(literals_[value->value]);
}

}  // namespace dewar::compiler
