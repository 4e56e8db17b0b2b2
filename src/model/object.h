// Heap objects. Outside the heap a reference is an `Object*`; inside it is a `HeapReference`. A pointer is good only
// until its thread next reaches a safepoint.
#pragma once

#include "base/address_plan.h"
#include "base/atomics.h"
#include "base/near.h"

namespace dewar {

struct Class;
struct Object;

using ClassId = uint32_t;  // 0 is no class.
inline constexpr ClassId kClassIdLimit = 1U << 22;

inline Near<Class>* class_table() { return pointer_to<Near<Class>>(kClassTableRegion.start); }

inline constexpr size_t kWordSize = 8;

// Objects start on a word, or further apart in a heap that 32 bits could not reach otherwise. Set once, before the
// first class is laid out.
inline int reference_shift = 3;
inline size_t object_alignment = kWordSize;  // 1 << reference_shift

enum class HeapReference : uint32_t { Null = 0 };

inline HeapReference compress(const Object* object) {
  return static_cast<HeapReference>(address_of(object) >> reference_shift);
}
inline Object* expand(HeapReference reference) {
  return pointer_to<Object>(static_cast<uintptr_t>(reference) << reference_shift);
}

enum class LockState : uint8_t { Unlocked, Thin, Inflated, Biased };

struct Object {
  // `status`: class id (22 bits) | collector's own (4) | age (4) | lock state (2).
  static constexpr uint32_t kLockMask = 0x3;
  static constexpr int kAgeShift = 2;
  static constexpr uint32_t kAgeMask = 0xfU << kAgeShift;
  static constexpr uint32_t kCollectorMask = 0xfU << 6;
  static constexpr int kClassShift = 10;

  uint32_t status;
  uint32_t hash;  // 31 bits, 0 until asked for. While the lock is biased: the owner's thread id.

  [[nodiscard]] ClassId class_id() const { return load_relaxed(status) >> kClassShift; }
  [[nodiscard]] Class* klass() const { return class_table()[class_id()]; }
  [[nodiscard]] LockState lock_state() const { return static_cast<LockState>(load_relaxed(status) & kLockMask); }

  // Primitive fields. References go through gc/access.h.
  template <typename T>
  T& field(size_t offset) {
    return *pointer_to<T>(address_of(this) + offset);
  }
};
static_assert(sizeof(Object) == 8);

struct Array : Object {
  static constexpr size_t kLengthOffset = 8;
  static constexpr size_t kDataOffset = 16;
  static constexpr int32_t kMaximumLength = INT32_MAX - 2;

  int32_t length;

  template <typename T>
  T* elements() {
    return pointer_to<T>(address_of(this) + kDataOffset);
  }
  static size_t size_for(size_t length, int element_shift) {
    return align_up(kDataOffset + (length << element_shift), object_alignment);
  }
};

inline Array* as_array(Object* object) { return static_cast<Array*>(object); }

}  // namespace dewar
