// The natives of jdk.internal.misc.Unsafe that touch memory. An address is an object and an offset, or null and an
// absolute address; the two add up alike.
#include <bit>
#include <csetjmp>
#include <cstdlib>
#include <cstring>

#include "gc/access.h"
#include "jdk/builtin.h"
#include "jdk/builtins/unsafe.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

template <typename T>
T& place(Object* base, int64_t offset) {
  return *pointer_to<T>(address_of(base) + offset);
}

// A mapped file may have been cut short, which must not end the process.
template <typename Access>
[[gnu::noinline]] void guarded(Thread& thread, const Access& access) {
  sigjmp_buf recovery;
  if (sigsetjmp(recovery, 0) == 0) {
    thread.memory_fault_recovery = &recovery;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    access();
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread.memory_fault_recovery = nullptr;
    return;
  }
  thread.memory_fault_recovery = nullptr;
  static_cast<void>(raise(thread, KnownClass::InternalError, "a fault occurred in an unsafe memory access operation"));
}

template <typename Access>
auto access_at(Thread& thread, const Object* base, const Access& access) {
  if (base != nullptr) [[likely]]
    return access();
  decltype(access()) result{};
  guarded(thread, [&] { result = access(); });
  return result;
}

template <typename T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

// Plain accesses may be unaligned, which x86-64 allows of these too.
template <typename T>
T get(Thread& thread, Object* /*unsafe*/, Object* base, int64_t offset) {
  return static_cast<T>(access_at(thread, base, [&] { return load_acquire(place<Stored<T>>(base, offset)); }));
}

template <typename T, bool IsVolatile>
void put(Thread& thread, Object* /*unsafe*/, Object* base, int64_t offset, T value) {
  access_at(thread, base, [&] {
    store_release(place<Stored<T>>(base, offset), value);
    return true;
  });
  if (IsVolatile) full_fence();
}

template <typename T>
T exchange_if(Thread& thread, Object* /*unsafe*/, Object* base, int64_t offset, T expected, T value) {
  return access_at(thread, base, [&] {
    T found = expected;
    compare_exchange(place<T>(base, offset), found, value);
    return found;
  });
}

template <typename T>
bool set_if(Thread& thread, Object* unsafe, Object* base, int64_t offset, T expected, T value) {
  return exchange_if(thread, unsafe, base, offset, expected, value) == expected;
}

Object* get_object(Thread& /*thread*/, Object* /*unsafe*/, Object* base, int64_t offset) {
  return strengthen(load_reference(place<HeapReference>(base, offset)));  // It may be a referent.
}

template <bool IsVolatile>
void put_object(Thread& /*thread*/, Object* /*unsafe*/, Object* base, int64_t offset, Object* value) {
  store_reference(place<HeapReference>(base, offset), value);
  if (IsVolatile) full_fence();
}

Object* exchange_object_if(Thread& /*thread*/, Object* /*unsafe*/, Object* base, int64_t offset, Object* expected,
                           Object* value) {
  return compare_exchange_reference(place<HeapReference>(base, offset), expected, value);
}

bool set_object_if(Thread& thread, Object* unsafe, Object* base, int64_t offset, Object* expected, Object* value) {
  return exchange_object_if(thread, unsafe, base, offset, expected, value) == expected;
}

Object* get_uncompressed(Thread& /*thread*/, Object* /*unsafe*/, int64_t address) {
  return place<Object*>(nullptr, address);
}

void fence(Thread& /*thread*/) { full_fence(); }

int64_t allocate(Thread& /*thread*/, Object* /*unsafe*/, int64_t size) {
  return static_cast<int64_t>(address_of(std::malloc(size)));
}
int64_t reallocate(Thread& /*thread*/, Object* /*unsafe*/, int64_t address, int64_t size) {
  return static_cast<int64_t>(address_of(std::realloc(pointer_to<void>(address), size)));
}
void release(Thread& /*thread*/, Object* /*unsafe*/, int64_t address) { std::free(pointer_to<void>(address)); }

void fill(Thread& thread, Object* /*unsafe*/, Object* base, int64_t offset, int64_t size, int8_t value) {
  guarded(thread, [&] { std::memset(&place<char>(base, offset), value, size); });
}

void copy(Thread& thread, Object* /*unsafe*/, Object* from, int64_t from_offset, Object* to, int64_t to_offset,
          int64_t size) {
  guarded(thread, [&] { std::memmove(&place<char>(to, to_offset), &place<char>(from, from_offset), size); });
}

template <typename T>
void swap_each(char* bytes, int64_t size) {
  for (const char* end = bytes + size; bytes < end; bytes += sizeof(T)) {
    T element;
    std::memcpy(&element, bytes, sizeof element);
    element = std::byteswap(element);
    std::memcpy(bytes, &element, sizeof element);
  }
}

void copy_swapping(Thread& thread, Object* /*unsafe*/, Object* from, int64_t from_offset, Object* to, int64_t to_offset,
                   int64_t size, int64_t element_size) {
  guarded(thread, [&] {
    char* bytes = &place<char>(to, to_offset);
    std::memmove(bytes, &place<char>(from, from_offset), size);
    (element_size == 2   ? swap_each<uint16_t>
     : element_size == 4 ? swap_each<uint32_t>
                         : swap_each<uint64_t>)(bytes, size);
  });
}

#define UNSAFE_ACCESSORS(name, letter, type)                                                 \
  {kUnsafe, "get" name, "(Ljava/lang/Object;J)" letter, builtin<&get<type>>},                \
      {kUnsafe, "put" name, "(Ljava/lang/Object;J" letter ")V", builtin<&put<type, false>>}, \
      {kUnsafe, "get" name "Volatile", {}, builtin<&get<type>>}, {                           \
    kUnsafe, "put" name "Volatile", {}, builtin<&put<type, true>>                            \
  }

// The cache-line write-backs are absent: the library calls them only if the VM reports a line size for them.
constexpr Builtin kBuiltins[] = {
    UNSAFE_ACCESSORS("Boolean", "Z", bool),
    UNSAFE_ACCESSORS("Byte", "B", int8_t),
    UNSAFE_ACCESSORS("Short", "S", int16_t),
    UNSAFE_ACCESSORS("Char", "C", uint16_t),
    UNSAFE_ACCESSORS("Int", "I", int32_t),
    UNSAFE_ACCESSORS("Long", "J", int64_t),
    UNSAFE_ACCESSORS("Float", "F", int32_t),
    UNSAFE_ACCESSORS("Double", "D", int64_t),
    {kUnsafe, "getReference", {}, leaf<&get_object>},
    {kUnsafe, "getReferenceVolatile", {}, leaf<&get_object>},
    {kUnsafe, "putReference", {}, leaf<&put_object<false>>},
    {kUnsafe, "putReferenceVolatile", {}, leaf<&put_object<true>>},
    {kUnsafe, "getUncompressedObject", {}, leaf<&get_uncompressed>},
    {kUnsafe, "compareAndSetInt", {}, builtin<&set_if<int32_t>>},
    {kUnsafe, "compareAndSetLong", {}, builtin<&set_if<int64_t>>},
    {kUnsafe, "compareAndSetReference", {}, leaf<&set_object_if>},
    {kUnsafe, "compareAndExchangeInt", {}, builtin<&exchange_if<int32_t>>},
    {kUnsafe, "compareAndExchangeLong", {}, builtin<&exchange_if<int64_t>>},
    {kUnsafe, "compareAndExchangeReference", {}, leaf<&exchange_object_if>},
    {kUnsafe, "loadFence", {}, builtin<&do_nothing>},  // Every access acquires or releases already.
    {kUnsafe, "storeFence", {}, builtin<&do_nothing>},
    {kUnsafe, "fullFence", {}, builtin<&fence>},
    {kUnsafe, "allocateMemory0", {}, leaf<&allocate>},
    {kUnsafe, "reallocateMemory0", {}, leaf<&reallocate>},
    {kUnsafe, "freeMemory0", {}, leaf<&release>},
    {kUnsafe, "setMemory0", {}, builtin<&fill>},
    {kUnsafe, "copyMemory0", {}, builtin<&copy>},
    {kUnsafe, "copySwapMemory0", {}, builtin<&copy_swapping>},
};

}  // namespace

void register_unsafe_memory_builtins() { register_builtins(kBuiltins); }

}  // namespace dewar
