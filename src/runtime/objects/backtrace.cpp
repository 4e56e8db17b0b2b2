// Recording a thread's frames in a Throwable.
//
// Throwable.backtrace is a long[] of packed frames, of which Throwable.depth are in use. If any of their classes could
// be unloaded, it is instead an Object[]: that long[], then mirrors that keep those classes alive.
#include "runtime/objects/backtrace.h"

#include <algorithm>
#include <vector>

#include "base/options.h"
#include "gc/access.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/optional_allocation.h"

namespace dewar {
namespace {

constexpr int32_t kReservedDepth = 32;

struct PackedFrame {
  uint32_t method_bits;
  uint16_t bytecode_index;
  bool is_compiled;
  bool follows_hidden_frame;

  [[nodiscard]] Method* method() const { return pointer_to<Method>(method_bits); }
};
static_assert(sizeof(PackedFrame) == sizeof(int64_t));

// Frames as they are found, off the heap because their number is not known yet. Most traces never reach malloc.
class FrameBuffer {
 public:
  void add(PackedFrame frame) {
    if (size_ < kInlineCapacity) [[likely]] {
      first_[size_] = frame;
    } else {
      rest_.push_back(frame);
    }
    ++size_;
  }
  void copy_to(PackedFrame* to) const {
    std::ranges::copy(rest_, std::copy_n(first_, std::min(size_, kInlineCapacity), to));
  }
  [[nodiscard]] size_t size() const { return size_; }

 private:
  static constexpr size_t kInlineCapacity = 256;
  size_t size_ = 0;
  PackedFrame first_[kInlineCapacity];
  std::vector<PackedFrame> rest_;
};

size_t maximum_depth() {
  return options.MaxJavaStackTraceDepth > 0 ? static_cast<size_t>(options.MaxJavaStackTraceDepth) : SIZE_MAX;
}

// The newest frames of a throwable being made are its fillInStackTrace methods, then its constructors.
class ConstructionFilter {
 public:
  explicit ConstructionFilter(Class* throwable_class) : throwable_class_(throwable_class) {}

  bool skips(const Method& method) {
    if (stage_ == Stage::Past) [[likely]]
      return false;
    if (stage_ == Stage::Filling && is_own(method, "fillInStackTrace")) return true;
    stage_ = is_own(method, "<init>") ? Stage::Constructing : Stage::Past;
    return stage_ == Stage::Constructing;
  }

 private:
  enum class Stage : uint8_t { Filling, Constructing, Past };

  [[nodiscard]] bool is_own(const Method& method, std::string_view name) const {
    return method.name() == name && throwable_class_->is_subtype_of(method.holder);
  }

  Class* throwable_class_;
  Stage stage_ = Stage::Filling;
};

// Calls `record` for each frame of the trace, at most `limit` (not 0) times. No safepoint.
template <typename Record>
void for_each_traced_frame(Thread& thread, Class* throwable_class, size_t limit, const Record& record) {
  ConstructionFilter construction(throwable_class);
  bool follows_hidden_frame = false;
  walk_java_frames(thread, [&](const JavaFrame& frame) {
    if (construction.skips(*frame.method)) return true;
    if (is_hidden_frame(*frame.method) && !options.ShowHiddenFrames) {
      follows_hidden_frame = true;
      return true;
    }
    record(PackedFrame{Near(frame.method).bits(), static_cast<uint16_t>(frame.bytecode_index), frame.is_compiled,
                       std::exchange(follows_hidden_frame, false)});
    return --limit != 0;
  });
}

// Null if memory is short. The classes are those of running methods, so they survive the collections in here.
Object* new_backtrace(Thread& thread, const FrameBuffer& frames, std::span<Class* const> unloadable) {
  Array* packed = try_new_array(thread, primitive_array_class(BasicType::Long), frames.size());
  if (packed == nullptr) return nullptr;
  frames.copy_to(packed->elements<PackedFrame>());
  if (unloadable.empty()) return packed;

  const Rooted<> rooted(thread, packed);
  // Object[] was loaded by reserve_backtrace, long before any class that can be unloaded.
  Array* holder = try_new_array(thread, known(KnownClass::Object)->array_class, 1 + unloadable.size());
  if (holder == nullptr) return nullptr;
  set_element(holder, 0, rooted);
  for (size_t index = 0; index < unloadable.size(); ++index)
    set_element(holder, 1 + index, mirror_of(unloadable[index]));
  return holder;
}

PackedFrame* packed_frames(Object* throwable) {
  Array* backtrace = as_array(get_reference(throwable, KnownField::Throwable_backtrace));
  if (backtrace->klass()->shape == Shape::ReferenceArray) backtrace = as_array(get_element(backtrace, 0));
  return backtrace->elements<PackedFrame>();
}

void set_depth(Object* throwable, size_t depth) {
  field_of<int32_t>(throwable, KnownField::Throwable_depth) = static_cast<int32_t>(depth);
}

}  // namespace

bool is_hidden_frame(const Method& method) { return method.has(kHidden) || method.holder->is_hidden; }

void fill_in_stack_trace(Thread& thread, Object* throwable) {
  FrameBuffer frames;
  std::vector<Class*> unloadable;  // One class for each run of frames with the same owner.
  for_each_traced_frame(thread, throwable->klass(), maximum_depth(), [&](PackedFrame frame) {
    frames.add(frame);
    Class* holder = frame.method()->holder;
    if (holder->owner->is_permanent) return;
    if (unloadable.empty() || unloadable.back()->owner.get() != holder->owner.get()) unloadable.push_back(holder);
  });

  const Rooted<> rooted(thread, throwable);
  Object* backtrace = new_backtrace(thread, frames, unloadable);
  set_reference(rooted, KnownField::Throwable_backtrace, backtrace);
  set_depth(rooted, backtrace != nullptr ? frames.size() : 0);
}

Throws<void> reserve_backtrace(Thread& thread, Object* throwable) {
  const Rooted<> rooted(thread, throwable);
  const Rooted<> packed(thread, TRY(new_array(thread, BasicType::Long, kReservedDepth)));
  Array* holder = TRY(new_array_of(thread, known(KnownClass::Object), 1 + kReservedDepth));
  set_element(holder, 0, packed);
  set_reference(rooted, KnownField::Throwable_backtrace, holder);
  return {};
}

void fill_reserved_backtrace(Thread& thread, Object* throwable) {
  Array* holder = as_array(get_reference(throwable, KnownField::Throwable_backtrace));
  PackedFrame* frames = packed_frames(throwable);
  size_t depth = 0;
  const size_t limit = std::min<size_t>(kReservedDepth, maximum_depth());
  for_each_traced_frame(thread, throwable->klass(), limit, [&](PackedFrame frame) {
    frames[depth++] = frame;
    set_element(holder, depth, mirror_of(frame.method()->holder));
  });
  set_depth(throwable, depth);
}

size_t backtrace_depth(Object* throwable) {
  if (get_reference(throwable, KnownField::Throwable_backtrace) == nullptr) return 0;
  return static_cast<size_t>(field_of<int32_t>(throwable, KnownField::Throwable_depth));
}

JavaFrame backtrace_frame(Object* throwable, size_t index) {
  DCHECK(index < backtrace_depth(throwable));
  const PackedFrame frame = packed_frames(throwable)[index];
  return {frame.method(), frame.bytecode_index, frame.is_compiled};
}

bool backtrace_top_is_hidden(Object* throwable) {
  return backtrace_depth(throwable) != 0 && packed_frames(throwable)[0].follows_hidden_frame;
}

}  // namespace dewar
