// The process's signal handlers, and the thread that passes signals on to Java.
#include "runtime/threads/signals.h"

#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstring>

#include "base/log.h"
#include "base/options.h"
#include "base/system.h"
#include "runtime/calls.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/exceptions.h"
#include "runtime/service_hooks.h"
#include "runtime/threads/crash_report.h"
#include "runtime/threads/details.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/threads.h"

namespace dewar {
namespace {

constexpr int kFaults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};

struct sigaction host_actions[NSIG];  // For faults: those of a program that embeds the VM.

uint32_t pending_signals[NSIG];
Event signal_arrived;

void handle_fault(int signal, siginfo_t* info, void* context) {
  Thread* thread = Thread::current();
  const bool is_from_processor = info->si_code > 0;  // Rather than from kill().
  if (thread != nullptr && is_from_processor) {
    const bool may_be_expected = signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE;
    if (may_be_expected && handle_compiled_fault(*thread, signal, info->si_addr, context)) return;
    if (signal == SIGBUS && thread->memory_fault_recovery != nullptr) {
      siglongjmp(*static_cast<sigjmp_buf*>(thread->memory_fault_recovery), 1);
    }
  }
  const bool is_outside_vm = thread == nullptr || load_relaxed(thread->state) == ThreadState::Safe;
  const struct sigaction& host = host_actions[signal];
  if (is_outside_vm && host.sa_handler != SIG_DFL && host.sa_handler != SIG_IGN) {
    return (host.sa_flags & SA_SIGINFO) != 0 ? host.sa_sigaction(signal, info, context) : host.sa_handler(signal);
  }
  report_crash(signal, *info, context);
}

void queue_signal(int signal) {
  const int saved = errno;
  fetch_add(pending_signals[signal], 1);
  signal_arrived.signal();
  errno = saved;
}

// Unlike SIG_IGN, a handler is not inherited by child processes.
void discard_signal(int /*signal*/) {}

// Returns the previous handler, or SIG_ERR.
sighandler_t install(int signal, sighandler_t handler) {
  struct sigaction action{};
  struct sigaction previous{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  return sigaction(signal, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

sighandler_t handler_of(int signal) {
  struct sigaction current{};
  return sigaction(signal, nullptr, &current) == 0 ? current.sa_handler : SIG_ERR;
}

bool asks_to_shut_down(int signal) { return signal == SIGHUP || signal == SIGINT || signal == SIGTERM; }

void dispatch(Thread& thread, int signal) {
  if (signal == SIGQUIT) return answer_quit_signal(thread);
  if (require(thread, KnownClass::Signal).ok() && call(thread, known(KnownMethod::Signal_dispatch), {signal}).ok()) {
    return;
  }
  const std::string failure = describe_throwable(take_exception(thread));
  LOG(Warning, Thread, "Could not pass signal {} to its handler: {}", signal, failure);
}

void run_dispatcher(Thread& thread) {
  // The process may have been started with signals blocked, and some thread has to receive them.
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGQUIT}) sigaddset(&wanted, signal);
  if (!options.ReduceSignalUsage) pthread_sigmask(SIG_UNBLOCK, &wanted, nullptr);
  for (;;) {
    await(thread, signal_arrived, tend_services(thread));
    for (int signal = 1; signal < NSIG; ++signal) {
      for (uint32_t count = exchange(pending_signals[signal], 0); count > 0; --count) dispatch(thread, signal);
    }
  }
}

}  // namespace

void initialize_threads() {
  struct sigaction action{};
  action.sa_sigaction = handle_fault;
  // SA_NODEFER, because recovery jumps out of the handler without restoring the signal mask.
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK | SA_RESTART;
  sigset_t faults;
  sigemptyset(&faults);
  for (const int signal : kFaults) {
    struct sigaction previous{};
    sigaction(signal, &action, &previous);
    if (previous.sa_sigaction != handle_fault) host_actions[signal] = previous;
    sigaddset(&faults, signal);
  }
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);  // The threads that this one starts inherit its mask.
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (handler_of(signal) == SIG_DFL) install(signal, discard_signal);
  }
  if (!options.ReduceSignalUsage) install(SIGQUIT, queue_signal);
}

Throws<void> start_signal_dispatcher(Thread& thread) {
  return start_service_thread(thread, "Signal Dispatcher", run_dispatcher);
}

intptr_t register_signal_handler(int signal, intptr_t handler) {
  if (signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL || signal == SIGQUIT) {
    return kSignalRefused;
  }
  if (asks_to_shut_down(signal)) {
    if (options.ReduceSignalUsage) return kSignalRefused;
    if (handler_of(signal) == SIG_IGN) return kSignalIgnored;  // As under nohup: it stays so.
  }
  // SIG_ERR, SIG_DFL and SIG_IGN have the values that Java uses for them.
  const sighandler_t previous =
      install(signal, handler == kSignalToJava ? queue_signal : reinterpret_cast<sighandler_t>(handler));
  return previous == queue_signal ? kSignalToJava : reinterpret_cast<intptr_t>(previous);
}

bool raise_signal(int signal) {
  if (options.ReduceSignalUsage && (asks_to_shut_down(signal) || signal == SIGQUIT)) return false;
  if (asks_to_shut_down(signal) && handler_of(signal) == SIG_IGN) return false;
  return ::raise(signal) == 0;
}

int find_signal(std::string_view name) {
  for (int signal = 1; signal < NSIG; ++signal) {
    const char* abbreviation = sigabbrev_np(signal);
    if (abbreviation != nullptr && name == abbreviation) return signal;
  }
  if (name == "IO") return SIGIO;
  if (name == "IOT") return SIGIOT;
  if (name == "CLD") return SIGCHLD;
  return -1;
}

}  // namespace dewar
