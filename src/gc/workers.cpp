// Starting helpers, and how they join and leave a task.
#include "gc/workers.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <ctime>
#include <utility>

#include "base/log.h"
#include "base/system.h"

namespace dewar::gc {
namespace {

int64_t spin_nanoseconds = 40'000;

}  // namespace

bool may_start_threads() {
  static const pid_t first_process = getpid();
  return getpid() == first_process;
}

void wait_for_change(uint32_t& word, uint32_t seen, uint32_t& sleepers) {
  for (const int64_t deadline = monotonic_nanoseconds() + load_relaxed(spin_nanoseconds);
       monotonic_nanoseconds() < deadline;) {
    if (load_acquire(word) != seen) return;
    relax_processor();
  }
  fetch_add(sleepers, 1);
  while (load_acquire(word) == seen) futex_wait(word, seen);
  fetch_add(sleepers, -1U);
}

void Workers::employ_unless_crowded(size_t count) {
  constexpr int kMostSetbacks = 5;
  if (elapsed_ != 0) {
    setbacks_ = elapsed_ > 2 * busy_ ? std::min(setbacks_ + 1, kMostSetbacks) : 0;
    turns_alone_ = setbacks_ >= 2 ? 2 << setbacks_ : 0;
    elapsed_ = busy_ = 0;
  }
  employ(turns_alone_ != 0 ? 1 : count);
  if (turns_alone_ != 0) --turns_alone_;
}

void Workers::run(FunctionRef<void(size_t)> task) {
  if (count_ == 1) return task(0);
  if (started_ < count_ && may_start_threads()) start_helpers();
  elapsed_ -= monotonic_nanoseconds();
  busy_ -= thread_processor_nanoseconds();
  task_ = &task;
  const auto seats = static_cast<uint32_t>(count_ - 1);
  store_release(attendance_, seats * kSeat);
  fetch_add(round_, 1);
  if (load_acquire(sleeping_helpers_) != 0) futex_wake(round_, static_cast<int>(seats));
  task(0);
  uint32_t present = __atomic_and_fetch(&attendance_, kSeat - 1, __ATOMIC_SEQ_CST);
  for (; present != 0; present = load_acquire(attendance_)) {
    wait_for_change(attendance_, present, sleeping_callers_);
  }
  busy_ += thread_processor_nanoseconds();
  elapsed_ += monotonic_nanoseconds();
}

void Workers::for_each(size_t indices, FunctionRef<void(size_t)> task) {
  size_t next = 0;
  run([&](size_t /*worker*/) {
    for (size_t index = 0; (index = fetch_add(next, 1)) < indices;) task(index);
  });
}

void Workers::start_helpers() {
  // Whoever spun would hold the processor of the thread that it waits for.
  if (std::cmp_greater(count_, available_processors())) store_relaxed(spin_nanoseconds, 0);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, 256 * kKiB);
  for (; started_ < count_; ++started_) {
    pthread_t handle{};
    const auto body = [](void* self) -> void* { static_cast<Workers*>(self)->help(); };
    if (pthread_create(&handle, &attributes, body, this) != 0) {
      LOG(Warning, Thread, "Only {} of {} collector threads could be started", started_, count_);
      most_ = count_ = started_;
      break;
    }
  }
  pthread_attr_destroy(&attributes);
}

void Workers::help() {
  prctl(PR_SET_NAME, thread_name_);
  for (;;) {
    const uint32_t round = load_acquire(round_);
    uint32_t seen = load_relaxed(attendance_);
    while (seen >= kSeat && !compare_exchange(attendance_, seen, seen - kSeat + 1)) {
    }
    if (seen >= kSeat) {
      (*task_)(seen / kSeat);
      fetch_add(attendance_, -1U);
      if (load_acquire(sleeping_callers_) != 0) futex_wake(attendance_, 1);
    }
    wait_for_change(round_, round, sleeping_helpers_);
  }
}

}  // namespace dewar::gc
