// One thread compiles the most urgent request, and sleeps when there is none.
#include "compiler/compile_queue.h"

#include <algorithm>

#include "base/log.h"
#include "base/mutex.h"
#include "base/system.h"
#include "compiler/code/code_cache.h"
#include "compiler/compile.h"
#include "compiler/history.h"
#include "runtime/threads/threads.h"

namespace dewar::compiler {
namespace {

constexpr size_t kStackBytes = 4 * kMiB;
constexpr size_t kBytesWorthSweeping = 256 * kKiB;

struct Request {
  Method* method = nullptr;
  uint32_t entry_pc = 0;
  uint32_t urgency = 0;

  // Leaving the interpreter gains the most, and costs the least.
  [[nodiscard]] std::pair<bool, uint32_t> priority() const { return {!has_trait(*method, kWantsProfile), urgency}; }
  [[nodiscard]] bool is_for(const Method& other, uint32_t pc) const { return method == &other && entry_pc == pc; }
};

struct Queue {
  Mutex lock;
  Condition has_work;
  Condition finished_one;
  std::vector<Request> waiting GUARDED_BY(lock);
  Request running GUARDED_BY(lock);
  bool is_started = false;
  bool has_failed = false;
  uint64_t compilations = 0;
  int64_t nanoseconds = 0;

  Request* find(const Method& method, uint32_t entry_pc) REQUIRES(lock) {
    if (running.is_for(method, entry_pc)) return &running;
    const auto found =
        std::ranges::find_if(waiting, [&](const Request& each) { return each.is_for(method, entry_pc); });
    return found != waiting.end() ? &*found : nullptr;
  }
};

Queue& the_queue() {
  static auto& queue = *new Queue;
  return queue;
}

// The request is taken while Running, so that its class cannot be unloaded before the compilation holds it.
Request next_request(Thread& thread, Queue& queue) {
  while (true) {
    {
      const Locked locked(queue.lock);
      queue.running = {};
      queue.finished_one.notify_all();
      if (!queue.waiting.empty()) {
        const auto most_urgent = std::ranges::max_element(queue.waiting, {}, &Request::priority);
        queue.running = *most_urgent;
        queue.waiting.erase(most_urgent);
        return queue.running;
      }
    }
    const SafeRegion safe(thread);
    const Locked locked(queue.lock);
    while (queue.waiting.empty()) queue.has_work.wait(queue.lock);
  }
}

void serve(Thread& thread) {
  Queue& queue = the_queue();
  Arena arena;  // NOLINT(misc-const-correctness): it is the current one.
  while (true) {
    const Request request = next_request(thread, queue);
    const CompiledCode* existing = find_code(*request.method, request.entry_pc);
    if (existing != nullptr && !load_relaxed(existing->is_stale) &&
        existing->effort >= wanted_effort(*request.method)) {
      continue;
    }
    const int64_t start = monotonic_nanoseconds();
    compile(thread, *request.method, request.entry_pc);
    fetch_add(queue.compilations, 1);
    fetch_add(queue.nanoseconds, monotonic_nanoseconds() - start);
    sweep_code(thread, is_code_cache_full() ? 1 : kBytesWorthSweeping);
  }
}

}  // namespace

void request_compilation(Method& method, uint32_t entry_pc) {
  if (is_code_cache_full() || (entry_pc != kMethodEntry && has_trait(method, kSkipsLoops))) return;
  Queue& queue = the_queue();
  if (!load_relaxed(queue.is_started) && !exchange(queue.is_started, true) &&
      !start_internal_thread("Compiler", kStackBytes, serve)) {
    LOG(Warning, Compilation, "the compiler's thread could not be started, so all methods will be interpreted");
    const Locked locked(queue.lock);
    queue.has_failed = true;
    queue.waiting.clear();
    queue.finished_one.notify_all();
  }
  const Locked locked(queue.lock);
  if (queue.has_failed) return add_trait(method, kExcluded);
  if (Request* request = queue.find(method, entry_pc)) {
    ++request->urgency;
    return;
  }
  queue.waiting.push_back({&method, entry_pc});
  queue.has_work.notify_one();
}

void wait_for_compilation(Thread& thread, const Method& method, uint32_t entry_pc) {
  Queue& queue = the_queue();
  const SafeRegion safe(thread);
  const Locked locked(queue.lock);
  while (queue.find(method, entry_pc) != nullptr) queue.finished_one.wait(queue.lock);
}

void drop_requests(FunctionRef<bool(const Class&)> is_dead) {
  Queue& queue = the_queue();
  const Locked locked(queue.lock);
  std::erase_if(queue.waiting, [&](const Request& request) { return is_dead(*request.method->holder); });
}

uint64_t compilation_count() { return load_relaxed(the_queue().compilations); }
int64_t compilation_nanoseconds() { return load_relaxed(the_queue().nanoseconds); }

}  // namespace dewar::compiler
