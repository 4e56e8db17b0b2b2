// The reachability levels of java.lang.ref, strongest first.
#include "gc/references.h"

#include "base/options.h"
#include "base/system.h"
#include "gc/object_layout.h"

namespace dewar::gc {
namespace {

// Writes the referent's new address back, if it has one.
bool follow_referent(Object* reference, Trace& trace) {
  Object* referent = trace.survivor(expand(referent_of(reference)));
  if (referent != nullptr) store_reference(referent_of(reference), referent);
  return referent != nullptr;
}

}  // namespace

void References::begin(size_t free_bytes, bool clear_soft) {
  const int64_t per_megabyte = std::clamp<int64_t>(options.SoftRefLRUPolicyMSPerMB, 0, INT32_MAX);
  soft_lifetime_ = clear_soft ? INT64_MIN : static_cast<int64_t>(free_bytes / kMiB) * per_megabyte;
  is_discovering_ = true;
  kept_soft_ = false;
}

bool References::discover(Object* reference) {
  const Shape shape = reference->klass()->shape;
  if (shape == Shape::SoftReference) {
    const int64_t unused_for = soft_clock_ - field_of<int64_t>(reference, KnownField::SoftReference_timestamp);
    if (!is_discovering_ || unused_for <= soft_lifetime_) {
      kept_soft_ = true;
      return false;
    }
  }
  if (!is_discovering_) return false;
  if (shape == Shape::FinalReference) {
    // Only a final reference keeps its referent when it becomes inactive; `next` then says so.
    if (get_reference(reference, KnownField::Reference_next) != nullptr) return false;
    final_.push_back(compress(reference));
  } else {
    (shape == Shape::PhantomReference ? phantom_ : weak_).push_back(compress(reference));
  }
  return true;
}

void References::process(Trace& trace) {
  // A reference that only a finalisable object reaches waits for a later collection.
  is_discovering_ = false;
  clear_dead(weak_, trace);
  revive_finalizable(trace);
  clear_dead(phantom_, trace);
  trace.visit_weak_roots([&](Object*& object) {
    if (object != nullptr) object = trace.survivor(object);
  });
}

void References::clear_dead(std::vector<HeapReference>& references, Trace& trace) {
  for (const HeapReference found : std::exchange(references, {})) {
    Object* reference = expand(found);
    if (follow_referent(reference, trace)) continue;
    referent_of(reference) = HeapReference::Null;
    make_pending(reference);
  }
}

void References::revive_finalizable(Trace& trace) {
  // All are judged before any is revived, so that objects that die together are finalised together.
  std::erase_if(final_, [&](HeapReference found) { return follow_referent(expand(found), trace); });
  for (const HeapReference found : std::exchange(final_, {})) {
    Object* reference = expand(found);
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
