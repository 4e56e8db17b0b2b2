// java.lang.StackWalker. The library's consumer runs inside callStackWalk, and asks from there for further batches.
#include <vector>

#include "base/options.h"
#include "jdk/entry.h"
#include "jdk/library_objects.h"
#include "jdk/method_handles/member_name.h"
#include "runtime/calls.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

// The mode bits of StackStreamFactory.
constexpr jlong kClassesOnly = 0x2;
constexpr jlong kFindsCaller = 0x4;
constexpr jlong kShowsHiddenFrames = 0x20;
constexpr jlong kLiveFrames = 0x100;

constinit LibraryField frame_member_name{"memberName"};
constinit LibraryField frame_bytecode_index{"bci"};

// One walk in progress. The frames beneath its callStackWalk do not change while it lasts. It copies a prefix of them
// that grows geometrically, so a short walk of a deep stack is cheap and a whole one is linear.
class Walk {
 public:
  Walk(Thread& thread, jlong mode) : thread_(thread), mode_(mode), outer_(std::exchange(innermost, this)) {
    walk_java_frames(thread, [&](const JavaFrame& frame) {
      entry_ = frame.method;
      return false;
    });
  }
  ~Walk() { innermost = outer_; }
  Walk(const Walk&) = delete;
  Walk& operator=(const Walk&) = delete;

  [[nodiscard]] jlong anchor() const { return static_cast<jlong>(address_of(this)); }
  // Null unless the anchor is that of one of this thread's walks.
  static Walk* find(jlong anchor) {
    Walk* walk = innermost;
    while (walk != nullptr && walk->anchor() != anchor) walk = walk->outer_;
    return walk;
  }

  [[nodiscard]] Class* walker_class() const { return entry_->holder; }  // AbstractStackWalker
  void skip(jint count) { position_ += static_cast<size_t>(count); }

  // Returns the index after the last one filled.
  Throws<jint> fill(jobjectArray buffer, jint start, jint count) {
    if (start < 0 || count < 0 || count > array_of(buffer)->length - start) {
      return raise(thread_, KnownClass::IllegalArgumentException, "not enough space in buffers");
    }
    copy_frames(position_ + static_cast<size_t>(count));
    jint end = start;
    for (; end < start + count && position_ < frames_.size(); ++end, ++position_)
      TRY(store(buffer, end, frames_[position_]));
    return end;
  }

 private:
  [[nodiscard]] bool belongs_to_walker(const Class& klass) const {
    return &klass == walker_class() || klass.super.get() == walker_class() || klass.name() == "java/lang/StackWalker";
  }

  void copy_frames(size_t needed) {
    if (is_complete_ || frames_.size() >= needed) return;
    const size_t limit = std::max(needed, 4 * frames_.size());
    const bool shows_hidden =
        options.ShowHiddenFrames || (mode_ & (kShowsHiddenFrames | kFindsCaller)) == kShowsHiddenFrames;
    // Each walk has one callStackWalk frame, and this one's frames start beneath its own.
    size_t entries_left = 1;
    for (const Walk* walk = innermost; walk != this; walk = walk->outer_) ++entries_left;
    bool is_in_walker = true;

    frames_.clear();
    frames_.reserve(limit);
    walk_java_frames(thread_, [&](const JavaFrame& frame) {
      if (entries_left != 0) {
        if (frame.method == entry_) --entries_left;
        return true;
      }
      is_in_walker = is_in_walker && belongs_to_walker(*frame.method->holder);
      if (!is_in_walker && (shows_hidden || !is_hidden_frame(*frame.method))) frames_.push_back(frame);
      return frames_.size() < limit;
    });
    is_complete_ = frames_.size() < limit;
  }

  Throws<void> store(jobjectArray buffer, jint index, JavaFrame frame) {
    if ((mode_ & kClassesOnly) == 0) {
      Object* info = get_element(array_of(buffer), index);
      frame_bytecode_index.in<uint32_t>(info) = frame.bytecode_index;
      return describe_member(thread_, frame_member_name.get(info), frame.method);
    }
    if ((mode_ & kFindsCaller) != 0 && position_ == 0 && frame.method->has(kCallerSensitive)) {
      return raise(thread_, KnownClass::UnsupportedOperationException,
                   "StackWalker::getCallerClass called from @CallerSensitive '{}' method",
                   source_signature(*frame.method));
    }
    set_element(array_of(buffer), index, mirror_of(frame.method->holder));
    return {};
  }

  static constinit thread_local Walk* innermost;

  Thread& thread_;
  const Method* entry_ = nullptr;
  jlong mode_;
  Walk* outer_;
  std::vector<JavaFrame> frames_;
  size_t position_ = 0;
  bool is_complete_ = false;
};

constinit thread_local Walk* Walk::innermost = nullptr;

}  // namespace

JVM_EXPORT jobject JVM_CallStackWalk(JNIEnv* env, jobject walker, jlong mode, jint skipped, jint count, jint start,
                                     jobjectArray buffer) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    if ((mode & kLiveFrames) != 0) {
      return raise(thread, KnownClass::UnsupportedOperationException,
                   "LiveStackFrame: locals and operands are not implemented");
    }
    Walk walk(thread, mode);
    walk.skip(skipped);
    const jint end = TRY(walk.fill(buffer, start, count));
    Method* consume = walk.walker_class()->find_method("doStackWalk");
    return TRY(call(thread, consume, {object_of(walker), walk.anchor(), skipped, count, start, end})).as<Object*>();
  });
}

JVM_EXPORT jint JVM_MoreStackWalk(JNIEnv* env, jobject /*walker*/, jlong /*mode*/, jlong anchor, jint count, jint start,
                                  jobjectArray buffer) {
  return in_vm(env, [&](Thread& thread) -> Throws<jint> {
    Walk* walk = Walk::find(anchor);
    if (walk == nullptr) return raise(thread, KnownClass::InternalError, "doStackWalk: corrupted buffers");
    return walk->fill(buffer, start, count);
  });
}

JVM_EXPORT void JVM_InitStackTraceElement(JNIEnv* env, jobject element, jobject frame_info) {
  in_vm(env, [&](Thread& thread) {
    Object* info = object_of(frame_info);
    Method* method = field_of<Near<Method>>(frame_member_name.get(info), KnownField::MemberName_target);
    return fill_stack_trace_element(thread, object_of(element),
                                    {method, frame_bytecode_index.in<uint32_t>(info), false});
  });
}

}  // namespace dewar
