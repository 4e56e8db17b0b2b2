// The sources of happens-before (JLS 17.4.4, 12.4.2). Those that the VM itself makes have hooks, which only a run with
// probes may call. None of this reaches a safepoint.
#pragma once

#include <span>

#include "model/slot.h"
#include "runtime/races/strand.h"

namespace dewar::races {

// An object's header is no variable, so its cells serve the object's monitor, and the initialisation of a mirror's
// class.
inline constexpr int64_t kMonitorOffset = 0, kInitializationOffset = 4;

// A null object makes the offset an address outside the heap.
void acquire_at(Strand& strand, Object* object, int64_t offset);
void release_at(Strand& strand, Object* object, int64_t offset);

// The nearest of the class and its superclasses whose initialisation has released anything, or still may; or null.
Class* class_to_acquire(Class* klass);
void use_class(Strand& strand, Class* klass);

// Whether it is one of the locks that System.out or System.err takes. Printing must not make a race go away, so the
// library releases these but does not acquire them.
bool guards_standard_stream(const Object* object);
// Makes up for that where the program's code runs under one, as toString() does under printf().
void acquire_held_streams(Thread& thread);

// Hooks.

// Before the program's first class is loaded.
void library_has_started();
// Before the child runs.
[[nodiscard]] bool thread_starts(Thread& parent, Thread& child);
// After its last Java code, and before anybody can see that it has ended.
void thread_ends(Thread& thread);
// For Object.wait() and JNI.
void monitor_was_entered(Thread& thread, Object* object);
void monitor_will_be_left(Thread& thread, Object* object);
void class_was_used(Thread& thread, Class* klass);

// Lasts as long as a call from C++ into Java.
class Upcall {
 public:
  Upcall(Thread& thread, const Method& method, std::span<const Slot> arguments);
  ~Upcall();
  Upcall(const Upcall&) = delete;
  Upcall& operator=(const Upcall&) = delete;

 private:
  Strand& strand_;
  const Method& method_;
  uintptr_t outer_top_;
  bool had_stamped_;
  Rooted<> locked_loader_;
};

}  // namespace dewar::races
