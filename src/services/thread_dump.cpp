// The text of a thread dump.
#include "services/thread_dump.h"

#include <ctime>

#include "base/calendar.h"
#include "base/format.h"
#include "base/system.h"
#include "model/class.h"
#include "runtime/objects/backtrace.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/native_threads.h"
#include "runtime/threads/snapshot.h"
#include "runtime/threads/threads.h"
#include "services/held_locks.h"
#include "services/identity.h"

namespace dewar {
namespace {

struct StatusWords {
  std::string_view activity;
  std::string_view state;
  std::string_view relation;  // To its obstacle.
};

StatusWords words_for(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::Sleeping: return {"waiting on condition", "TIMED_WAITING (sleeping)"};
    case ThreadStatus::Waiting: return {"in Object.wait()", "WAITING (on object monitor)", "waiting on"};
    case ThreadStatus::TimedWaiting: return {"in Object.wait()", "TIMED_WAITING (on object monitor)", "waiting on"};
    case ThreadStatus::Parked: return {"waiting on condition", "WAITING (parking)", "parking to wait for "};
    case ThreadStatus::TimedParked: return {"waiting on condition", "TIMED_WAITING (parking)", "parking to wait for "};
    case ThreadStatus::Blocked: return {"waiting for monitor entry", "BLOCKED (on object monitor)", "waiting to lock"};
    default: return {"runnable", "RUNNABLE"};
  }
}

std::string describe_type(Object* object) {
  if (object->klass() != known(KnownClass::Class)) return "a " + external_name(*object->klass());
  return "a java.lang.Class for " + external_name(*class_of_mirror(object));
}

std::string lock_line(std::string_view relation, Object* object) {
  return format("\t- {} <{:#018x}> ({})\n", relation, address_of(object), describe_type(object));
}

void append_stack(std::string& text, Thread& thread) {
  Object* obstacle = obstacle_of(thread).object;
  const std::vector<HeldLock> locks = locks_held_by(thread);
  auto lock = locks.begin();
  int32_t depth = 0;
  walk_java_frames(thread, [&](const JavaFrame& frame) {
    text += format("\tat {}\n", describe_frame(frame));
    if (obstacle != nullptr) text += lock_line(words_for(status_of(thread)).relation, std::exchange(obstacle, nullptr));
    for (; lock != locks.end() && lock->depth == depth; ++lock) text += lock_line("locked", lock->object);
    ++depth;
    return true;
  });
  for (; lock != locks.end(); ++lock) text += lock_line("locked", lock->object);
}

void append_synchronizers(std::string& text, const ThreadSnapshot& snapshot) {
  text += "   Locked ownable synchronizers:\n";
  for (const HeldObject& held : snapshot.synchronizers) {
    text += format("\t- <{:#018x}> ({})\n", address_of(held.get()), describe_type(held.get()));
  }
  text += snapshot.synchronizers.empty() ? "\t- None\n\n" : "\n";
}

void append_thread(std::string& text, Thread& thread, bool with_allocation) {
  const ThreadDetails& details = *thread.details;
  const StatusWords words = words_for(status_of(thread));
  text += format("\"{}\" ", name_of(thread));
  if (details.is_alive) {
    text += format("#{} {}prio={} ", java_id_of(thread), details.is_daemon ? "daemon " : "",
                   field_of<int32_t>(thread.java_thread, KnownField::Thread_priority));
  }
  text += format("os_prio=0 cpu={:.2f}ms elapsed={:.2f}s {}tid={:#018x} nid={:#x} {}  ",
                 static_cast<double>(cpu_nanoseconds(thread, CpuTime::UserAndSystem)) / 1e6,
                 static_cast<double>(monotonic_nanoseconds() - details.birth_nanoseconds) / 1e9,
                 with_allocation ? format("allocated={}K ", thread.allocated_bytes() / kKiB) : "", address_of(&thread),
                 load_relaxed(details.kernel_id), words.activity);
  if (details.is_alive) {
    text += format("[{:#018x}]\n   java.lang.Thread.State: {}", align_down(address_of(thread.top_frame), kPageSize),
                   words.state);
  }
  text += '\n';
  append_stack(text, thread);
  text += '\n';
}

void append_deadlock(std::string& text, std::span<Thread* const> cycle) {
  text += "\nFound one Java-level deadlock:\n=============================\n";
  for (Thread* thread : cycle) {
    const auto [object, owner] = obstacle_of(*thread);
    text += format("\"{}\":\n", name_of(*thread));
    if (const Monitor* monitor = thread->details->monitor) {
      text += format("  waiting to lock monitor {:#018x} (object {:#018x}, {}),\n", address_of(monitor),
                     address_of(object), describe_type(object));
    } else {
      text += format("  waiting for ownable synchronizer {:#018x}, ({}),\n", address_of(object), describe_type(object));
    }
    text += format("  which is held by \"{}\"\n\n", name_of(*owner));
  }
  text += "Java stack information for the threads listed above:\n===================================================\n";
  for (Thread* thread : cycle) {
    text += format("\"{}\":\n", name_of(*thread));
    append_stack(text, *thread);
  }
}

void append_threads(std::string& text, ThreadDumpDetail detail) {
  std::vector<ThreadSnapshot> snapshots;
  if (detail.synchronizers) {
    for_each_java_thread([&](Thread& thread) { snapshots.push_back(take_snapshot(thread, 0)); });
    add_locked_synchronizers(snapshots);
  }
  auto snapshot = snapshots.begin();
  for_each_thread([&](Thread& thread) {
    append_thread(text, thread, detail.allocation);
    if (snapshot != snapshots.end() && thread.details->is_alive) append_synchronizers(text, *snapshot++);
  });
}

}  // namespace

void print_thread_dump(Thread& thread) {
  const std::string dump = dump_threads(thread, {});
  const SafeRegion safe(thread);
  write_output(dump);
}

std::string dump_threads(Thread& thread, ThreadDumpDetail detail) {
  std::string text = format("{}\nFull thread dump {} ({} {}):\n\n", format_time(wall_clock_nanoseconds(), "%F %T"),
                            kVmName, vm_version(), execution_mode());
  run_in_pause(thread, [&] {
    append_threads(text, detail);
    const auto cycles = find_deadlocks(DeadlockKind::MonitorsAndSynchronizers);
    for (const auto& cycle : cycles) append_deadlock(text, cycle);
    if (!cycles.empty()) text += format("\nFound {} deadlock{}.\n\n", cycles.size(), cycles.size() == 1 ? "" : "s");
  });
  return text;
}

}  // namespace dewar
