// The fast paths of thin locks, as in runtime/threads/monitors.h. Stubs have them, and so does hot code: an atomic
// instruction waits for earlier stores, such as that of a return address.
#include "compiler/x64/emitter.h"

namespace dewar::compiler {

Xbyak::Address Assembler::lock_count() const { return dword[r15 + offsetof(Thread, lock_count)]; }

// With the count in r11.
Xbyak::Address Assembler::lock_entry(int above_top) const {
  return qword[r15 + r11 * 8 + static_cast<size_t>(static_cast<int>(offsetof(Thread, lock_stack)) + (8 * above_top))];
}

void Assembler::change_lock(LockState from, LockState to, Target& slow) {
  movq(xmm15, rax);
  mov(eax, dword[r10]);
  and_(eax, ~Object::kLockMask);
  lea(r11d, ptr[rax + static_cast<size_t>(to)]);
  if (from != LockState::Unlocked) or_(eax, static_cast<uint32_t>(from));
  lock();
  cmpxchg(dword[r10], r11d);
  movq(rax, xmm15);
  jump(slow, Flags::NotEqual);
}

void Assembler::enter_thin_lock(Target& slow) {
  Target locked{true};
  mov(r11d, lock_count());
  cmp(r11d, Thread::kLockStackCapacity);
  jump(slow, Flags::AboveOrEqual);
  cmp(r10, lock_entry(0));
  jump(locked, Flags::Equal);
  // An exchange that is bound to fail would still take the cache line from the lock's owner.
  test(byte[r10], Object::kLockMask);
  jump(slow, Flags::NotEqual);
  change_lock(LockState::Unlocked, LockState::Thin, slow);
  mov(r11d, lock_count());
  bind(locked);
  mov(lock_entry(1), r10);
  inc(lock_count());
}

void Assembler::exit_thin_lock(Target& slow) {
  Target unlocked{true};
  mov(r11d, lock_count());
  cmp(r10, lock_entry(0));
  jump(slow, Flags::NotEqual);
  cmp(r10, lock_entry(-1));
  jump(unlocked, Flags::Equal);
  change_lock(LockState::Thin, LockState::Unlocked, slow);
  bind(unlocked);
  dec(lock_count());
}

void Emitter::emit_locking() {
  const bool enters = node().is(Opcode::MonitorEnter);
  Target* not_owner = enters ? nullptr : &deoptimization();
  const auto by_stub = [this, not_owner] {
    if (not_owner == nullptr) return call_exit(Stub::EnterMonitor);
    call_stub(Stub::ExitMonitor);
    test(r10, r10);
    jump(*not_owner, Flags::Equal);
  };
  load_input(kR10, 0);
  if (!is_hot()) return by_stub();
  auto* done = make<Target>();
  Target& slow = defer([this, by_stub, done] {
    by_stub();
    jump(*done);
  });
  enters ? enter_thin_lock(slow) : exit_thin_lock(slow);
  bind(*done);
}

}  // namespace dewar::compiler
