// State words: a reference resolves once, and every later attempt gets the same result or error (JVMS 5.4.3).
#include "gc/access.h"
#include "gc/roots.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

struct Failure {
  Near<Root> type;  // The mirror, which keeps the class alive.
  Near<Root> message;
  Near<Root> cause;
};

}  // namespace

uint32_t& resolution_state(Class* from, uint16_t index) {
  if (load_acquire(from->resolutions) == nullptr) [[unlikely]] {
    compare_and_set(from->resolutions, nullptr,
                    from->owner->arena.make_span<uint32_t>(from->image->constant_count).data);
  }
  return from->resolutions.get()[index];
}

Thrown remember_failure(Thread& thread, Class* from, uint32_t& state) {
  if (load_relaxed(state) != 0 || !is_pending(thread, KnownClass::LinkageError)) return {};
  Object* error = thread.pending_exception;
  Object* cause = get_reference(error, KnownField::Throwable_cause);
  Owner& owner = *from->owner;
  auto* failure = owner.arena.make<Failure>();
  *failure = {add_root(owner, error->klass()->mirror.object),
              add_root(owner, get_reference(error, KnownField::Throwable_detailMessage)),
              add_root(owner, cause != error ? cause : nullptr)};
  compare_and_set(state, 0, address_of(failure) | 1);
  return {};
}

Thrown raise_remembered_failure(Thread& thread, uint32_t state, std::string_view subject) {
  const Failure& failure = *pointer_to<Failure>(state - 1);
  Class* type = class_of_mirror(failure.type->object);
  const bool has_message = failure.message->object != nullptr;
  const std::string message = has_message ? text_of(failure.message->object) : std::string(subject);
  const Thrown thrown = raise(thread, type, has_message || !subject.empty() ? message.c_str() : nullptr);
  if (failure.cause->object != nullptr && thread.pending_exception->klass() == type) {
    set_reference(thread.pending_exception, KnownField::Throwable_cause, failure.cause->object);
  }
  return thrown;
}

Throws<void*> publish_result(Thread& thread, uint32_t& state, const void* record) {
  compare_and_set(state, 0, address_of(record));
  const uint32_t settled = load_acquire(state);
  if (is_failure(settled)) return raise_remembered_failure(thread, settled);
  return pointer_to<void>(settled);
}

}  // namespace dewar
