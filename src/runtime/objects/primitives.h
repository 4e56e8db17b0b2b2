// A primitive value in memory, whose type is known only at run time.
#pragma once

#include "base/atomics.h"
#include "classfile/descriptor.h"
#include "model/slot.h"

namespace dewar {

// Relaxed, since another thread may be writing it.
inline Slot load_primitive(const void* place, BasicType type) {
  switch (type) {
    case BasicType::Boolean: return load_relaxed(*static_cast<const uint8_t*>(place));
    case BasicType::Byte: return load_relaxed(*static_cast<const int8_t*>(place));
    case BasicType::Char: return load_relaxed(*static_cast<const uint16_t*>(place));
    case BasicType::Short: return load_relaxed(*static_cast<const int16_t*>(place));
    case BasicType::Long:
    case BasicType::Double: return load_relaxed(*static_cast<const int64_t*>(place));
    default: return load_relaxed(*static_cast<const int32_t*>(place));
  }
}

inline void store_primitive(void* place, BasicType type, Slot value) {
  switch (type) {
    case BasicType::Boolean:
    case BasicType::Byte: *static_cast<int8_t*>(place) = value.as<int8_t>(); break;
    case BasicType::Char:
    case BasicType::Short: *static_cast<int16_t*>(place) = value.as<int16_t>(); break;
    case BasicType::Float: *static_cast<float*>(place) = value.as<float>(); break;
    case BasicType::Double: *static_cast<double*>(place) = value.as<double>(); break;
    case BasicType::Long: *static_cast<int64_t*>(place) = value.as<int64_t>(); break;
    default: *static_cast<int32_t*>(place) = value.as<int32_t>();
  }
}

}  // namespace dewar
