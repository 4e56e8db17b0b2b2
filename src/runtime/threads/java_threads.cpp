// Making, starting, ending, stopping and suspending Java threads.
#include "runtime/threads/java_threads.h"

#include <algorithm>
#include <climits>

#include "base/options.h"
#include "base/persistent.h"
#include "base/system.h"
#include "gc/access.h"
#include "gc/roots.h"
#include "runtime/calls.h"
#include "runtime/classes/known_classes.h"
#include "runtime/classes/linking.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "runtime/races/edges.h"
#include "runtime/threads/details.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/native_threads.h"
#include "runtime/threads/pauses.h"
#include "runtime/threads/threads.h"

namespace dewar {
namespace {

constexpr int32_t kNormalPriority = 5;
constexpr int32_t kServicePriority = 9;
constexpr std::string_view kNamedConstructor = "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
constexpr std::string_view kUnnamedConstructor = "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V";

PERSISTENT Root* system_group = nullptr;
PERSISTENT Root* main_group = nullptr;

Mutex counts_lock;
ThreadCounts counts GUARDED_BY(counts_lock);
uint32_t user_threads = 0;

// Gives the java.lang.Thread, which `thread` already names, its life.
void bring_to_life(Thread& thread) {
  ThreadDetails& details = *thread.details;
  details.is_daemon = field_of<bool>(thread.java_thread, KnownField::Thread_daemon);
  details.is_user = !details.is_daemon;
  if (details.is_user) fetch_add(user_threads, 1);
  set_status(thread, ThreadStatus::Runnable);
  store_release(field_of<Thread*>(thread.java_thread, KnownField::Thread_eetop), &thread);
  store_release(details.is_alive, true);

  const Locked locked(counts_lock);
  ++counts.started;
  counts.peak = std::max(counts.peak, ++counts.live);
  if (details.is_daemon) ++counts.daemons;
}

void take_life(Thread& thread, ThreadStatus status) {
  {
    const Locked locked(counts_lock);
    --counts.live;
    if (thread.details->is_daemon) --counts.daemons;
    if (status == ThreadStatus::New) --counts.started;
  }
  store_release(thread.details->is_alive, false);
  // In this order, so that whoever finds it dead also finds it TERMINATED.
  set_status(thread, status);
  store_release(field_of<Thread*>(thread.java_thread, KnownField::Thread_eetop), nullptr);
}

Throws<void> create_initial_groups(Thread& thread) {
  Class* group_class = known(KnownClass::ThreadGroup);
  system_group = new_global_root(TRY(construct(thread, group_class, "()V")), Strength::Strong);
  Object* name = TRY(new_string(thread, "main"));
  Object* group = TRY(construct(thread, group_class, "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V",
                                {nullptr, system_group->object, name}));
  main_group = new_global_root(group, Strength::Strong);
  return {};
}

// The constructor takes the current thread for the parent, so the object is made current, with a priority, first.
Throws<void> construct_own_thread_object(Thread& thread, const Rooted<>& group, std::string_view name) {
  Class* thread_class = known(KnownClass::Thread);
  TRY(initialize_class(thread, thread_class));
  thread.java_thread = TRY(new_instance(thread, thread_class));
  field_of<int32_t>(thread.java_thread, KnownField::Thread_priority) = kNormalPriority;
  Object* text = name.empty() ? nullptr : TRY(new_string(thread, name));
  Method* constructor = library_constructor(*thread_class, name.empty() ? kUnnamedConstructor : kNamedConstructor);
  TRY(call(thread, constructor, {thread.java_thread, group.get(), text}));
  return {};
}

void run_java_thread(Thread& thread) {
  if (field_of<bool>(thread.java_thread, KnownField::Thread_stillborn)) return;
  // An exception stays pending for end_java_thread().
  static_cast<void>(call_virtual(thread, known(KnownMethod::Thread_run), {thread.java_thread}));
}

Thrown raise_cannot_start(Thread& thread) {
  return raise(thread, KnownClass::OutOfMemoryError,
               "unable to create native thread: possibly out of memory or process/resource limits reached");
}

Throws<void> start(Thread& thread, Object* unrooted, void (*body)(Thread&)) {
  const Rooted<> java_thread(thread, unrooted);
  if (thread_of_java_thread(java_thread) != nullptr) return raise(thread, KnownClass::IllegalThreadStateException);
  Thread* child = new_thread(std::max<int64_t>(field_of<int64_t>(java_thread, KnownField::Thread_stackSize), 0));
  if (child == nullptr) return raise_cannot_start(thread);
  {
    const WorldLock world(thread);
    child->java_thread = java_thread;
    link_thread(*child);
    bring_to_life(*child);
  }
  if (!is_probing || races::thread_starts(thread, *child)) {
    const BlockedRegion blocked(thread);
    if (launch_thread(*child, body)) return {};
  }
  if (is_probing) races::free_strand(*child);
  {
    const WorldLock world(thread);
    take_life(*child, ThreadStatus::New);
    unlink_thread(*child);
  }
  if (child->details->is_user) user_thread_left();
  delete_thread(*child);
  return raise_cannot_start(thread);
}

void dispatch_uncaught_exception(Thread& thread) {
  Object* uncaught = take_exception(thread);
  if (call(thread, known(KnownMethod::Thread_dispatchUncaughtException), {thread.java_thread, uncaught}).ok()) return;
  write_error(format("\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"\n",
                     external_name(*take_exception(thread)->klass()), name_of(thread)));
}

// Runs `change` in a pause, on the thread if it is alive and not yet ending.
void change_live_thread(Thread& thread, const Rooted<>& java_thread, FunctionRef<void(Thread&)> change) {
  run_in_pause(thread, [&] {
    Thread* target = thread_of_java_thread(java_thread);
    if (target != nullptr && !target->details->is_exiting) change(*target);
  });
}

}  // namespace

Throws<void> create_java_thread_object(Thread& thread, Object* group, std::string_view name, bool daemon) {
  Rooted<> home(thread, group);
  const bool is_first = main_group == nullptr;
  if (is_first) TRY(create_initial_groups(thread));
  if (home == nullptr) home = main_group->object;
  // System.initPhase1() adds the first thread to its group.
  if (!construct_own_thread_object(thread, home, name).ok() ||
      (!is_first && !call(thread, known(KnownMethod::ThreadGroup_add), {home.get(), thread.java_thread}).ok())) {
    thread.java_thread = nullptr;
    return Thrown{};
  }
  field_of<bool>(thread.java_thread, KnownField::Thread_daemon) = daemon;
  bring_to_life(thread);
  return {};
}

void adopt_java_thread(Thread& thread, Object* java_thread) {
  thread.java_thread = java_thread;
  bring_to_life(thread);
}

Throws<void> start_java_thread(Thread& thread, Object* java_thread) {
  if (!options.DumpSnapshot.empty()) return {};  // It starts in each run of the snapshot instead.
  return start(thread, java_thread, run_java_thread);
}

Throws<void> start_service_thread(Thread& thread, std::string_view name, void (*body)(Thread&)) {
  Object* text = TRY(new_string(thread, name));
  const Rooted<> service(
      thread, TRY(construct(thread, known(KnownClass::Thread), kNamedConstructor, {system_group->object, text})));
  field_of<bool>(service, KnownField::Thread_daemon) = true;
  field_of<int32_t>(service, KnownField::Thread_priority) = kServicePriority;
  TRY(call(thread, known(KnownMethod::ThreadGroup_add), {system_group->object, service.get()}));
  return start(thread, service, body);
}

void end_java_thread(Thread& thread) {
  thread.details->is_exiting = true;
  thread.details->pending_stop = nullptr;
  if (thread.pending_exception != nullptr) dispatch_uncaught_exception(thread);
  if (!call(thread, known(KnownMethod::Thread_exit), {thread.java_thread}).ok()) take_exception(thread);
  release_all_monitors(thread);

  const Synchronized joiners(thread, thread.java_thread);
  if (is_probing) races::thread_ends(thread);
  take_life(thread, ThreadStatus::Terminated);
  CHECK(notify_all(thread, thread.java_thread).ok());
}

void user_thread_left() {
  if (fetch_add(user_threads, -1U) <= 2) futex_wake(user_threads, INT_MAX);
}

void wait_for_other_user_threads(Thread& thread) {
  const uint32_t own = thread.details->is_user ? 1 : 0;
  const BlockedRegion blocked(thread);
  for (uint32_t count = 0; (count = load_acquire(user_threads)) > own;) futex_wait(user_threads, count);
}

Throws<void> stop_java_thread(Thread& thread, Object* java_thread, Object* throwable) {
  if (throwable == nullptr) return raise(thread, KnownClass::NullPointerException);
  if (java_thread == thread.java_thread) return raise(thread, throwable);
  if (thread_of_java_thread(java_thread) == nullptr) {
    field_of<bool>(java_thread, KnownField::Thread_stillborn) = true;
    return {};
  }
  const Rooted<> cause(thread, throwable);
  change_live_thread(thread, Rooted<>(thread, java_thread), [&](Thread& target) {
    target.details->pending_stop = cause;
    request_poll(target);
    target.details->permit.signal();
    target.details->wakeup.signal();
  });
  return {};
}

void suspend_java_thread(Thread& thread, Object* java_thread) {
  change_live_thread(thread, Rooted<>(thread, java_thread), [](Thread& target) {
    store_release(target.details->is_suspended, true);
    request_poll(target);
  });
  thread.poll();
}

void resume_java_thread(Thread& thread, Object* java_thread) {
  change_live_thread(thread, Rooted<>(thread, java_thread), [](Thread& target) {
    store_release(target.details->is_suspended, false);
    target.details->wakeup.signal();
  });
}

std::string name_of(const Thread& thread) {
  if (thread.details->internal_name != nullptr) return thread.details->internal_name;
  Object* name = thread.java_thread != nullptr ? get_reference(thread.java_thread, KnownField::Thread_name) : nullptr;
  return name != nullptr ? text_of(name) : "<attaching>";
}

int64_t java_id_of(const Thread& thread) { return field_of<int64_t>(thread.java_thread, KnownField::Thread_tid); }

void for_each_java_thread(FunctionRef<void(Thread&)> visit) {
  for_each_thread([&](Thread& thread) {
    if (load_acquire(thread.details->is_alive)) visit(thread);
  });
}

ThreadCounts thread_counts() {
  const Locked locked(counts_lock);
  return counts;
}

void reset_peak_thread_count() {
  const Locked locked(counts_lock);
  counts.peak = counts.live;
}

}  // namespace dewar
