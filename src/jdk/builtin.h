// Lets a builtin be an ordinary C++ function: `builtin<&function>` unpacks the Java arguments into its parameters.
#pragma once

#include <utility>

#include "runtime/natives.h"

namespace dewar {
namespace builtin_detail {

template <typename T>
Slot to_slot(T value) {
  return Slot(value);
}
template <typename T>
Slot to_slot(Throws<T> result) {
  if constexpr (std::is_void_v<T>) {
    return Slot(0);
  } else {
    return Slot(result.value_or(T{}));
  }
}

template <typename T>
decltype(auto) from_slot(Slot& slot) {
  if constexpr (std::is_reference_v<T>) {
    return reinterpret_cast<T>(slot.reference());
  } else {
    return slot.as<T>();
  }
}

template <auto Function, typename... Parameters, size_t... Indices>
[[gnu::always_inline]] inline Slot apply(Slot* arguments, std::index_sequence<Indices...> /*positions*/,
                                         auto&... thread) {
  if constexpr (std::is_void_v<decltype(Function(thread..., from_slot<Parameters>(arguments[Indices])...))>) {
    Function(thread..., from_slot<Parameters>(arguments[Indices])...);
    return Slot(0);
  } else {
    return to_slot(Function(thread..., from_slot<Parameters>(arguments[Indices])...));
  }
}

template <auto Function, typename Result, typename... Parameters>
Slot call(Result (* /*signature*/)(Thread&, Parameters...), Thread& thread, Slot* arguments) {
  return apply<Function, Parameters...>(arguments, std::index_sequence_for<Parameters...>(), thread);
}

template <auto Function>
Slot with_frame(Thread& thread, Slot* arguments, Method& /*method*/) {
  return call<Function>(Function, thread, arguments);
}

template <auto Function, typename Result, typename... Parameters>
[[gnu::always_inline]] inline Slot call_leaf(Result (* /*signature*/)(Parameters...), Slot* arguments) {
  if constexpr (requires(Thread& thread) { call<Function>(Function, thread, arguments); }) {
    static_assert(sizeof...(Parameters) <= 1 + kMostLeafArguments);
    return call<Function>(Function, *Thread::current(), arguments);
  } else {
    static_assert(sizeof...(Parameters) <= kMostLeafArguments);
    return apply<Function, Parameters...>(arguments, std::index_sequence_for<Parameters...>());
  }
}

template <auto Function>
Slot without_frame(Slot first, Slot second, Slot third, Slot fourth, Slot fifth, Slot sixth) {
  Slot arguments[] = {first, second, third, fourth, fifth, sixth};
  return call_leaf<Function>(Function, arguments);
}

}  // namespace builtin_detail

// As a parameter: the argument itself, in the frame, where it follows its object.
template <typename T>
using Held = T* const&;

// The function takes `Thread&`, then the receiver if there is one, then the arguments; it may leave off the last ones.
template <auto Function>
inline constexpr NativeBinding builtin{builtin_detail::with_frame<Function>};
// It may also leave off the Thread.
template <auto Function, Writes Written = Writes::Anything>
inline constexpr NativeBinding leaf{
    .invoke = invoke_leaf, .leaf = builtin_detail::without_frame<Function>, .writes = Written};

// The same two, but they may give kDeclined. A leaf returns no reference.
template <auto Function>
inline constexpr NativeBinding intrinsic{.invoke = builtin<Function>.invoke, .may_decline = true};
template <auto Function, Writes Written = Writes::Nothing>
inline constexpr NativeBinding leaf_intrinsic{
    .invoke = invoke_leaf, .leaf = leaf<Function>.leaf, .writes = Written, .may_decline = true};

// For `registerNatives`, which has nothing to do where the natives are builtins, and its like.
inline void do_nothing(Thread& /*thread*/) {}

// Each registers one family, before the first class is defined. boot.cpp calls them all.
void register_object_builtins();
void register_thread_builtins();
void register_unsafe_builtins();
void register_unsafe_memory_builtins();
void register_perf_builtins();
void register_local_agent_builtins();
void register_class_builtins();
void register_reflective_array_builtins();
void register_reflective_call_builtins();
void register_stack_trace_builtins();
void register_caller_builtins();
void register_access_control_builtins();
void register_method_handle_builtins();
void register_math_builtins();
void register_incubator_builtins();
void register_reference_builtins();
void register_image_buffer_builtins();
void register_vector_intrinsics();  // From the folder for the processor.
void register_digest_intrinsics();
void register_big_integer_intrinsics();

}  // namespace dewar
