#include "runtime/races/edges.h"

#include <algorithm>

#include "gc/access.h"
#include "gc/roots.h"
#include "runtime/classes/loaders.h"
#include "runtime/probes/library_rules.h"
#include "runtime/races/shadow.h"
#include "runtime/threads/monitors.h"

namespace dewar::races {
namespace {

// Addresses outside the heap share these, which can only hide a race.
std::array<uint64_t, 4096> outside_words;

bool is_library_up = false;
std::array<Root*, 6> stream_locks;

uint64_t& word_at(const Object* object, int64_t offset) {
  if (object == nullptr) return outside_words[static_cast<uint64_t>(offset) / 4 % outside_words.size()];
  return shadow.cell(address_of(object) + offset, kSyncPlane).write;
}

// The library starts such threads for its own ends, even in a program that has only one.
bool is_housekeeper(const Thread& thread) {
  return !is_library_up || thread.java_thread->klass() == known(KnownClass::InnocuousThread);
}

bool is_initializer(const Method& method) { return method.name() == "<clinit>"; }

bool runs_bootstrap_method(const Method& method) {
  return &method == known(KnownMethod::MethodHandleNatives_linkCallSite) ||
         &method == known(KnownMethod::MethodHandleNatives_linkDynamicConstant);
}

// One that native code has attached comes with no history.
Strand& ensure_strand(Thread& thread) {
  if (thread.details->strand != nullptr) return strand_of(thread);
  if (is_library_up) wake();
  Strand* strand = begin_strand(thread, nullptr);
  if (strand == nullptr) fatal("the race detector has no memory for another thread");
  return *strand;
}

// The newest entry is the native method's own, unless native code has no Java caller.
bool is_joining(const Strand& strand) {
  const CallEntry* native = pointer_to<CallEntry>(strand.top & ~kMuted) - 1;
  return native->call != 0 && probe_table[native[-1].call].holder_id == known(KnownClass::Thread)->id;
}

}  // namespace

void acquire_at(Strand& strand, Object* object, int64_t offset) {
  acquire(strand, {load_acquire(word_at(object, offset))});
}

void release_at(Strand& strand, Object* object, int64_t offset) {
  if (!is_awake()) return;
  if (object != nullptr) shadow.mark(address_of(object) + offset, kSyncPlane);
  release_into(strand, word_at(object, offset));
}

Class* class_to_acquire(Class* klass) {
  while (klass != nullptr && klass->is_initialized() &&
         load_relaxed(word_at(mirror_of(klass), kInitializationOffset)) == 0) {
    klass = klass->super;
  }
  return klass;
}

void use_class(Strand& strand, Class* klass) {
  for (; klass != nullptr; klass = klass->super) acquire_at(strand, mirror_of(klass), kInitializationOffset);
}

bool guards_standard_stream(const Object* object) {
  return std::ranges::any_of(stream_locks, [&](const Root* root) { return root != nullptr && root->object == object; });
}

void acquire_held_streams(Thread& thread) {
  for (const Root* root : stream_locks) {
    Object* lock = root != nullptr ? root->object : nullptr;
    if (lock != nullptr && holds_monitor(thread, lock)) acquire_at(strand_of(thread), lock, kMonitorOffset);
  }
}

void library_has_started() {
  auto next = stream_locks.begin();
  for (const KnownField name : {KnownField::System_out, KnownField::System_err}) {
    Object* stream = get_reference(mirror_of(known(KnownClass::System)), name);
    *next++ = new_global_root(stream, Strength::Weak);
    for (const KnownField part : {KnownField::PrintStream_charOut, KnownField::FilterOutputStream_out}) {
      *next++ = new_global_root(get_reference(stream, part), Strength::Weak);
    }
  }
  is_library_up = true;
}

bool thread_starts(Thread& parent, Thread& child) {
  if (!is_housekeeper(child)) wake();
  return begin_strand(child, &ensure_strand(parent)) != nullptr;
}

void thread_ends(Thread& thread) {
  Strand& strand = ensure_strand(thread);
  // isAlive(), and so join(), reads the first; getState() the second.
  for (const KnownField field : {KnownField::Thread_eetop, KnownField::Thread_threadStatus}) {
    release_at(strand, thread.java_thread, offset_of(field));
  }
  end_strand(strand);
}

void monitor_was_entered(Thread& thread, Object* object) {
  if (Strand& strand = ensure_strand(thread); !is_joining(strand)) acquire_at(strand, object, kMonitorOffset);
}

void monitor_will_be_left(Thread& thread, Object* object) {
  if (Strand& strand = ensure_strand(thread); !is_joining(strand)) release_at(strand, object, kMonitorOffset);
}

void class_was_used(Thread& thread, Class* klass) { use_class(ensure_strand(thread), klass); }

Upcall::Upcall(Thread& thread, const Method& method, std::span<const Slot> arguments)
    : strand_(ensure_strand(thread)),
      method_(method),
      outer_top_(strand_.top),
      had_stamped_(std::exchange(strand_.has_stamped, false)),
      locked_loader_(thread, nullptr) {
  const bool loads_class = method.name() == "loadClass" && !method.is(kStatic);
  if (loads_class || is_initializer(method)) {
    // No call leads here, so the entries beneath may be those of calls that have returned.
    *pointer_to<CallEntry>(strand_.top & ~kMuted) = {0, kEmptyPath};
    strand_.top += sizeof(CallEntry);
  }
  if (is_initializer(method) && method.holder->super != nullptr) use_class(strand_, method.holder->super);
  if (runs_bootstrap_method(method)) ++strand_.linking_depth;
  // The VM locks a loader that is not parallel-capable.
  auto* loader = loads_class ? arguments[0].as<Object*>() : nullptr;
  if (loader != nullptr && is_programs_own(*loader->klass()) && holds_monitor(thread, loader)) {
    locked_loader_ = loader;
    acquire_at(strand_, loader, kMonitorOffset);
  }
}

Upcall::~Upcall() {
  strand_.top = outer_top_;
  if (runs_bootstrap_method(method_)) --strand_.linking_depth;
  if (locked_loader_ != nullptr) release_at(strand_, locked_loader_, kMonitorOffset);
  // Which thread comes to initialise a class of the library is chance, and matters only if the program took part.
  if (is_initializer(method_) && (strand_.has_stamped || is_programs_own(*method_.holder))) {
    release_at(strand_, mirror_of(method_.holder), kInitializationOffset);
  }
  strand_.has_stamped |= had_stamped_;
}

}  // namespace dewar::races
