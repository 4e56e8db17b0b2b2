// Attaching, starting and detaching native threads, and the memory that each needs.
#include "runtime/threads/native_threads.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <ctime>
#include <vector>

#include "base/log.h"
#include "base/options.h"
#include "base/system.h"
#include "base/virtual_memory.h"
#include "runtime/races/strand.h"
#include "runtime/threads/details.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/pauses.h"
#include "runtime/threads/threads.h"
#include "runtime/upcalls.h"

namespace dewar {
namespace {

constexpr size_t kDefaultStack = kMiB;
constexpr size_t kSmallestStack = 64 * kKiB;
constexpr size_t kLargestStack = 64 * kGiB;
// Kept back for native methods, a collection and raising StackOverflowError. Sanitizers make frames much larger.
constexpr size_t kNativeReserve = (__has_feature(address_sanitizer) ? 256 : 96) * kKiB;
// Of a stack that somebody else made (perhaps under `ulimit -s unlimited`), more is used only if -Xss asks for it.
constexpr size_t kLargestForeignStack = 8 * kMiB;

constexpr size_t kSignalStackBytes = 64 * kKiB;
constexpr size_t kInterpreterReserve = kMiB;  // For the frames that a deoptimisation rebuilds.
constexpr size_t kLocalBytes = 16 * kMiB;

// On cache lines of its own, since a thread writes its record at every allocation and call.
struct alignas(64) ThreadRecord {
  Thread thread;
  ThreadDetails details;
};

// Records are reused and never freed (see thread_of_java_thread), so there are as many as were ever live at once.
struct RecordPool {
  Mutex lock;
  std::vector<ThreadRecord*> records GUARDED_BY(lock);  // By id, less 1.
  std::vector<uint32_t> free_ids GUARDED_BY(lock);
  uint64_t births GUARDED_BY(lock) = 0;
};

RecordPool& record_pool() {
  static auto& pool = *new RecordPool;
  return pool;
}

uint64_t ended_threads_bytes = 0;

Thread& take_record() {
  RecordPool& pool = record_pool();
  const Locked locked(pool.lock);
  if (pool.free_ids.empty()) {
    pool.records.push_back(new ThreadRecord);
    pool.free_ids.push_back(static_cast<uint32_t>(pool.records.size()));
  }
  const uint32_t id = pool.free_ids.back();
  pool.free_ids.pop_back();
  auto* record = new (pool.records[id - 1]) ThreadRecord;
  record->thread.id = id;
  record->thread.details = &record->details;
  record->details.hashes = Random(Random(++pool.births).next());
  return record->thread;
}

size_t chosen_stack_bytes(size_t asked) {
  if (asked == 0) asked = options.ThreadStackSize > 0 ? options.ThreadStackSize * kKiB : kDefaultStack;
  return align_up(std::clamp(asked, kSmallestStack, kLargestStack), kPageSize);
}

uintptr_t find_native_limit(size_t stack_bytes) {
  const uintptr_t here = address_of(__builtin_frame_address(0));
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
  }
  // The first thread's stack is found through /proc, which may not be mounted.
  const size_t room = lowest != nullptr ? here - address_of(lowest) : stack_bytes;
  const size_t usable = std::min(room, std::max(stack_bytes + kNativeReserve, kLargestForeignStack));
  return here - usable + std::min(kNativeReserve, usable / 4 * 3);
}

// So that a crash from a full stack is still reported. A host program's own signal stack is left in place.
void install_signal_stack(ThreadDetails& details) {
  stack_t stack{};
  if (details.body == nullptr && (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0)) return;
  if (__has_feature(address_sanitizer)) return;  // It installs its own, and unmaps whichever it finds at the end.
  stack = {.ss_sp = details.mapping.data(), .ss_size = kSignalStackBytes};
  details.uses_signal_stack = sigaltstack(&stack, nullptr) == 0;
}

// Makes the calling native thread this Thread's, and Running.
void adopt(Thread& thread, bool is_linked) {
  Thread::current_thread = &thread;
  thread.true_native_limit = find_native_limit(thread.details->stack_bytes);
  store_relaxed(thread.details->kernel_id, gettid());
  install_signal_stack(*thread.details);
  if (!is_linked) {
    const WorldLock world(thread);
    link_thread(thread);
  }
  thread.become_running();
}

void* run_thread(void* argument) {
  Thread& thread = *static_cast<Thread*>(argument);
  const char* internal_name = thread.details->internal_name;
  adopt(thread, internal_name == nullptr);
  set_native_thread_name(internal_name != nullptr ? internal_name : name_of(thread));
  thread.details->body(thread);
  detach_thread(thread);
  return nullptr;
}

}  // namespace

Thread* new_thread(size_t stack_bytes) {
  stack_bytes = chosen_stack_bytes(stack_bytes);
  const size_t interpreter_bytes = 2 * stack_bytes;
  const size_t total = kSignalStackBytes + interpreter_bytes + kInterpreterReserve + kLocalBytes;
  void* mapping = map_memory(total);
  if (mapping == nullptr) return nullptr;
  advise_huge_pages(mapping, total, false);

  Thread& thread = take_record();
  thread.details->mapping = {static_cast<std::byte*>(mapping), total};
  thread.details->stack_bytes = stack_bytes;
  thread.details->birth_nanoseconds = monotonic_nanoseconds();
  const uintptr_t base = address_of(mapping) + kSignalStackBytes;
  thread.top_frame = pointer_to<InterpreterFrame>(base);  // Zeroes are an entry frame with no caller.
  thread.true_interpreter_limit = base + interpreter_bytes;
  thread.local_base = pointer_to<Object*>(thread.true_interpreter_limit + kInterpreterReserve);
  thread.local_top = thread.local_base;
  thread.local_end = pointer_to<Object*>(address_of(mapping) + total);
  thread.jni_functions = jni_function_table();
  request_poll(thread);  // Its first poll installs the true limits.
  return &thread;
}

void delete_thread(Thread& thread) {
  unmap_memory(thread.details->mapping.data(), thread.details->mapping.size());
  RecordPool& pool = record_pool();
  const Locked locked(pool.lock);
  pool.free_ids.push_back(thread.id);
}

bool launch_thread(Thread& thread, void (*body)(Thread&)) {
  thread.details->body = body;
  const size_t native_bytes = thread.details->stack_bytes + kNativeReserve;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, native_bytes);
  pthread_t handle{};
  const int error = pthread_create(&handle, &attributes, run_thread, &thread);
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    LOG(Warning, Thread, "Failed to start a thread with a stack of {}k: {}", native_bytes / kKiB, strerror(error));
  }
  return error == 0;
}

Thread* attach_native_thread() {
  Thread* thread = new_thread(0);
  if (thread != nullptr) adopt(*thread, false);
  return thread;
}

bool start_internal_thread(const char* name, size_t stack_bytes, void (*body)(Thread&)) {
  Thread* thread = new_thread(stack_bytes);
  if (thread == nullptr) return false;
  thread->details->internal_name = name;
  if (launch_thread(*thread, body)) return true;
  delete_thread(*thread);
  return false;
}

void detach_thread(Thread& thread) {
  if (thread.details->is_alive) end_java_thread(thread);
  release_all_monitors(thread);
  if (is_probing) races::free_strand(thread);
  {
    const WorldLock world(thread);
    ended_threads_bytes += thread.allocated_bytes();
    heap::retire(thread);
    unlink_thread(thread);
  }
  if (thread.details->uses_signal_stack) {
    const stack_t none{.ss_flags = SS_DISABLE};
    sigaltstack(&none, nullptr);
  }
  Thread::current_thread = nullptr;
  const bool was_user = thread.details->is_user;
  delete_thread(thread);
  if (was_user) user_thread_left();
}

Thread& thread_with_id(uint32_t id) {
  RecordPool& pool = record_pool();
  const Locked locked(pool.lock);
  return pool.records[id - 1]->thread;
}

uint64_t bytes_allocated_by_ended_threads() { return ended_threads_bytes; }

int64_t cpu_nanoseconds(const Thread& thread, CpuTime kind) {
  // Linux names a thread's clocks by its inverted id, a per-thread bit, and two bits for what is counted. The C
  // library offers no way to ask for user time alone.
  constexpr uint32_t kPerThread = 4, kUserTime = 1, kScheduledTime = 2;
  const auto id = static_cast<uint32_t>(load_relaxed(thread.details->kernel_id));
  if (id == 0) return 0;
  const uint32_t clock = (~id << 3) | kPerThread | (kind == CpuTime::User ? kUserTime : kScheduledTime);
  timespec time{};
  if (clock_gettime(static_cast<clockid_t>(clock), &time) != 0) return -1;
  return nanoseconds_of(time);
}

void set_native_thread_name(std::string_view name) {
  char shortened[16] = {};  // The kernel's limit.
  name.copy(shortened, sizeof shortened - 1);
  prctl(PR_SET_NAME, shortened);
}

}  // namespace dewar
