// Soft, weak, final and phantom references and weak roots, for any trace.
#pragma once

#include <vector>

#include "base/mutex.h"
#include "gc/heap.h"

namespace dewar::gc {

using ObjectList = std::vector<HeapReference>;

// What reference processing asks of a trace, once its strong closure is complete.
class Trace {
 public:
  // Where the object now is, or null if it has not been reached.
  virtual Object* survivor(Object* object) = 0;
  // Reaches the object and, before the next question, all that it refers to. Returns where it now is.
  virtual Object* revive(Object* object) = 0;
  virtual void visit_weak_roots(RootVisitor visit) = 0;

 protected:
  ~Trace() = default;
};

// One for each trace that may be under way.
class References {
 public:
  // `free_bytes` sets how long an unused soft reference lives.
  void begin(size_t free_bytes, bool clear_soft);
  // For a reference whose referent has not been reached. If false, the trace must treat the referent as strong.
  // May be repeated. Each worker has its own `found`, and hands it to adopt() before process(). Both are thread-safe.
  [[nodiscard]] bool discover(Object* reference, ObjectList& found);
  void adopt(ObjectList& found);
  void process(Trace& trace);
  // Once objects and roots have their final addresses.
  static void advance_soft_clock();

  [[nodiscard]] bool kept_soft_references() const { return kept_soft_; }
  // The head of the list for the library's Reference Handler: a strong root.
  static Object*& pending() { return pending_; }

 private:
  static void clear_if_dead(Object* reference, Trace& trace);
  static void revive_finalizable(ObjectList& references, Trace& trace);
  static void make_pending(Object* reference);

  static inline Object* pending_ = nullptr;
  static inline int64_t soft_clock_ = 0;

  Mutex lock_;  // For adding to the list.
  ObjectList found_;
  int64_t soft_lifetime_ = 0;
  bool is_discovering_ = false;
  bool kept_soft_ = false;
};

}  // namespace dewar::gc
