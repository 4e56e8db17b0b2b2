// A gang of threads for one task at a time. Nothing ever waits for a helper that has not begun, so a busy machine, or a
// forked process in which the helpers do not exist, only gets less help.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "base/sizes.h"

namespace dewar::gc {

// False in a forked process, which must keep to its one thread.
bool may_start_threads();

// Spins briefly, then sleeps, while `word` holds `seen`. Whoever changes it wakes the `sleepers`, if there are any.
void wait_for_change(uint32_t& word, uint32_t seen, uint32_t& sleepers);

class Workers {
 public:
  // `most` includes the caller of run(). The others start when a task first needs them.
  Workers(const char* thread_name, size_t most) : thread_name_(thread_name), most_(most), count_(most) {}

  [[nodiscard]] size_t most() const { return most_; }
  [[nodiscard]] size_t count() const { return count_; }
  // For the tasks that follow.
  void employ(size_t count) { count_ = std::clamp<size_t>(count, 1, most_); }
  // As employ(), but for a while with no helper once they have twice in a row kept the caller waiting, as they do on a
  // crowded machine.
  void employ_unless_crowded(size_t count);
  // Calls `task(0)`, and `task(n)` on each helper that arrives before that returns. Returns when all of these have.
  void run(FunctionRef<void(size_t worker)> task);
  // Calls `task` once for each index, in rising order of their starts.
  void for_each(size_t indices, FunctionRef<void(size_t index)> task);

 private:
  static constexpr uint32_t kSeat = 1U << 16;

  void start_helpers();
  [[noreturn]] void help();

  const char* thread_name_;
  size_t most_;
  size_t count_;
  size_t started_ = 1;
  int64_t elapsed_ =
      0;  // In the shared tasks since the last choice; and the part for which the caller had a processor.
  int64_t busy_ = 0;
  int setbacks_ = 0;
  int turns_alone_ = 0;
  const FunctionRef<void(size_t)>* task_ = nullptr;
  uint32_t round_ = 0;
  uint32_t attendance_ = 0;  // A kSeat for each helper that may still join, plus the number at work.
  uint32_t sleeping_helpers_ = 0;
  uint32_t sleeping_callers_ = 0;
};

}  // namespace dewar::gc
