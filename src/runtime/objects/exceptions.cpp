// Making the exceptions that the VM itself throws, including when there is no stack, memory or library to do it with.
#include "runtime/objects/exceptions.h"

#include <iterator>

#include "base/log.h"
#include "base/persistent.h"
#include "base/process_hooks.h"
#include "gc/access.h"
#include "gc/roots.h"
#include "runtime/calls.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/wording.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/optional_allocation.h"
#include "runtime/objects/strings.h"
#include "runtime/service_hooks.h"

namespace dewar {
namespace {

using Message = std::optional<std::string_view>;

constexpr std::string_view kExhaustionMessages[] = {"Java heap space", "Metaspace",
                                                    "Requested array size exceeds VM limit"};
constexpr uint32_t kTracedErrorCount = 4;

// No constructor has run on these errors, so their stackTrace, cause and suppressedExceptions are null. Throwable
// takes that to mean "cannot be changed", which is what makes the shared ones safe to throw again and again.
struct PreallocatedErrors {
  Root* shared_stack_overflow;
  Root* shared_out_of_memory[std::size(kExhaustionMessages)];
  Root* traced_out_of_memory[kTracedErrorCount];  // Each is thrown once.
  uint32_t traced_taken;
  bool is_ready;  // Release and acquire order the roots above.
};
PERSISTENT PreallocatedErrors preallocated{};

std::string describe(std::string_view class_name, Message message) {
  return message ? format("{}: {}", class_name, *message) : std::string(class_name);
}

// For an exception that cannot be made, because the classes that it needs are not there.
[[noreturn, gnu::cold]] void abandon_boot(Thread& thread, std::string_view class_name, Message message) {
  std::string text = describe(dotted(class_name), message) + '\n';
  int remaining_frames = 64;
  walk_java_frames(thread, [&](const JavaFrame& frame) {
    text += format("\tat {}\n", describe_frame(frame));
    return --remaining_frames != 0;
  });
  fail_boot(text);
}

bool is_initialized(KnownClass id) { return known(id) != nullptr && known(id)->is_initialized(); }

Throws<Class*> exception_class(Thread& thread, KnownClass type, Message message) {
  if (is_initialized(type)) [[likely]]
    return known(type);
  // Failing to load an exception's class raises another; with a broken library, that would never end.
  constexpr int kMostNestedLoads = 8;
  static constinit thread_local int nested_loads = 0;
  if (!is_initialized(KnownClass::String) || nested_loads == kMostNestedLoads) {
    abandon_boot(thread, name_of(type), message);
  }
  ++nested_loads;
  Throws<Class*> result = require(thread, type);
  --nested_loads;
  return result;
}

constexpr std::string_view constructor_for(Message message) { return message ? "(Ljava/lang/String;)V" : "()V"; }

Throws<Object*> new_throwable(Thread& thread, Class* type, Message message) {
  LOG(Info, Exceptions, "Raised by the VM: {}", describe(external_name(*type), message));
  if (!message) return construct(thread, type, constructor_for(message));
  Object* text = TRY(new_string(thread, *message));
  return construct(thread, type, constructor_for(message), {text});
}

Thrown raise_new(Thread& thread, KnownClass type, Message message) {
  thread.pending_exception = nullptr;
  Class* klass = TRY(exception_class(thread, type, message));
  return raise(thread, TRY(new_throwable(thread, klass, message)));
}

Throws<Root*> preallocate(Thread& thread, KnownClass type) {
  Class* klass = TRY(require(thread, type));
  return new_global_root(TRY(new_instance(thread, klass)), Strength::Strong);
}

// Null once they are used up. The VM forgets the error, so that its trace does not keep classes alive for ever.
Object* take_traced_out_of_memory() {
  uint32_t taken = load_relaxed(preallocated.traced_taken);
  while (taken < kTracedErrorCount) {
    if (!compare_exchange(preallocated.traced_taken, taken, taken + 1)) continue;
    Root* root = preallocated.traced_out_of_memory[taken];
    Object* error = root->object;
    delete_global_root(root, Strength::Strong);
    return error;
  }
  return nullptr;
}

}  // namespace

Thrown raise(Thread& thread, KnownClass type) { return raise_new(thread, type, std::nullopt); }

Thrown raise(Thread& thread, KnownClass type, std::string_view message) { return raise_new(thread, type, message); }

Thrown raise(Thread& thread, Class* type, const char* message_or_null) {
  thread.pending_exception = nullptr;
  const Message message = message_or_null != nullptr ? Message(message_or_null) : std::nullopt;
  if (type->find_method("<init>", constructor_for(message)) == nullptr) {
    return raise(thread, KnownClass::NoSuchMethodError, "{}: method '{}' not found", external_name(*type),
                 source_signature("", "<init>", constructor_for(message)));
  }
  if (type->is(kAbstract)) return raise(thread, KnownClass::InstantiationException, external_name(*type));
  return raise(thread, TRY(new_throwable(thread, type, message)));
}

Thrown raise_with_cause(Thread& thread, KnownClass type, std::string_view message, Object* cause) {
  const Rooted<> rooted_cause(thread, cause);
  thread.pending_exception = nullptr;
  const Message optional_message = message.empty() ? std::nullopt : Message(message);
  Class* klass = TRY(exception_class(thread, type, optional_message));
  if (type == KnownClass::InvocationTargetException) {  // It keeps its cause in a field of its own.
    Object* text = optional_message ? TRY(new_string(thread, message)) : nullptr;
    return raise(thread, TRY(construct(thread, klass, "(Ljava/lang/Throwable;Ljava/lang/String;)V",
                                       {rooted_cause.get(), text})));
  }
  Object* throwable = TRY(new_throwable(thread, klass, optional_message));
  if (rooted_cause != nullptr) set_reference(throwable, KnownField::Throwable_cause, rooted_cause);
  return raise(thread, throwable);
}

bool is_pending(Thread& thread, KnownClass type) {
  return known(type) != nullptr && is_instance(thread.pending_exception, known(type));
}

Thrown raise_index_out_of_bounds(Thread& thread, int32_t index, int32_t length) {
  return raise(thread, KnownClass::ArrayIndexOutOfBoundsException, "Index {} out of bounds for length {}", index,
               length);
}

Thrown raise_class_cast(Thread& thread, Class* from, Class* to) {
  return raise(thread, KnownClass::ClassCastException, "class {} cannot be cast to class {} ({})", external_name(*from),
               external_name(*to), describe_modules_of(*from, *to));
}

Thrown raise_array_store(Thread& thread, Class* value_class) {
  return raise(thread, KnownClass::ArrayStoreException, external_name(*value_class));
}

Thrown raise_stack_overflow(Thread& thread) {
  if (!load_acquire(preallocated.is_ready)) abandon_boot(thread, name_of(KnownClass::StackOverflowError), std::nullopt);
  const Class* klass = known(KnownClass::StackOverflowError);
  const Rooted<> error(thread, try_new_object(thread, klass, klass->instance_size));
  if (error == nullptr) return raise(thread, preallocated.shared_stack_overflow->object);
  fill_in_stack_trace(thread, error);
  return raise(thread, error.get());
}

Thrown raise_out_of_memory(Thread& thread, Exhausted what) {
  const auto kind = static_cast<size_t>(what);
  if (!load_acquire(preallocated.is_ready)) {
    abandon_boot(thread, name_of(KnownClass::OutOfMemoryError), kExhaustionMessages[kind]);
  }
  report_out_of_memory(thread, kExhaustionMessages[kind]);
  Object* shared = preallocated.shared_out_of_memory[kind]->object;
  Object* error = take_traced_out_of_memory();
  if (error == nullptr) return raise(thread, shared);
  set_reference(error, KnownField::Throwable_detailMessage, get_reference(shared, KnownField::Throwable_detailMessage));
  fill_reserved_backtrace(thread, error);
  return raise(thread, error);
}

Throws<void> preallocate_errors(Thread& thread) {
  preallocated.shared_stack_overflow = TRY(preallocate(thread, KnownClass::StackOverflowError));
  for (size_t kind = 0; kind < std::size(kExhaustionMessages); ++kind) {
    Root* root = TRY(preallocate(thread, KnownClass::OutOfMemoryError));
    Object* message = TRY(new_string(thread, kExhaustionMessages[kind]));
    set_reference(root->object, KnownField::Throwable_detailMessage, message);
    preallocated.shared_out_of_memory[kind] = root;
  }
  for (Root*& root : preallocated.traced_out_of_memory) {
    root = TRY(preallocate(thread, KnownClass::OutOfMemoryError));
    TRY(reserve_backtrace(thread, root->object));
  }
  store_release(preallocated.is_ready, true);
  return {};
}

std::string describe_throwable(Object* throwable) {
  const std::string class_name = external_name(*throwable->klass());
  Object* message = get_reference(throwable, KnownField::Throwable_detailMessage);
  return message != nullptr ? describe(class_name, text_of(message)) : class_name;
}

}  // namespace dewar
