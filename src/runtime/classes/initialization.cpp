// The initialisation procedure (JVMS 5.5). One lock serves as every class's initialisation lock: it is held only to
// change a state.
#include "base/log.h"
#include "gc/access.h"
#include "gc/roots.h"
#include "runtime/calls.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/member_lookup.h"
#include "runtime/classes/records.h"
#include "runtime/classes/timeline.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/reserved_stack.h"

namespace dewar {
namespace {

Mutex state_lock;
Condition state_changed;
uint32_t waiter_count GUARDED_BY(state_lock) = 0;

enum class Turn : uint8_t { Mine, Done, Failed };

// Steps 1 to 6.
Turn await_turn(Thread& thread, Class& klass) {
  for (;;) {
    {
      const Locked locked(state_lock);
      if (klass.state == ClassState::Failed) return Turn::Failed;
      if (klass.state == ClassState::Initialized || klass.initializing_thread == thread.id) return Turn::Done;
      if (klass.state == ClassState::Linked) {
        klass.initializing_thread = thread.id;
        store_release(klass.state, ClassState::Initializing);
        return Turn::Mine;
      }
    }
    const SafeRegion safe(thread);
    const Locked locked(state_lock);
    ++waiter_count;
    while (klass.state == ClassState::Initializing) state_changed.wait(state_lock);
    --waiter_count;
  }
}

void finish(Class& klass, ClassState state) {
  const Locked locked(state_lock);
  klass.initialized_at = next_moment();
  // Release, paired with the acquire in is_initialized().
  store_release(klass.state, state);
  klass.initializing_thread = 0;
  if (waiter_count != 0) state_changed.notify_all();
}

// Recursion follows the hierarchy, which can be as deep as a program likes.
Throws<void> check_stack(Thread& thread, const Class& klass) {
  if (klass.loader->is_bootstrap() || address_of(__builtin_frame_address(0)) > thread.true_native_limit) return {};
  return raise_stack_overflow(thread);
}

Throws<void> initialize_superinterfaces(Thread& thread, const Class& klass) {
  TRY(check_stack(thread, klass));
  for (Class* interface : klass.interfaces) {
    if (!interface->has_default_methods) continue;
    TRY(initialize_superinterfaces(thread, *interface));
    if (!interface->is_initialized() && declares_default_method(*interface)) TRY(initialize_class(thread, interface));
  }
  return {};
}

// The rest of step 6, and step 7.
Throws<void> prepare(Thread& thread, Class& klass) {
  TRY(set_constant_statics(thread, klass));
  if (klass.is(kInterface) || klass.super == nullptr) return {};
  TRY(initialize_class(thread, klass.super));
  return initialize_superinterfaces(thread, klass);
}

// Step 9.
Throws<void> run_initializer(Thread& thread, const Class& klass) {
  LOG(Info, ClassInit, "Initializing '{}'", klass.name());
  Method* initializer = klass.find_method("<clinit>", "()V");
  if (initializer != nullptr && initializer->is(kStatic)) TRY(call(thread, initializer, {}));
  return {};
}

// The cause of later NoClassDefFoundErrors. It has the failure's text and trace, but does not hold the failure itself,
// which could reach any amount of the program's data.
Throws<Object*> summarise(Thread& thread, const Rooted<>& failure) {
  Method* get_stack_trace = known(KnownMethod::Throwable_getStackTrace);
  const Rooted<> trace(thread, TRY(call_virtual(thread, get_stack_trace, {failure.get()})).as<Object*>());
  Class* type = TRY(require(thread, KnownClass::ExceptionInInitializerError));
  const std::string text = format("Exception {} [in thread \"{}\"]", describe_throwable(failure), name_of(thread));
  Object* message = TRY(new_string(thread, text));
  Object* summary = TRY(construct(thread, type, "(Ljava/lang/String;)V", {message}));
  set_reference(summary, KnownField::Throwable_stackTrace, trace);
  set_reference(summary, KnownField::Throwable_backtrace, nullptr);
  return summary;
}

// Steps 11 and 12.
Thrown fail(Thread& thread, Class& klass, bool from_initializer) {
  const Rooted<> failure(thread, take_exception(thread));
  // With too little stack or heap, summarising would only make more classes fail.
  const Class* exhaustion = known(KnownClass::VirtualMachineError);
  const bool can_run_java = known(KnownClass::ExceptionInInitializerError) != nullptr || exhaustion == nullptr ||
                            !is_instance(failure, exhaustion);
  if (Object* summary = can_run_java ? summarise(thread, failure).value_or(nullptr) : nullptr)
    klass.failure = add_root(*klass.owner, summary);
  take_exception(thread);
  finish(klass, ClassState::Failed);
  if (!from_initializer || is_instance(failure, known(KnownClass::Error))) return raise(thread, failure.get());

  const auto wrap = [&]() -> Throws<Object*> {
    Class* type = TRY(require(thread, KnownClass::ExceptionInInitializerError));
    return construct(thread, type, "(Ljava/lang/Throwable;)V", {failure.get()});
  };
  Object* wrapper = wrap().value_or(nullptr);
  return wrapper != nullptr ? raise(thread, wrapper) : Thrown{};
}

// Step 5.
Thrown raise_erroneous(Thread& thread, const Class& klass) {
  const std::string message = "Could not initialize class " + external_name(klass);
  if (klass.failure == nullptr) return raise(thread, KnownClass::NoClassDefFoundError, message);
  return raise_with_cause(thread, KnownClass::NoClassDefFoundError, message, klass.failure->object);
}

Throws<void> run_procedure(Thread& thread, Class* klass) {
  const Rooted<> mirror(thread, mirror_of(klass));
  TRY(check_stack(thread, *klass));
  TRY(link_class(thread, klass));
  const Turn turn = await_turn(thread, *klass);
  if (turn == Turn::Done) return {};
  if (turn == Turn::Failed) return raise_erroneous(thread, *klass);
  if (!prepare(thread, *klass).ok()) return fail(thread, *klass, false);
  if (!run_initializer(thread, *klass).ok()) return fail(thread, *klass, true);
  finish(*klass, ClassState::Initialized);
  return {};
}

}  // namespace

Throws<void> initialize_class_slowly(Thread& thread, Class* klass) {
  if (load_relaxed(klass->initializing_thread) == thread.id) return {};
  // An overflow during initialisation leaves the class unusable for good; one just before it does no harm.
  static constinit thread_local bool is_nested = false;
  if (!is_nested && is_short_of_stack(thread)) return raise_stack_overflow(thread);
  const bool was_nested = std::exchange(is_nested, true);
  const Throws<void> result = run_procedure(thread, klass);
  is_nested = was_nested;
  return result;
}

}  // namespace dewar
