// Atomic access to plain data. Records and heap slots hold no std::atomic, so they stay copyable and mappable.
#pragma once

#include <type_traits>

namespace dewar {

template <int Order, typename T>
T load_ordered(const T& place) {
  T value;
  __atomic_load(&place, &value, Order);
  return value;
}
template <typename T>
T load_relaxed(const T& place) {
  return load_ordered<__ATOMIC_RELAXED>(place);
}
template <typename T>
T load_acquire(const T& place) {
  return load_ordered<__ATOMIC_ACQUIRE>(place);
}
template <typename T>
void store_relaxed(T& place, std::type_identity_t<T> value) {
  __atomic_store(&place, &value, __ATOMIC_RELAXED);
}
template <typename T>
void store_release(T& place, std::type_identity_t<T> value) {
  __atomic_store(&place, &value, __ATOMIC_RELEASE);
}

// The rest are sequentially consistent.
template <typename T>
T exchange(T& place, std::type_identity_t<T> value) {
  T previous;
  __atomic_exchange(&place, &value, &previous, __ATOMIC_SEQ_CST);
  return previous;
}
// On failure, `expected` receives the value found.
template <typename T>
bool compare_exchange(T& place, T& expected, std::type_identity_t<T> value) {
  return __atomic_compare_exchange(&place, &expected, &value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}
template <typename T>
bool compare_and_set(T& place, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return compare_exchange(place, expected, value);
}
template <typename T>
T fetch_add(T& place, std::type_identity_t<T> amount) {
  return __atomic_fetch_add(&place, amount, __ATOMIC_SEQ_CST);
}
template <typename T>
T fetch_or(T& place, std::type_identity_t<T> bits) {
  return __atomic_fetch_or(&place, bits, __ATOMIC_SEQ_CST);
}
template <typename T>
T fetch_and(T& place, std::type_identity_t<T> bits) {
  return __atomic_fetch_and(&place, bits, __ATOMIC_SEQ_CST);
}
inline void full_fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

// For each turn of a loop that waits.
inline void relax_processor() { __builtin_ia32_pause(); }

}  // namespace dewar
