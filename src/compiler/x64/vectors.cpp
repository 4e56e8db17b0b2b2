// Vector operations, in AVX2 or, for 64 bytes, in AVX-512. Both use the same sixteen registers.
#include "compiler/x64/emitter.h"

namespace dewar::compiler {

bool has_vector_form(const Node& node) {
  const Kind from = node.inputs.empty() ? Kind::None : node.inputs[0]->kind;
  switch (node.op) {
    case Opcode::Add:
    case Opcode::Subtract:
    case Opcode::And:
    case Opcode::Or:
    case Opcode::Xor:
    case Opcode::Negate:
    case Opcode::Narrow:
    case Opcode::Reinterpret:
    case Opcode::SquareRoot:
    case Opcode::Absolute:
    case Opcode::Round:
    case Opcode::FusedMultiplyAdd: return true;
    case Opcode::Multiply: return node.kind != Kind::Long;
    case Opcode::Divide: return node.is_floating();
    case Opcode::ShiftRight: return node.kind == Kind::Int && node.inputs[1]->is(Opcode::Constant);
    case Opcode::ShiftLeft:
    case Opcode::ShiftRightUnsigned: return node.inputs[1]->is(Opcode::Constant);
    case Opcode::Convert: return from == Kind::Int || (from != Kind::Long && node.is_floating());
    default: return false;
  }
}

uint32_t vector_bytes(const Node& value) { return value.lanes * (is_wide(value.kind) ? 8 : 4); }

Xbyak::Xmm Emitter::vector(Location location, uint32_t bytes) {
  if (bytes == kLongVectorBytes) return {Operand::ZMM, location - kXmm0};
  return {bytes == kVectorBytes ? Operand::YMM : Operand::XMM, location - kXmm0};
}

Xbyak::Xmm Emitter::vector(Location location, const Node& value) { return vector(location, vector_bytes(value)); }

void Emitter::transfer_vector(const Transfer& transfer) {
  const auto& [from, to, kind, bytes] = transfer;
  const auto whole = [&](Location location) { return vector(location, bytes); };
  if (from.location != kHome) {
    return to.location != kHome ? vmovaps(whole(to.location), whole(from.location))
                                : vmovups(slot_address(to.slot), whole(from.location));
  }
  if (to.location != kHome) return vmovups(whole(to.location), slot_address(from.slot));
  // The float scratch register may be holding a cycle open.
  for (uint32_t part = 0; part < bytes / 8; ++part) {
    mov(r10, slot_address(from.slot + part));
    mov(slot_address(to.slot + part), r10);
  }
}

void Emitter::emit_vector() {
  const Node& current = node();
  if (current.accesses_memory()) return emit_vector_access();
  const bool wide = is_wide(current.kind);
  if (current.is(Opcode::FirstLane)) return wide ? vmovq(out64(), in_float(0)) : vmovd(out64().cvt32(), in_float(0));
  const Xmm result = vector(placed_->result, current);
  if (current.is(Opcode::Broadcast)) {
    if (!current.is_floating()) wide ? vmovq(out_float(), in64(0)) : vmovd(out_float(), in64(0).cvt32());
    const Xmm scalar = current.is_floating() ? in_float(0) : out_float();
    return wide ? vpbroadcastq(result, scalar) : vpbroadcastd(result, scalar);
  }
  const Xmm first = vector(placed_->operands[0], *input(0));
  const Xbyak::Ymm whole(first.getIdx());
  switch (current.op) {
    case Opcode::UpperLanes:
      if (current.value == 32) return vextracti64x4(Xbyak::Ymm(result.getIdx()), Xbyak::Zmm(first.getIdx()), 1);
      return current.value == 16 ? vextracti128(out_float(), whole, 1)
                                 : vpsrldq(out_float(), in_float(0), current.value);
    case Opcode::Pack:
      if (first.isZMM()) {
        return size_shift(current.access) == 0 ? vpmovdb(out_float(), first)
                                               : vpmovdw(Xbyak::Ymm(result.getIdx()), first);
      }
      vextracti128(xmm15, whole, 1);
      vpackusdw(out_float(), in_float(0), xmm15);
      if (size_shift(current.access) == 0) vpackuswb(out_float(), out_float(), out_float());
      return;
    case Opcode::Reinterpret: return vmovaps(result, first);
    case Opcode::SquareRoot: return vsqrtpd(result, first);
    case Opcode::Round:
      return result.isZMM() ? vrndscalepd(result, first, kRoundQuietly | current.value)
                            : vroundpd(result, first, kRoundQuietly | current.value);
    case Opcode::Convert:
      if (input(0)->is_floating()) return wide ? vcvtps2pd(result, first) : vcvtpd2ps(result, first);
      if (current.kind == Kind::Long) return vpmovsxdq(result, first);
      return wide ? vcvtdq2pd(result, first) : vcvtdq2ps(result, first);
    default: return emit_vector_arithmetic();
  }
}

void Emitter::emit_vector_arithmetic() {
  const Node& current = node();
  const bool wide = is_wide(current.kind);
  const Xmm result = vector(placed_->result, current);
  const Xmm left = vector(placed_->operands[0], current);
  const auto count = static_cast<uint8_t>(input(1)->value & (wide ? 63 : 31));
  if (current.is(Opcode::ShiftLeft)) return wide ? vpsllq(result, left, count) : vpslld(result, left, count);
  if (current.is(Opcode::ShiftRightUnsigned)) return wide ? vpsrlq(result, left, count) : vpsrld(result, left, count);
  if (current.is(Opcode::ShiftRight)) return vpsrad(result, left, count);
  const Xmm right = vector(placed_->operands[1], current);
  switch (current.op) {
    case Opcode::And: return result.isZMM() ? vpandd(result, left, right) : vpand(result, left, right);
    case Opcode::Or: return result.isZMM() ? vpord(result, left, right) : vpor(result, left, right);
    case Opcode::Xor: return result.isZMM() ? vpxord(result, left, right) : vpxor(result, left, right);
    case Opcode::Add:
      if (!current.is_floating()) return wide ? vpaddq(result, left, right) : vpaddd(result, left, right);
      return wide ? vaddpd(result, left, right) : vaddps(result, left, right);
    case Opcode::Subtract:
      if (!current.is_floating()) return wide ? vpsubq(result, left, right) : vpsubd(result, left, right);
      return wide ? vsubpd(result, left, right) : vsubps(result, left, right);
    case Opcode::Multiply:
      if (!current.is_floating()) return vpmulld(result, left, right);
      return wide ? vmulpd(result, left, right) : vmulps(result, left, right);
    case Opcode::Divide: return wide ? vdivpd(result, left, right) : vdivps(result, left, right);
    default: {
      const Xmm sum = vector(kFloatScratch, current);
      vmovaps(sum, vector(placed_->operands[2], current));
      wide ? vfmadd231pd(sum, left, right) : vfmadd231ps(sum, left, right);
      vmovaps(result, sum);
    }
  }
}

void Emitter::emit_vector_access() {
  const Node& current = node();
  const Address elements = ptr[address()];
  if (current.is(Opcode::Store)) {
    const uint32_t bytes = current.lanes << size_shift(current.access);
    if (bytes == 4) return vmovd(elements, in_float(0));
    return bytes == 8 ? vmovq(elements, in_float(0)) : vmovups(elements, vector(placed_->operands[0], bytes));
  }
  const Xmm result = vector(placed_->result, current);
  switch (current.access) {
    case BasicType::Byte: return vpmovsxbd(result, elements);
    case BasicType::Char: return vpmovzxwd(result, elements);
    case BasicType::Short: return vpmovsxwd(result, elements);
    default: return vmovups(result, elements);
  }
}

}  // namespace dewar::compiler
