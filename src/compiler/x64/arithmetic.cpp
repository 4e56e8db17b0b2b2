// Arithmetic and conversions.
#include <bit>

#include "compiler/x64/emitter.h"

namespace dewar::compiler {

// For an instruction that overwrites its first operand. Puts the first input in the result register, and returns
// where the second then is: kHome if it is where it was.
Location Emitter::first_in_result() {
  const Location result = placed_->result;
  if (placed_->operands[0] == result) return kHome;
  Location second = kHome;
  if (node().inputs.size() > 1 && placed_->operands[1] == result) {
    if (node().does(kCommutes)) return placed_->operands[0];
    second = node().is_floating() ? kFloatScratch : Location{kR11};
    load_input(second, 1);
  }
  load_input(result, 0);
  return second;
}

void Emitter::emit_integer() {
  const auto source = [&] { return in(0); };
  const auto same_width = [&] { return general(placed_->result, input(0)->kind); };
  switch (node().op) {
    case Opcode::MultiplyHigh:
    case Opcode::Divide:
    case Opcode::Remainder: return emit_wide_operation();
    case Opcode::ShiftLeft:
    case Opcode::ShiftRight:
    case Opcode::ShiftRightUnsigned:
    case Opcode::RotateLeft: return emit_shift();
    case Opcode::Negate: first_in_result(); return neg(out());
    case Opcode::ReverseBytes: first_in_result(); return bswap(out());
    case Opcode::CountBits: return popcnt(same_width(), source());
    case Opcode::LeadingZeros: return lzcnt(same_width(), source());
    case Opcode::TrailingZeros: return tzcnt(same_width(), source());
    default: return emit_simple_binary();
  }
}

void Emitter::emit_simple_binary() {
  const Opcode op = node().op;
  const auto apply = [&](const auto& right) {
    switch (op) {
      case Opcode::Add: return add(out(), right);
      case Opcode::Subtract: return sub(out(), right);
      case Opcode::And: return and_(out(), right);
      case Opcode::Or: return or_(out(), right);
      default: return xor_(out(), right);
    }
  };
  const bool overwrites = placed_->operands[0] == placed_->result;
  const Xbyak::Reg32 narrow_result = out64().cvt32();
  if (const std::optional<int32_t> number = immediate(1)) {
    if (op == Opcode::Multiply) return emit_multiplication_by(*number);
    if (op == Opcode::Add && !overwrites) return lea(out(), ptr[in64(0) + static_cast<size_t>(int64_t{*number})]);
    if (op == Opcode::And && *number == UINT8_MAX) return movzx(narrow_result, in(0).cvt8());
    if (op == Opcode::And && *number == UINT16_MAX) return movzx(narrow_result, in(0).cvt16());
    load_input(placed_->result, 0);
    return apply(static_cast<uint32_t>(*number));
  }
  if (op == Opcode::And && input(1)->is_number(UINT32_MAX)) return mov(narrow_result, in(0).cvt32());
  if (op == Opcode::Add && !overwrites && placed_->operands[1] != kHome) return lea(out(), ptr[in64(0) + in64(1)]);
  const auto finish = [&](const Operand& right) { op == Opcode::Multiply ? imul(out(), right) : apply(right); };
  const Location second = first_in_result();
  second != kHome ? finish(general(second, node().kind)) : with_operand(1, finish);
}

// Hash functions wait for each product, and these forms are ready sooner than `imul`.
void Emitter::emit_multiplication_by(int32_t factor) {
  if (factor == 3 || factor == 5 || factor == 9) return lea(out(), ptr[in64(0) + in64(0) * (factor - 1)]);
  const bool is_below_power = factor > 0 && std::has_single_bit(static_cast<uint32_t>(factor) + 1);
  if (!is_below_power || !is_hot()) return imul(out(), in(0), factor);
  const Reg32e product = general(kR10, node().kind);
  mov(product, in(0));
  shl(product, std::countr_one(static_cast<uint32_t>(factor)));
  sub(product, in(0));
  mov(out(), product);
}

void Emitter::emit_shift() {
  const Opcode op = node().op;
  const auto apply = [&](const Reg32e& value, const auto& count) {
    switch (op) {
      case Opcode::ShiftLeft: return shl(value, count);
      case Opcode::ShiftRight: return sar(value, count);
      case Opcode::ShiftRightUnsigned: return shr(value, count);
      default: return rol(value, count);
    }
  };
  if (const std::optional<int32_t> count = immediate(1)) {
    load_input(placed_->result, 0);
    return apply(out(), *count & (is_wide(node().kind) ? 63 : 31));
  }
  if (has_flexible_shifts_ && op != Opcode::RotateLeft) {
    if (placed_->operands[1] == kHome) load_input(kR11, 1);
    const Reg32e count = general(placed_->operands[1] == kHome ? Location{kR11} : placed_->operands[1], node().kind);
    if (op == Opcode::ShiftLeft) return shlx(out(), in(0), count);
    return op == Opcode::ShiftRight ? sarx(out(), in(0), count) : shrx(out(), in(0), count);
  }
  load_input(kR10, 0);
  mov(r11, rcx);
  load_input(kRcx, 1);
  apply(general(kR10, node().kind), cl);
  mov(rcx, r11);
  mov(out(), general(kR10, node().kind));
}

// These use rax and rdx, which are put back afterwards.
void Emitter::emit_wide_operation() {
  const Kind kind = node().kind;
  const Reg32e right = general(kR11, kind);
  load_input(kR11, 1);
  mov(r10, rax);
  push(rdx);
  load_input(kRax, 0);
  if (node().is(Opcode::MultiplyHigh)) {
    imul(right);
  } else {
    // The lowest number divided by -1 would trap.
    Target divides{true};
    Target done{true};
    cmp(right, -1);
    jump(divides, Flags::NotEqual);
    neg(general(kRax, kind));
    xor_(edx, edx);
    jump(done);
    bind(divides);
    is_wide(kind) ? cqo() : cdq();
    idiv(right);
    bind(done);
  }
  mov(right, general(node().is(Opcode::Divide) ? kRax : kRdx, kind));
  pop(rdx);
  mov(rax, r10);
  mov(out(), right);
}

void Emitter::emit_float() {
  const Node& current = node();
  const bool is_double = current.kind == Kind::Double;
  const Xmm result = out_float();
  if (current.is(Opcode::FusedMultiplyAdd)) {
    movaps(xmm15, in_float(2));
    is_double ? vfmadd231sd(xmm15, in_float(0), in_float(1)) : vfmadd231ss(xmm15, in_float(0), in_float(1));
    return movaps(result, xmm15);
  }
  const Location second = first_in_result();
  const auto apply = [&](const Operand& right) {
    switch (current.op) {
      case Opcode::Add: return is_double ? addsd(result, right) : addss(result, right);
      case Opcode::Subtract: return is_double ? subsd(result, right) : subss(result, right);
      case Opcode::Multiply: return is_double ? mulsd(result, right) : mulss(result, right);
      default: return is_double ? divsd(result, right) : divss(result, right);
    }
  };
  const auto load_mask = [&](int64_t bits) {
    movsd(xmm15, ptr[rip]);
    refer_to(literals_[bits]);
  };
  switch (current.op) {
    case Opcode::Negate: load_mask(is_double ? INT64_MIN : INT32_MIN); return xorps(result, xmm15);
    case Opcode::Absolute: load_mask(is_double ? INT64_MAX : INT32_MAX); return andps(result, xmm15);
    case Opcode::SquareRoot: return sqrtsd(result, result);
    case Opcode::Round: return roundsd(result, result, kRoundQuietly | current.value);
    default: return second != kHome ? apply(floating(second)) : with_operand(1, apply);
  }
}

void Emitter::emit_conversion() {
  const Node& current = node();
  const Kind from = input(0)->kind;
  if (current.is(Opcode::Narrow)) {
    if (current.access == BasicType::Char) return movzx(out(), in(0).cvt16());
    return current.access == BasicType::Short ? movsx(out(), in(0).cvt16()) : movsx(out(), in(0).cvt8());
  }
  if (current.is(Opcode::Reinterpret)) {
    if (current.is_floating()) return is_wide(from) ? movq(out_float(), in64(0)) : movd(out_float(), in(0).cvt32());
    return is_wide(from) ? movq(out64(), in_float(0)) : movd(out64().cvt32(), in_float(0));
  }
  if (!current.is_floating()) {
    if (input(0)->is_floating()) return emit_float_to_integer();
    return from == Kind::Int ? movsxd(out64(), in(0)) : mov(out(), in(0).cvt32());
  }
  // A conversion keeps the rest of its register, and so would wait for whatever last wrote that.
  if (placed_->operands[0] != placed_->result) xorps(out_float(), out_float());
  if (from == Kind::Float) return cvtss2sd(out_float(), in_float(0));
  if (from == Kind::Double) return cvtsd2ss(out_float(), in_float(0));
  current.kind == Kind::Double ? cvtsi2sd(out_float(), in(0)) : cvtsi2ss(out_float(), in(0));
}

// The processor gives the lowest number for all that is out of range. Java wants 0 for NaN, and else the nearest.
void Emitter::emit_float_to_integer() {
  const bool is_double = input(0)->kind == Kind::Double;
  auto* done = make<Target>();
  is_double ? cvttsd2si(out(), in_float(0)) : cvttss2si(out(), in_float(0));
  cmp(out(), 1);
  jump(defer([this, done, is_double] {
         Target is_number{true};
         xorps(xmm15, xmm15);
         is_double ? ucomisd(in_float(0), xmm15) : ucomiss(in_float(0), xmm15);
         jump(is_number, Flags::NoParity);
         xor_(out(), out());
         jump(*done);
         bind(is_number);
         jump(*done, Flags::Below);
         not_(out());
         jump(*done);
       }),
       Flags::Overflow);
  bind(*done);
}

void Emitter::emit_three_way_comparison() {
  const bool is_floating = input(0)->is_floating();
  Target done{true};
  compare_inputs();
  if (is_floating) {
    mov(out(), static_cast<uint32_t>(node().value));
    jump(done, Flags::Parity);
  }
  set_if(is_floating ? Flags::Below : Flags::Less, r10d);
  set_if(is_floating ? Flags::Above : Flags::Greater, out64().cvt32());
  sub(out(), r10d);
  bind(done);
}

}  // namespace dewar::compiler
