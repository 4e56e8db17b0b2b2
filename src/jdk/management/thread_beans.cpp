// The Thread bean: CPU time, allocation, stacks, locks and deadlocks. The library has checked ids and array lengths.
#include <algorithm>
#include <unordered_map>

#include "jdk/library_objects.h"
#include "jdk/management/management.h"
#include "runtime/calls.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/backtrace.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/native_threads.h"
#include "runtime/threads/pauses.h"
#include "runtime/threads/snapshot.h"
#include "runtime/threads/threads.h"
#include "services/held_locks.h"

namespace dewar::management {
namespace {

constexpr jlong kCurrentThread = 0;
constexpr jlong kNotAvailable = -1;
constexpr std::string_view kThreadInfo = "java/lang/management/ThreadInfo";

using Measure = FunctionRef<jlong(Thread&)>;

std::span<jlong> longs_of(jlongArray array) {
  return {array_of(array)->elements<jlong>(), static_cast<size_t>(array_of(array)->length)};
}

// Under the WorldLock. Null for a thread that is not alive.
std::vector<Thread*> threads_with_ids(std::span<const jlong> ids) {
  std::unordered_map<jlong, Thread*> by_id{{kCurrentThread, Thread::current()}};
  for (const jlong id : ids) by_id.try_emplace(id);
  for_each_java_thread([&](Thread& thread) {
    if (const auto wanted = by_id.find(java_id_of(thread)); wanted != by_id.end()) wanted->second = &thread;
  });
  std::vector<Thread*> threads(ids.size());
  std::ranges::transform(ids, threads.begin(), [&](jlong id) { return by_id[id]; });
  return threads;
}

// Under the WorldLock. Monitors ask often, so the world is not stopped.
void measure_each(std::span<const jlong> ids, std::span<jlong> results, Measure measure) {
  std::ranges::transform(threads_with_ids(ids), results.begin(),
                         [&](Thread* thread) { return thread != nullptr ? measure(*thread) : kNotAvailable; });
}

jlong measure_one(JNIEnv* env, jlong id, Measure measure) {
  return in_vm(env, [&](Thread& thread) {
    if (id == kCurrentThread || id == java_id_of(thread)) return measure(thread);
    const WorldLock world(thread);
    jlong result = 0;
    measure_each({&id, 1}, {&result, 1}, measure);
    return result;
  });
}

void measure_many(JNIEnv* env, jlongArray ids, jlongArray results, Measure measure) {
  in_vm(env, [&](Thread& thread) {
    const WorldLock world(thread);
    measure_each(longs_of(ids), longs_of(results), measure);
  });
}

// The count is in several words, which disagree while their thread changes its buffer.
constexpr auto kAllocatedBytes = [](Thread& thread) {
  jlong bytes = 0;
  const auto read = [&] { bytes = static_cast<jlong>(thread.allocated_bytes()); };
  &thread == Thread::current() ? read() : run_in_handshake(thread, read);
  return bytes;
};

auto cpu_time(jboolean with_system) {
  const CpuTime kind = with_system != JNI_FALSE ? CpuTime::UserAndSystem : CpuTime::User;
  return [kind](Thread& thread) -> jlong { return cpu_nanoseconds(thread, kind); };
}

jlong get_total_allocated_bytes(JNIEnv* env) {
  return in_vm(env, [](Thread& thread) {
    const WorldLock world(thread);
    auto total = static_cast<jlong>(bytes_allocated_by_ended_threads());
    for_each_thread([&](Thread& other) { total += kAllocatedBytes(other); });
    return total;
  });
}

struct SnapshotRequest {
  jlongArray ids;    // Null for all.
  jint most_frames;  // Negative for all.
  bool with_monitors = false;
  bool with_synchronizers = false;
};

// A lock of a frame that was left out is left out too.
void add_monitors(ThreadSnapshot& snapshot) {
  if (snapshot.java_thread.get() == nullptr) return;
  for (const auto [object, depth] : locks_held_by(*thread_of_java_thread(snapshot.java_thread.get()))) {
    if (depth >= std::ssize(snapshot.frames)) continue;
    snapshot.monitors.emplace_back(object);
    snapshot.monitor_depths.push_back(depth);
  }
}

std::vector<ThreadSnapshot> take_snapshots(Thread& thread, const SnapshotRequest& request) {
  std::vector<ThreadSnapshot> snapshots;
  const size_t most_frames = request.most_frames < 0 ? SIZE_MAX : request.most_frames;
  run_in_pause(thread, [&] {
    if (request.ids == nullptr) {
      for_each_java_thread([&](Thread& other) { snapshots.push_back(take_snapshot(other, most_frames)); });
    } else {
      for (Thread* other : threads_with_ids(longs_of(request.ids))) {
        snapshots.push_back(other != nullptr ? take_snapshot(*other, most_frames) : ThreadSnapshot{});
      }
    }
    if (request.with_monitors) std::ranges::for_each(snapshots, add_monitors);
    if (request.with_synchronizers) add_locked_synchronizers(snapshots);
  });
  return snapshots;
}

Throws<Object*> new_thread_info(Thread& thread, const ThreadSnapshot& snapshot) {
  constexpr uint32_t kSuspended = 0x10'0000, kInNative = 0x40'0000;
  if (snapshot.java_thread.get() == nullptr) return nullptr;
  const uint32_t state = static_cast<uint32_t>(snapshot.status) | (snapshot.is_suspended ? kSuspended : 0) |
                         (snapshot.is_in_native ? kInNative : 0);
  Class* info_class = TRY(library_class(thread, kThreadInfo));
  Class* object_class = known(KnownClass::Object);
  const Rooted<> trace(thread, TRY(new_stack_trace(thread, snapshot.frames)));
  const Rooted<> monitors(thread, TRY(new_array_holding(thread, object_class, snapshot.monitors)));
  const Rooted<> synchronizers(thread, TRY(new_array_holding(thread, object_class, snapshot.synchronizers)));
  Array* depths = TRY(new_array(thread, BasicType::Int, static_cast<int32_t>(snapshot.monitors.size())));
  std::ranges::copy(snapshot.monitor_depths, depths->elements<int32_t>());
  return construct(thread, info_class,
                   "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
                   "[Ljava/lang/Object;[I[Ljava/lang/Object;)V",
                   {snapshot.java_thread.get(), state, snapshot.blocker.get(), snapshot.blocker_owner.get(),
                    snapshot.blocked_count, snapshot.blocked_milliseconds, snapshot.waited_count,
                    snapshot.waited_milliseconds, trace.get(), monitors.get(), depths, synchronizers.get()});
}

jint get_thread_infos(JNIEnv* env, jlongArray ids, jint most_frames, jobjectArray infos) {
  return in_vm(env, [&](Thread& thread) -> Throws<jint> {
    const auto snapshots = take_snapshots(thread, {ids, most_frames});
    for (size_t index = 0; index < snapshots.size(); ++index) {
      Object* info = TRY(new_thread_info(thread, snapshots[index]));
      set_element(array_of(infos), index, info);
    }
    return 0;
  });
}

jobject dump_thread_infos(JNIEnv* env, jlongArray ids, jboolean monitors, jboolean synchronizers, jint most_frames) {
  return in_vm(env, [&](Thread& thread) -> Throws<Array*> {
    const auto snapshots =
        take_snapshots(thread, {ids, most_frames, monitors != JNI_FALSE, synchronizers != JNI_FALSE});
    return generate_array(thread, TRY(library_class(thread, kThreadInfo)), snapshots.size(),
                          [&](size_t index) { return new_thread_info(thread, snapshots[index]); });
  });
}

// Null if there are none.
jobject find_deadlocked_threads(JNIEnv* env, jboolean monitors_only) {
  const auto kind = monitors_only != JNI_FALSE ? DeadlockKind::Monitors : DeadlockKind::MonitorsAndSynchronizers;
  return in_vm(env, [&](Thread& thread) -> Throws<Array*> {
    std::vector<HeldObject> deadlocked;
    run_in_pause(thread, [&] {
      for (const auto& cycle : find_deadlocks(kind)) {
        for (const Thread* member : cycle) deadlocked.emplace_back(member->java_thread);
      }
    });
    if (deadlocked.empty()) return nullptr;
    return new_array_holding(thread, known(KnownClass::Thread), deadlocked);
  });
}

jlong get_allocated_bytes(JNIEnv* env, jlong id) { return measure_one(env, id, kAllocatedBytes); }
void get_each_allocated_bytes(JNIEnv* env, jlongArray ids, jlongArray results) {
  measure_many(env, ids, results, kAllocatedBytes);
}
jlong get_cpu_time(JNIEnv* env, jlong id, jboolean with_system) { return measure_one(env, id, cpu_time(with_system)); }
jlong get_whole_cpu_time(JNIEnv* env, jlong id) { return get_cpu_time(env, id, JNI_TRUE); }
void get_each_cpu_time(JNIEnv* env, jlongArray ids, jlongArray results, jboolean with_system) {
  measure_many(env, ids, results, cpu_time(with_system));
}
jobject find_monitor_deadlocked_threads(JNIEnv* env) { return find_deadlocked_threads(env, JNI_TRUE); }

}  // namespace

void add_thread_functions(Table& table) {
  table.set(Function::GetThreadInfo, get_thread_infos);
  table.set(Function::DumpThreads, dump_thread_infos);
  table.set(Function::FindDeadlocks, find_deadlocked_threads);
  table.set(Function::FindCircularBlockedThreads, find_monitor_deadlocked_threads);
  table.set(Function::GetOneThreadAllocatedMemory, get_allocated_bytes);
  table.set(Function::GetThreadAllocatedMemory, get_each_allocated_bytes);
  table.set(Function::GetTotalThreadAllocatedMemory, get_total_allocated_bytes);
  table.set(Function::GetThreadCpuTime, get_whole_cpu_time);
  table.set(Function::GetThreadCpuTimeWithKind, get_cpu_time);
  table.set(Function::GetThreadCpuTimesWithKind, get_each_cpu_time);
}

}  // namespace dewar::management
