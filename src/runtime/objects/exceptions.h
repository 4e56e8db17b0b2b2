// Raising exceptions. If making one fails, that failure is what is raised.
#pragma once

#include "base/format.h"
#include "model/class.h"
#include "model/known.h"
#include "runtime/threads/thread.h"

namespace dewar {

inline Thrown raise(Thread& thread, Object* throwable) {
  thread.pending_exception = throwable;
  return {};
}
inline Object* take_exception(Thread& thread) { return std::exchange(thread.pending_exception, nullptr); }

Thrown raise(Thread& thread, KnownClass type);
Thrown raise(Thread& thread, KnownClass type, std::string_view message);
Thrown raise(Thread& thread, Class* type, const char* message_or_null);
// An empty message is left null.
Thrown raise_with_cause(Thread& thread, KnownClass type, std::string_view message, Object* cause);
template <typename First, typename... Rest>
Thrown raise(Thread& thread, KnownClass type, fmt::format_string<const First&, const Rest&...> message,
             const First& first, const Rest&... rest) {
  return raise(thread, type, std::string_view(fmt::format(message, first, rest...)));
}

// Whether the pending exception is an instance of that class.
bool is_pending(Thread& thread, KnownClass type);

// The exceptions of the bytecodes, with the messages that programs know from HotSpot.
Thrown raise_index_out_of_bounds(Thread& thread, int32_t index, int32_t length);
Thrown raise_class_cast(Thread& thread, Class* from, Class* to);
Thrown raise_array_store(Thread& thread, Class* value_class);

// These run no Java code, and fall back on shared errors without traces when there is no memory.
Thrown raise_stack_overflow(Thread& thread);
enum class Exhausted : uint8_t { Heap, Metaspace, ArraySize };
Thrown raise_out_of_memory(Thread& thread, Exhausted what);
// Once java.lang.Throwable can be initialised.
Throws<void> preallocate_errors(Thread& thread);

// "java.lang.Error: message", read from the fields with no call to Java.
std::string describe_throwable(Object* throwable);

}  // namespace dewar
