// The crash report. Any of the VM's state may be broken, so each part is written as soon as it is known, a fault in
// one part only skips that part, and an alarm ends a report that hangs.
#include "runtime/threads/crash_report.h"

#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <csetjmp>
#include <cstdlib>
#include <cstring>

#include "base/arguments.h"
#include "base/files.h"
#include "base/format.h"
#include "base/native_symbols.h"
#include "base/process_hooks.h"
#include "runtime/objects/backtrace.h"
#include "runtime/threads/java_threads.h"
#include "runtime/upcalls.h"

namespace dewar {
namespace {

constexpr unsigned kPatienceSeconds = 20;
constexpr int kMostFrames = 64;

int reporter = 0;  // The kernel's id of the first thread to crash.
sigjmp_buf next_part;

template <typename... Values>
void print(fmt::format_string<const Values&...> pattern, const Values&... values) {
  char line[1024];
  const size_t length = fmt::format_to_n(line, sizeof line - 1, pattern, values...).size;
  const size_t kept = std::min(length, sizeof line - 1);
  line[kept] = '\n';
  write_fully(STDERR_FILENO, {line, kept + 1});
}

void attempt(FunctionRef<void()> part) {
  if (sigsetjmp(next_part, 1) == 0) {
    part();
  } else {
    print("  (a second fault cut this part short)");
  }
}

void print_registers(const mcontext_t& machine) {
  // In the order of mcontext_t.
  constexpr const char* kNames[] = {"r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
                                    "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp"};
  static_assert(REG_R8 == 0 && REG_RSP == 15);
  const auto value = [&](int index) { return static_cast<uint64_t>(machine.gregs[index]); };
  print("\nRegisters:");
  for (int index = 0; index <= REG_RSP; index += 4) {
    print("  {:>3}={:016x} {:>3}={:016x} {:>3}={:016x} {:>3}={:016x}", kNames[index], value(index), kNames[index + 1],
          value(index + 1), kNames[index + 2], value(index + 2), kNames[index + 3], value(index + 3));
  }
}

void print_native_frames(uintptr_t fault_pc) {
  print("\nNative frames:\n  {}", describe_code_address(fault_pc));
  struct Walk {
    bool is_past_handler = false;
    int frames = 0;
  } walk;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* state) {
        auto& [is_past_handler, frames] = *static_cast<Walk*>(state);
        int was_interrupted = 0;
        const uintptr_t pc = _Unwind_GetIPInfo(frame, &was_interrupted);
        // A return address may already belong to the next function.
        if (is_past_handler && pc != 0) print("  {}", describe_code_address(pc - 1));
        is_past_handler = is_past_handler || was_interrupted != 0;
        return ++frames < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
}

void print_java_frames(Thread& thread) {
  print("\nJava frames:");
  int frames = 0;
  walk_java_frames(thread, [&](const JavaFrame& frame) {
    print("  {} {} at bytecode {}", frame.is_compiled ? "compiled   " : "interpreted", describe_frame(frame),
          frame.bytecode_index);
    return ++frames < kMostFrames;
  });
}

}  // namespace

const char* dewar_version() { return DEWAR_VERSION; }

void report_crash(int signal, const siginfo_t& info, void* context) {
  int first = 0;
  if (!compare_exchange(reporter, first, gettid())) {
    if (first == gettid()) siglongjmp(next_part, 1);
    for (;;) pause();
  }
  static_cast<void>(::signal(SIGALRM, SIG_DFL));
  alarm(kPatienceSeconds);

  Thread* thread = Thread::current();
  const mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
  const auto pc = static_cast<uintptr_t>(machine.gregs[REG_RIP]);
  print("#\n# A fatal error has been detected by Dewar {}:\n#", dewar_version());
  print("#  SIG{} ({:#x}) at pc={:#018x}, pid={}, tid={}", sigabbrev_np(signal), signal, pc, getpid(), gettid());
  if (info.si_code > 0) {
    print("#  Fault address: {:#018x}", address_of(info.si_addr));
  } else if (info.si_pid != getpid()) {
    print("#  Sent by process {}", info.si_pid);
  }
  attempt([&] {
    const std::string compiled = describe_compiled_fault(thread, context);
    if (!compiled.empty()) print("#  In compiled code: {}", compiled);
  });
  attempt([&] {
    if (thread == nullptr) return print("#  The thread is not attached to the VM.");
    const bool is_running = thread->state == ThreadState::Running;
    print("#  Thread \"{}\", in {}", name_of(*thread), is_running ? "Java or the VM" : "native code");
  });
  attempt([&] { print_native_frames(pc); });
  if (thread != nullptr) attempt([&] { print_java_frames(*thread); });
  print_registers(machine);
  attempt([] {
    print("\nVM options:");
    // A property's value may be a secret, and this text is meant to be passed on.
    for (const std::string_view word : vm_arguments.given) {
      print("  {}", word.starts_with("-D") ? word.substr(0, word.find('=')) : word);
    }
  });
  print(
      "\n# If the first native frames are in a library of the application's own, the fault is probably there.\n"
      "# Otherwise please report it to Dewar's maintainers, with all of the text above, the command that was\n"
      "# run, and whether it also happens with -Xint.");
  attempt([] { run_abort_hook(); });
  static_cast<void>(::signal(SIGABRT, SIG_DFL));
  abort();
}

}  // namespace dewar
