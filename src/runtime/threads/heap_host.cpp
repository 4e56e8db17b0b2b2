// The runtime as the heap sees it: pauses, the roots that threads hold, and what follows a collection.
#include <climits>

#include "runtime/classes/loaders.h"
#include "runtime/objects/strings.h"
#include "runtime/races/strand.h"
#include "runtime/service_hooks.h"
#include "runtime/threads/biases.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/threads.h"
#include "runtime/upcalls.h"

namespace dewar {
namespace {

// Advanced by each collection that leaves references pending.
uint32_t reference_epoch = 0;

void visit_roots_of(Thread& thread, RootVisitor visit) {
  visit(thread.java_thread);
  visit(thread.pending_exception);
  visit(thread.details->pending_stop);
  for (Object*& locked : thread.thin_locks()) visit(locked);
  for (RootLink* link = thread.rooted; link != nullptr; link = link->previous) visit(link->object);
  for (Object*& local : std::span(thread.local_base, thread.local_top)) {
    if ((address_of(local) & 1) == 0) visit(local);
  }
  visit_frame_references(thread, visit);
}

void visit_owners_running_on(Thread& thread, FunctionRef<void(Owner&)> visit) {
  walk_frames(
      thread,
      [&](InterpreterFrame& frame) {
        if (Method* method = frame.method) visit(*method->holder->owner);
        return true;
      },
      [&](CompiledFrame& frame) {
        visit_owners(frame, visit);
        return true;
      });
}

class RuntimeHost final : public Host {
 public:
  void pause(Mutator& caller, FunctionRef<void()> work) override {
    const uint32_t epoch = load_relaxed(reference_epoch);
    run_in_pause(static_cast<Thread&>(caller), [&] {
      deflate_idle_monitors();  // Those that remain are in use, so they can be strong roots.
      for_each_thread([](Thread& thread) { drop_idle_biases(thread); });  // They must keep no object alive.
      note_usage_before_collection();
      work();
    });
    // Only now, or the Reference Handler would wake just to stop at the pause.
    if (load_relaxed(reference_epoch) != epoch) futex_wake(reference_epoch, INT_MAX);
  }

  bool start_background_thread() override {
    constexpr size_t kStackBytes = 256 * kKiB;
    return start_internal_thread("GC", kStackBytes, [](Thread& thread) { heap::work_in_background(thread); });
  }

  void step_aside(Mutator& caller, FunctionRef<void()> work) override {
    const BlockedRegion blocked(static_cast<Thread&>(caller));
    work();
  }

  bool is_awaited(const Mutator& mutator) override { return static_cast<const Thread&>(mutator).poll_requested(); }

  void for_each_mutator(FunctionRef<void(Mutator&)> visit) override {
    for_each_thread([&](Thread& thread) { visit(thread); });
  }

  void visit_thread_roots(RootVisitor visit) override {
    for_each_thread([&](Thread& thread) { visit_roots_of(thread, visit); });
    for_each_monitor([&](Monitor& monitor) { visit(monitor.object); });
  }

  void visit_active_owners(FunctionRef<void(Owner&)> visit) override {
    for_each_thread([&](Thread& thread) { visit_owners_running_on(thread, visit); });
    visit_owners_being_compiled(visit);
  }

  void unload(Owner* dead) override {
    if (dead != nullptr) unload_classes(dead);
    prune_interned_strings();
  }

  void collection_finished() override {
    note_collection();
    if (heap::has_pending_references()) fetch_add(reference_epoch, 1);
    if (is_probing) races::collection_finished();
  }
};

constinit RuntimeHost host;

}  // namespace

Host& heap_host() { return host; }

void wait_for_pending_references(Thread& thread) {
  // No collection can come between the test and reading the epoch, since the thread is Running.
  while (!heap::has_pending_references()) {
    const uint32_t epoch = load_relaxed(reference_epoch);
    const BlockedRegion blocked(thread);
    futex_wait(reference_epoch, epoch);
  }
}

}  // namespace dewar
