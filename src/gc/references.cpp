// The reachability levels of java.lang.ref, strongest first.
#include "gc/references.h"

#include "base/options.h"
#include "base/system.h"
#include "gc/object_layout.h"

namespace dewar::gc {
namespace {

// Writes the referent's new address back. False if it is dead. A reference may have been cleared since it was found.
bool follow_referent(Object* reference, Trace& trace) {
  Object* before = expand(referent_of(reference));
  if (before == nullptr) return true;
  Object* referent = trace.survivor(before);
  if (referent != nullptr && referent != before) store_reference(referent_of(reference), referent);
  return referent != nullptr;
}

// Only a final reference keeps its referent when it becomes inactive; `next` then says so.
bool is_inactive_final(Object* reference) { return get_reference(reference, KnownField::Reference_next) != nullptr; }

}  // namespace

void References::begin(size_t free_bytes, bool clear_soft) {
  const int64_t per_megabyte = std::clamp<int64_t>(options.SoftRefLRUPolicyMSPerMB, 0, INT32_MAX);
  soft_lifetime_ = clear_soft ? INT64_MIN : static_cast<int64_t>(free_bytes / kMiB) * per_megabyte;
  is_discovering_ = true;
  kept_soft_ = false;
  found_.clear();  // A concurrent trace may have been abandoned.
}

bool References::discover(Object* reference, ObjectList& found) {
  const Shape shape = reference->klass()->shape;
  if (shape == Shape::SoftReference) {
    const int64_t unused_for = soft_clock_ - field_of<int64_t>(reference, KnownField::SoftReference_timestamp);
    if (!is_discovering_ || unused_for <= soft_lifetime_) {
      if (!load_relaxed(kept_soft_)) store_relaxed(kept_soft_, true);
      return false;
    }
  }
  if (!is_discovering_ || (shape == Shape::FinalReference && is_inactive_final(reference))) return false;
  found.push_back(compress(reference));
  return true;
}

void References::adopt(ObjectList& found) {
  const Locked locked(lock_);
  found_.insert(found_.end(), found.begin(), found.end());
  found.clear();
}

void References::process(Trace& trace) {
  // A reference that only a finalisable object reaches waits for a later collection.
  is_discovering_ = false;
  constexpr size_t kAhead = 16;
  const ObjectList found = std::exchange(found_, {});
  ObjectList finals;
  ObjectList phantoms;
  for (size_t index = 0; index < found.size(); ++index) {
    if (index + kAhead < found.size()) __builtin_prefetch(expand(found[index + kAhead]), 1);
    if (index + (kAhead / 2) < found.size())
      __builtin_prefetch(expand(referent_of(expand(found[index + (kAhead / 2)]))));
    Object* reference = expand(found[index]);
    switch (reference->klass()->shape) {
      case Shape::FinalReference: finals.push_back(found[index]); break;
      case Shape::PhantomReference: phantoms.push_back(found[index]); break;
      default: clear_if_dead(reference, trace);
    }
  }
  revive_finalizable(finals, trace);
  for (const HeapReference phantom : phantoms) clear_if_dead(expand(phantom), trace);
  trace.visit_weak_roots([&](Object*& object) {
    if (object != nullptr) object = trace.survivor(object);
  });
}

void References::clear_if_dead(Object* reference, Trace& trace) {
  if (follow_referent(reference, trace)) return;
  referent_of(reference) = HeapReference::Null;
  make_pending(reference);
}

void References::revive_finalizable(ObjectList& references, Trace& trace) {
  // All are judged before any is revived, so that objects that die together are finalised together.
  std::erase_if(references, [&](HeapReference found) { return follow_referent(expand(found), trace); });
  for (const HeapReference found : references) {
    Object* reference = expand(found);
    if (is_inactive_final(reference)) continue;  // It was found twice.
    store_reference(referent_of(reference), trace.revive(expand(referent_of(reference))));
    set_reference(reference, KnownField::Reference_next, reference);
    make_pending(reference);
  }
}

void References::make_pending(Object* reference) {
  set_reference(reference, KnownField::Reference_discovered, pending_);
  store_relaxed(pending_, reference);
}

void References::advance_soft_clock() {
  const Class* klass = known(KnownClass::SoftReference);
  if (klass == nullptr || klass->mirror.object == nullptr) return;
  soft_clock_ = uptime_nanoseconds() / 1'000'000;
  field_of<int64_t>(klass->mirror.object, KnownField::SoftReference_clock) = soft_clock_;
}

}  // namespace dewar::gc
