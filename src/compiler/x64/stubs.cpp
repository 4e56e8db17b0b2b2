// The code that all compiled methods share: the ways to and from the interpreter, and the slow paths.
#include "compiler/code/code_heap.h"
#include "compiler/code/routines.h"
#include "compiler/x64/assembler.h"
#include "runtime/handles.h"
#include "runtime/natives.h"

namespace dewar::compiler {
namespace {

using Xbyak::Reg64;

constexpr int kRegisterArguments = std::size(kArgumentRegisters);
constexpr int kSavedBytes = 8 * kRegisterCount;

uintptr_t stub_addresses[static_cast<size_t>(Stub::Count)];

class StubWriter : public Assembler {
 public:
  explicit StubWriter(uint8_t* start) : Assembler(start, kStubRegion.size) {}

  void write_all() {
    write_leaving(Stub::Throw, Routine::Unwind);
    write_leaving(Stub::Deoptimize, Routine::Deoptimize);
    write_leaving(Stub::DeoptimizeInvalidated, Routine::DeoptimizeInvalidated);
    write_preserving_call();
    write_preserving(Stub::NewInstance, Routine::NewInstance);
    write_preserving(Stub::NewArray, Routine::NewArray);
    write_preserving(Stub::IdentityHash, Routine::IdentityHash);
    write_preserving(Stub::Poll, Routine::Poll);
    write_preserving(Stub::Heat, Routine::Heat);
    write_calls_from_interpreter();
    write_calls_to_runtime();
    for (const Stub stub : {Stub::CallJni, Stub::CallJniForFloat, Stub::CallJniForBoolean, Stub::CallJniForObject}) {
      write_jni_call(stub);
    }
    write_select_method();
    write_subtype_test();
    write_enter_monitor();
    write_exit_monitor();
    CHECK(Xbyak::GetError() == 0);
  }

 private:
  void start(Stub stub) {
    align(16);
    stub_addresses[static_cast<size_t>(stub)] = address_of(getCurr());
  }
  void jump_to(Stub stub, Flags when = Flags::Always) {
    Target target{.offset = static_cast<uint32_t>(address_of_stub(stub) - address_of(getCode()))};
    jump(target, when);
  }
  void call_target(Target& target) {
    db(0xe8);
    dd(0);
    refer_to(target);
  }
  void return_or_throw() {
    cmp(thread_word(offsetof(Thread, pending_exception)), 0);
    jump_to(Stub::Throw, Flags::NotEqual);
    ret();
  }

  // rax is already pushed. Leaves the anchor in rbx and in the thread, and the stack aligned.
  void save_registers() {
    for (int index = kRcx; index <= kR15; ++index) push(Reg64(index));
    sub(rsp, kSavedBytes / 2);
    for (int index = 0; index < 15; ++index) movsd(qword[rsp + 8 * (15 - index)], Xbyak::Xmm(index));
    lea(rbx, ptr[rsp + kSavedBytes]);
    mov(thread_word(offsetof(Thread, compiled_anchor)), rbx);
    and_(rsp, -16);
    mov(rdi, r15);
  }

  // The routine takes the anchor, and gives the stack pointer and the address to go on with.
  void write_leaving(Stub stub, Routine routine) {
    start(stub);
    push(rax);
    save_registers();
    mov(rsi, rbx);
    call(absolute(word_of(routine)));
    mov(rsp, rax);
    jmp(rdx);
  }

  // Calls the routine whose word rax names with r10 and r11, and leaves its result in r10. Keeps all else.
  void write_preserving_call() {
    bind(preserving_call_);
    save_registers();
    mov(rsi, r10);
    mov(rdx, r11);
    call(qword[rax]);
    mov(qword[rbx - 8 * (kR10 + 1)], rax);
    lea(rsp, ptr[rbx - kSavedBytes]);
    for (int index = 0; index < 15; ++index) movsd(Xbyak::Xmm(index), qword[rsp + 8 * (15 - index)]);
    add(rsp, kSavedBytes / 2);
    for (int index = kR15; index >= kRax; --index) pop(Reg64(index == kRsp ? kRbx : index));
    return_or_throw();
  }
  void jump_preserving(Routine routine) {
    push(rax);
    mov(eax, word_of(routine));
    jump(preserving_call_);
  }
  void write_preserving(Stub stub, Routine routine) {
    start(stub);
    jump_preserving(routine);
  }

  // Both are `preserve_none`, whose arguments come in r12, r13 and r14.
  void write_calls_from_interpreter() {
    Target has_stack_arguments{true};
    start(Stub::CallCompiled);
    push(rbp);
    mov(r15, r12);
    mov(eax, r13d);
    for (int index = 0; index < kRegisterArguments; ++index)
      mov(Reg64(kArgumentRegisters[index]), qword[r14 + 8 * index]);
    cmp(byte[rax + offsetof(Method, argument_count)], kRegisterArguments);
    jump(has_stack_arguments, Flags::Above);
    call(qword[rax + offsetof(Method, entry)]);
    pop(rbp);
    ret();

    constexpr int kMostArgumentBytes = 8 * 256;
    Target next;
    bind(has_stack_arguments);
    sub(rsp, kMostArgumentBytes);
    movzx(r10d, byte[rax + offsetof(Method, argument_count)]);
    bind(next);
    mov(r11, qword[r14 + r10 * 8 - 8]);
    mov(qword[rsp + r10 * 8 - 8 * (kRegisterArguments + 1)], r11);
    dec(r10d);
    cmp(r10d, kRegisterArguments);
    jump(next, Flags::Above);
    call(qword[rax + offsetof(Method, entry)]);
    add(rsp, kMostArgumentBytes);
    pop(rbp);
    ret();

    start(Stub::RunReplacement);
    push(rbp);
    mov(r15, r12);
    mov(rdi, r14);
    call(r13);
    pop(rbp);
    ret();
  }

  void write_calls_to_runtime() {
    start(Stub::InterpreterEntry);
    mov(thread_word(offsetof(Thread, compiled_anchor)), rsp);
    for (int index = kRegisterArguments; index-- > 0;) push(Reg64(kArgumentRegisters[index]));
    mov(rdx, rsp);
    push(rax);
    mov(rdi, r15);
    mov(esi, eax);
    mov(eax, word_of(Routine::Interpret));
    mov(ecx, word_of(Routine::InterpretWithStackArguments));
    cmp(byte[rsi + offsetof(Method, argument_count)], kRegisterArguments);
    cmova(eax, ecx);
    call(qword[rax]);
    add(rsp, 8 * (kRegisterArguments + 1));
    return_or_throw();

    start(Stub::CallRoutine);
    mov(thread_word(offsetof(Thread, compiled_anchor)), rsp);
    push(rax);
    mov(rdi, r15);
    call(qword[rax]);
    pop(rcx);
    return_or_throw();

    // The anchor is in the rebuilt entry frame by now.
    start(Stub::ResumeRebuiltFrames);
    push(rax);
    mov(rdi, r15);
    call(absolute(word_of(Routine::ResumeRebuiltFrames)));
    pop(rcx);
    return_or_throw();
  }

  // As object_of_handle(), of rax, just before a return.
  void open_handle() {
    Target local{true};
    Target done{true};
    test(al, kHandleKindMask);
    jump(local, Flags::Equal);
    mov(rdi, rax);
    jmp(absolute(word_of(Routine::ObjectOfHandle)));
    bind(local);
    test(rax, rax);
    jump(done, Flags::Equal);
    mov(rax, qword[rax]);
    bind(done);
  }

  // As the JNI invokers, for the Method in rax. Its arguments are in the caller's frame, and also where C wants them.
  void write_jni_call(Stub stub) {
    const Reg64 outer_state[] = {rbp, r12, r13};
    static_assert(sizeof(JniState) == 8 * std::size(outer_state) && offsetof(JniState, frame_base) == 0);
    const auto state_word = [&](size_t index) { return thread_word(offsetof(Thread, jni_state) + (8 * index)); };
    const Xbyak::Address state = dword[r15 + offsetof(Thread, state)];
    Target unbound;
    Target polls;
    Target polled;
    start(stub);
    imul(r10d, dword[rax + offsetof(Method, native_index)], sizeof(NativeBinding));
    mov(r11, address_of(&native_bindings->jni_function));
    mov(r11, qword[r11 + r10]);
    test(r11, r11);
    jump(unbound, Flags::Equal);
    mov(thread_word(offsetof(Thread, compiled_anchor)), rsp);
    push(rax);
    mov(rbx, thread_word(offsetof(Thread, local_top)));
    xor_(eax, eax);
    for (size_t index = 0; index < std::size(outer_state); ++index) {
      mov(outer_state[index], state_word(index));
      mov(state_word(index), index == 0 ? rbx : rax);
    }
    lea(rdi, thread_word(offsetof(Thread, jni_functions)));
    mov(state, static_cast<uint32_t>(ThreadState::Safe));
    call(r11);
    if (stub == Stub::CallJniForFloat) movq(rax, xmm0);
    mov(ecx, static_cast<uint32_t>(ThreadState::Running));
    xchg(state, ecx);
    cmp(thread_word(offsetof(Thread, native_limit)), static_cast<uint32_t>(Thread::kPollRequested));
    jump(polls, Flags::Equal);
    bind(polled);
    mov(thread_word(offsetof(Thread, local_top)), rbx);
    for (size_t index = 0; index < std::size(outer_state); ++index) mov(state_word(index), outer_state[index]);
    pop(rcx);
    cmp(thread_word(offsetof(Thread, pending_exception)), 0);
    jump_to(Stub::Throw, Flags::NotEqual);
    if (stub == Stub::CallJniForBoolean) {
      test(al, al);
      set_if(Flags::NotEqual, eax);
    }
    if (stub == Stub::CallJniForObject) open_handle();
    ret();

    bind(polls);
    mov(r14, rax);
    mov(rdi, r15);
    call(absolute(word_of(Routine::Poll)));
    mov(rax, r14);
    jump(polled);

    bind(unbound);
    lea(rsi, ptr[rsp + 8]);
    mov(edx, eax);
    mov(eax, word_of(Routine::CallNative));
    jump_to(Stub::CallRoutine);
  }

  // Looks r11 up in the AnswerCache of the class in r10; falls through with the answer in `entry`.
  void probe(const Reg64& cache, const Reg64& position, const Reg64& entry, Target& unknown) {
    Target next;
    Target found{true};
    start_probe(cache, position);
    bind(next);
    read_probe(cache, position, entry);
    jump(found, Flags::Equal);
    inc(position.cvt32());
    test(entry.cvt32(), entry.cvt32());
    jump(next, Flags::NotEqual);
    jump(unknown);
    bind(found);
    shr(entry, 32);
  }

  // With the arguments in place and an interface's method in r11, gives the Method to call. If selection fails, that
  // is a stand-in whose entry throws, so that the error comes from the call.
  void write_select_method() {
    Target select;
    bind(select);
    jump_preserving(Routine::TrySelectMethod);
    const uintptr_t thrower = address_of(getCurr());
    mov(rsi, rdi);
    mov(edx, r11d);
    mov(eax, word_of(Routine::RaiseSelectionError));
    jump_to(Stub::CallRoutine);
    align(8);
    const uintptr_t stand_in = address_of(getCurr()) - offsetof(Method, entry);
    dq(thrower);

    Target unknown{true};
    start(Stub::SelectMethod);
    load_class(r10, rdi);
    probe(r12, r13, rax, unknown);
    ret();
    bind(unknown);
    call_target(select);
    mov(eax, stand_in);
    test(r10d, r10d);
    cmovnz(eax, r10d);
    ret();
  }

  // Sets the zero flag if the class in r10 is a subtype of the one in r11.
  void write_subtype_test() {
    Target search;
    bind(search);
    jump_preserving(Routine::SearchSupertypes);

    Target unknown{true};
    const auto pop_temporaries = [&] {
      pop(rdx);
      pop(rcx);
      pop(rax);
    };
    start(Stub::IsSecondarySubtype);
    push(rax);
    push(rcx);
    push(rdx);
    probe(rax, rcx, rdx, unknown);
    cmp(edx, AnswerCache::kYes);
    pop_temporaries();
    ret();
    bind(unknown);
    pop_temporaries();
    call_target(search);
    cmp(r10d, 1);
    ret();

    start(Stub::IsSubtype);
    cmp(byte[r11 + offsetof(Class, depth)], Class::kDisplaySize);
    jump_to(Stub::IsSecondarySubtype, Flags::AboveOrEqual);
    push(rax);
    movzx(eax, byte[r11 + offsetof(Class, depth)]);
    cmp(dword[r10 + rax * 4 + offsetof(Class, display)], r11d);
    pop(rax);
    ret();
  }

  // Tries the routine on the lock of the object in r10 if that is inflated, and returns if it succeeds. A
  // `preserve_all` function changes only r11 and its result.
  void try_inflated(Routine routine) {
    Target failed{true};
    mov(r11d, dword[r10]);
    and_(r11d, Object::kLockMask);
    cmp(r11d, static_cast<uint32_t>(LockState::Inflated));
    jump(failed, Flags::NotEqual);
    for (const Reg64& saved : {rax, rdi, rsi, rbp}) push(saved);
    mov(rbp, rsp);
    and_(rsp, -16);
    mov(rdi, r15);
    mov(rsi, r10);
    call(absolute(word_of(routine)));
    mov(rsp, rbp);
    test(al, al);
    for (const Reg64& saved : {rbp, rsi, rdi, rax}) pop(saved);
    jump(failed, Flags::Equal);
    ret();
    bind(failed);
  }

  // As enter_monitor(), of r10.
  void write_enter_monitor() {
    Target slow{true};
    start(Stub::EnterMonitor);
    enter_thin_lock(slow);
    ret();
    bind(slow);
    try_inflated(Routine::TryEnterInflated);
    jump_preserving(Routine::EnterMonitor);
  }

  // As exit_monitor(), of r10, which is left zero if that fails.
  void write_exit_monitor() {
    Target slow{true};
    start(Stub::ExitMonitor);
    exit_thin_lock(slow);
    ret();
    bind(slow);
    try_inflated(Routine::TryExitInflated);
    jump_preserving(Routine::ExitMonitor);
  }

  Target preserving_call_;
};

}  // namespace

void generate_stubs(uint8_t* start) { StubWriter(start).write_all(); }

uintptr_t address_of_stub(Stub stub) { return stub_addresses[static_cast<size_t>(stub)]; }

}  // namespace dewar::compiler
