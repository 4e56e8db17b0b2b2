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

template <auto Function, typename Result, typename... Parameters, size_t... Indices>
Slot apply(Result (* /*signature*/)(Thread&, Parameters...), Thread& thread, [[maybe_unused]] Slot* arguments,
           std::index_sequence<Indices...> /*positions*/) {
  if constexpr (std::is_void_v<Result>) {
    Function(thread, arguments[Indices].template as<Parameters>()...);
    return Slot(0);
  } else {
    return to_slot(Function(thread, arguments[Indices].template as<Parameters>()...));
  }
}

template <typename Result, typename... Parameters>
constexpr size_t arity(Result (* /*signature*/)(Thread&, Parameters...)) {
  return sizeof...(Parameters);
}

}  // namespace builtin_detail

// The function takes `Thread&`, then the receiver if there is one, then the arguments; it may leave off the last ones.
template <auto Function>
Slot builtin(Thread& thread, Slot* arguments, Method& /*method*/) {
  return builtin_detail::apply<Function>(Function, thread, arguments,
                                         std::make_index_sequence<builtin_detail::arity(Function)>());
}

// For `registerNatives`, which has nothing to do where the natives are builtins, and its like.
inline void do_nothing(Thread& /*thread*/) {}

// Each registers one family, before the first class is defined.
void register_object_builtins();
void register_thread_builtins();
void register_unsafe_builtins();
void register_perf_builtins();
void register_class_builtins();
void register_method_handle_builtins();
void register_library_builtins();
void register_incubator_builtins();  // Part of the library family.

}  // namespace dewar
