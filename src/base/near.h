// 32-bit pointers into the record region. They halve dispatch tables and let two be read in one atomic load.
#pragma once

#include "base/check.h"
#include "base/sizes.h"

namespace dewar {

template <typename T>
class alignas(4) Near {
 public:
  constexpr Near() = default;
  Near(T* pointer) : bits_(static_cast<uint32_t>(address_of(pointer))) { DCHECK(bits_ == address_of(pointer)); }
  static Near from_bits(uint32_t bits) { return Near(pointer_to<T>(bits)); }

  [[nodiscard]] T* get() const { return pointer_to<T>(bits_); }
  [[nodiscard]] uint32_t bits() const { return bits_; }
  operator T*() const { return get(); }
  T* operator->() const { return get(); }

 private:
  uint32_t bits_ = 0;
};

template <typename T>
struct NearSpan {
  Near<T> data;
  uint32_t count = 0;

  [[nodiscard]] T* begin() const { return data; }
  [[nodiscard]] T* end() const { return data.get() + count; }
  [[nodiscard]] uint32_t size() const { return count; }
  T& operator[](size_t index) const {
    DCHECK(index < count);
    return data.get()[index];
  }
};

}  // namespace dewar
