// Loads, stores, atomics and allocation. The processor keeps loads in order, and stores, so only a volatile store needs
// a fence.
#include "compiler/x64/emitter.h"
#include "gc/access.h"
#include "gc/buffers.h"

namespace dewar::compiler {

Xbyak::RegExp Emitter::address() const {
  const size_t base = node().base_position();
  const Xbyak::RegExp start = in64(base) + static_cast<size_t>(node().value);
  return node().index() != nullptr ? start + in64(base + 1) * (1 << node().scale) : start;
}

// Keeps every register but r10 and r11. The load gives a compressed reference.
template <typename Load>
void Emitter::emit_shading(const Load& load_into_r10) {
  if (barrier_kind() != BarrierKind::CardsAndShading) return;
  auto* done = make<Target>();
  const Xbyak::RegExp routine(kBarrier.shading_word);
  cmp(qword[routine], 0);
  jump(defer([this, done, routine, load_into_r10] {
         load_into_r10();
         push(rdi);
         mov(edi, r10d);
         call(qword[routine]);
         pop(rdi);
         jump(*done);
       }),
       Flags::NotEqual);
  bind(*done);
}

void Emitter::emit_load() {
  const Xbyak::RegExp from = address();
  note_possible_fault();
  switch (node().access) {
    case BasicType::Boolean:
    case BasicType::Byte: return movsx(out(), byte[from]);
    case BasicType::Char: return movzx(out(), word[from]);
    case BasicType::Short: return movsx(out(), word[from]);
    case BasicType::Float: return movss(out_float(), ptr[from]);
    case BasicType::Double: return movsd(out_float(), ptr[from]);
    case BasicType::Reference:
      mov(out64().cvt32(), dword[from]);
      // Any load of a referent is unaliased.
      if (node().has(kUnaliased) && !node().has(kUnshaded)) emit_shading([this] { mov(r10d, out64().cvt32()); });
      return shl(out(), reference_shift);
    default: return mov(out(), ptr[from]);
  }
}

void Emitter::emit_store() {
  const Xbyak::RegExp to = address();
  const BasicType type = node().access;
  const int bits = 8 << size_shift(type);
  const Address slot = Xbyak::AddressFrame(bits)[to];
  // A store needs no card mark either because it is of null, or because the object is fresh; only then is nothing lost.
  if (type == BasicType::Reference && (!node().has(kNoCardMark) || input(0)->is_null())) {
    emit_shading([this] {
      note_possible_fault();
      mov(r10d, dword[address()]);
    });
  }
  if (const std::optional<int32_t> number = immediate(0)) {
    note_possible_fault();
    const int64_t spare = 64 - bits;
    mov(slot, static_cast<int64_t>(static_cast<uint64_t>(*number) << spare) >> spare);
  } else {
    Location value = placed_->operands[0];
    if (value == kHome || type == BasicType::Reference) load_input(value = kR11, 0);
    if (type == BasicType::Reference) shr(r11, reference_shift);
    note_possible_fault();
    if (value >= kXmm0) {
      type == BasicType::Double ? movsd(slot, floating(value)) : movss(slot, floating(value));
    } else {
      mov(slot, Reg64(value).changeBit(bits));
    }
    if (type == BasicType::Reference && !node().has(kNoCardMark)) emit_card_mark(to);
  }
  emit_fence();
}

void Emitter::emit_card_mark(const Xbyak::RegExp& slot) {
  lea(r10, ptr[slot]);
  shr(r10, kBarrier.card_shift);
  Target is_dirty{true};
  // One cache line holds the cards of 32 KB, so threads that mark them again and again slow each other down.
  if (graph_.effort == Effort::Full) {
    cmp(byte[r10 + kBarrier.card_table], kBarrier.dirty);
    jump(is_dirty, Flags::Equal);
  }
  mov(byte[r10 + kBarrier.card_table], kBarrier.dirty);
  bind(is_dirty);
}

// Below the stack pointer, so that it depends on no slot.
void Emitter::emit_fence() {
  if (!node().has(kFullFence)) return;
  lock();
  add(dword[rsp - 64], 0);
}

void Emitter::emit_atomic() {
  const Node& current = node();
  const bool is_reference = current.access == BasicType::Reference;
  const Kind width = is_reference ? Kind::Int : current.kind;
  const Location result = placed_->result;
  const auto load_compressed = [&](Location to, size_t position) {
    load_input(to, position);
    if (is_reference) shr(Reg64(to), reference_shift);
  };
  if (is_reference) emit_shading([this] { mov(r10d, dword[address()]); });
  lea(r10, ptr[address()]);
  if (current.snapshot != nullptr) {
    // Any fault comes now, while the registers are as the snapshot says.
    note_possible_fault();
    test(byte[r10], al);
  }
  if (current.is(Opcode::CompareExchange)) {
    load_compressed(kR11, 0);
    load_compressed(result, 1);
    if (result != kRax) xchg(rax, out64());
    lock();
    cmpxchg(ptr[r10], general(kR11, width));
    if (result != kRax) xchg(rax, out64());
  } else {
    load_compressed(result, 0);
    if (current.is(Opcode::FetchAdd)) lock();
    current.is(Opcode::FetchAdd) ? xadd(ptr[r10], general(result, width)) : xchg(ptr[r10], general(result, width));
  }
  if (!is_reference) return;
  shl(out(), reference_shift);
  emit_card_mark(r10);
}

// A negative length, read as unsigned, fits no buffer; so the slow path sees it, and throws.
void Emitter::emit_allocation() {
  const Node& current = node();
  const bool is_array = current.is(Opcode::NewArray);
  const Reg64 object = out64();
  const bool has_fixed_size = !is_array || input(0)->is(Opcode::Constant);
  const size_t size = !is_array        ? current.klass->instance_size
                      : has_fixed_size ? Array::size_for(static_cast<uint32_t>(input(0)->value), current.scale)
                                       : 0;
  auto* done = make<Target>();
  Target& slow = defer([this, done, is_array] {
    if (is_array) {
      load_input(kR10, 1);
      load_input(kR11, 0);
    } else {
      mov(r10d, kPlaceholder);
      relocate({Symbol::Kind::Record, node().klass});
    }
    call_exit(is_array ? Stub::NewArray : Stub::NewInstance);
    mov(out(), r10);
    jump(*done);
  });
  if (size > INT32_MAX) {
    jump(slow);
    return bind(*done);
  }
  mov(object, thread_word(offsetof(Thread, top)));
  if (has_fixed_size) {
    lea(r10, ptr[object + size]);
  } else {
    lea(r10, ptr[object + in64(0) * (1 << current.scale) + (Array::kDataOffset + object_alignment - 1)]);
    and_(r10, -static_cast<int>(object_alignment));
  }
  cmp(r10, thread_word(offsetof(Thread, end)));
  jump(slow, Flags::Above);
  mov(thread_word(offsetof(Thread, top)), r10);
  // The buffer's next piece arrives while the program computes, so that zeroing it need not wait.
  if (graph_.effort == Effort::Full) prefetcht1(ptr[r10 + gc::kZeroedPiece]);
  if (!is_array || input(1)->is(Opcode::RecordConstant)) {
    mov(dword[object], kPlaceholder);
    relocate({Symbol::Kind::Header, is_array ? input(1)->klass : current.klass});
  } else {
    load_input(kR10, 1);
    mov(r10d, dword[r10 + offsetof(Class, id)]);
    shl(r10d, Object::kClassShift);
    mov(dword[object], r10d);
  }
  if (is_array) {
    const Address length = dword[object + Array::kLengthOffset];
    has_fixed_size ? mov(length, input(0)->value) : mov(length, in(0));
  }
  bind(*done);
}

void Emitter::emit_identity_hash() {
  auto* done = make<Target>();
  mov(out(), dword[in64(0) + offsetof(Object, hash)]);
  test(out(), out());
  jump(defer([this, done] {
         load_input(kR10, 0);
         call_exit(Stub::IdentityHash);
         mov(out(), r10d);
         jump(*done);
       }),
       Flags::Equal);
  bind(*done);
}

}  // namespace dewar::compiler
