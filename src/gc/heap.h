// The heap as the rest of the VM sees it, and (Host) the VM as the heap sees it.
#pragma once

#include <expected>
#include <span>
#include <string>

#include "base/function_ref.h"
#include "model/owner.h"

namespace dewar {

// A thread's allocation buffer. The bytes from `top` to `end` are young and already zero, so allocating is: bump
// `top`, store the header's `status` (class id << kClassShift), and an array's length. Compiled code does the same.
struct Mutator {
  uintptr_t top = 0;
  uintptr_t end = 0;
  // The heap's own.
  uintptr_t buffer_start = 0;
  uintptr_t buffer_end = 0;
  size_t next_buffer_size = 0;
  uint64_t retired_bytes = 0;

  // Null if the buffer is too small. `bytes` is aligned.
  Object* try_allocate(size_t bytes) {
    const uintptr_t start = top;
    if (start + bytes > end) [[unlikely]]
      return nullptr;
    top = start + bytes;
    return pointer_to<Object>(start);
  }
  [[nodiscard]] uint64_t allocated_bytes() const { return retired_bytes + (top - buffer_start); }
};

using RootVisitor = FunctionRef<void(Object*&)>;

class Host {
 public:
  // Runs `work` on the calling thread while every other mutator is stopped. Other pauses may come first.
  virtual void pause(Mutator& caller, FunctionRef<void()> work) = 0;

  // Starts a mutator that calls heap::work_in_background(). False if there is no thread to be had.
  virtual bool start_background_thread() = 0;
  // Runs `work`, which does not touch the heap, while pauses go ahead without the caller. A safepoint.
  virtual void step_aside(Mutator& caller, FunctionRef<void()> work) = 0;
  // Whether a pause may be waiting for that mutator. Any thread may ask.
  virtual bool is_awaited(const Mutator& mutator) = 0;

  // The rest are called inside a pause.
  virtual void for_each_mutator(FunctionRef<void(Mutator&)> visit) = 0;
  // Every reference that threads hold, each place once. A place may hold null.
  virtual void visit_thread_roots(RootVisitor visit) = 0;
  // The owners of running methods, and of classes being defined or compiled.
  virtual void visit_active_owners(FunctionRef<void(Owner&)> visit) = 0;
  // `dead` is chained by `next` and already unlinked from `all_owners`; none of its roots is remembered. Called when
  // a collection of the old generation is otherwise over, even with none. The host frees them, and prunes its tables.
  virtual void unload(Owner* dead) = 0;
  // Objects have their new addresses, and dead weak roots are null.
  virtual void collection_finished() = 0;

 protected:
  ~Host() = default;
};

enum class CollectionCause : uint8_t {
  Allocation,
  Explicit,
  Tool,
  MetadataThreshold,
  MetadataExhausted,
  Stress,
  Remark,
  Idle
};

// The first two lie outside the heap.
enum class PoolKind : uint8_t { Code, Metadata, Eden, Survivor, Old, Count };

struct PoolUsage {
  std::string_view name;  // As HotSpot's management beans name it.
  PoolKind kind;
  size_t initial, used, committed, maximum, used_after_collection;
};

struct CollectorUsage {
  std::string_view name;
  uint64_t collections;
  int64_t total_nanoseconds;
  bool collects_old;  // Always.
  bool may_collect_old;
  std::string_view last_cause;  // In HotSpot's words.
};

namespace heap {

// That which objects will have. It may be asked before initialize().
size_t alignment();
// Sizes the heap from `options`, and writes the sizes it chose back. The error is the text to print.
std::expected<void, std::string> initialize(Host& host);

// Zeroed memory, young or old; null if there is none even after soft references are cleared. May collect. The caller
// must write the header (and length, or a mirror's size) before its next safepoint.
Object* allocate_slowly(Mutator& mutator, size_t bytes);
// For a thread that is ending.
void retire(Mutator& mutator);

// Collects everything that is dead at the call, and unloads classes. A tool states its cause, for logs and beans.
void collect_fully(Mutator& mutator, CollectionCause cause, std::string_view stated_cause = {});
// The same by a concurrent cycle, if the collector has them. The caller waits for it only if it is `Explicit`.
void collect_concurrently(Mutator& mutator, CollectionCause cause);

// Concurrent phases, and giving back the memory of an idle program.
[[noreturn]] void work_in_background(Mutator& mutator);
// Logs the heap's last state, if that was asked for. Every other mutator is stopped.
void report_at_exit();

// The references that collections have cleared (or, if final, found), chained by Reference.discovered, ending in null.
bool has_pending_references();
Object* take_pending_references();

// Inside a pause. Dead objects may be among them.
void for_each_object(FunctionRef<void(Object*)> visit);

// The snapshot's objects, and the table that says where those on each card start.
struct Image {
  Region objects;
  std::span<std::byte> card_starts;
};
// Under -XX:DumpSnapshot, just after a full collection: everything, lying where the image space lies in other runs.
Image image_to_save();
// Before the first allocation: gives the image space that size. The caller fills in both parts.
Image claim_image(size_t bytes);

size_t used_bytes();
size_t committed_bytes();
size_t maximum_bytes();
int64_t nanoseconds_since_full_collection();
size_t pool_count();
PoolUsage pool_usage(size_t index);
size_t collector_count();
CollectorUsage collector_usage(size_t index);
// The pauses of concurrent cycles that no collector above counts.
CollectorUsage cycle_usage();
size_t worker_count();

}  // namespace heap
}  // namespace dewar
