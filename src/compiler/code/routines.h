// The runtime as compiled code sees it.
#pragma once

#include <cstdint>
#include <string_view>

namespace dewar::compiler {

enum class Routine : uint8_t {
#define ROUTINE(name, function) name,
#include "compiler/code/routines.def"
#undef ROUTINE
  Count
};

std::string_view name_of(Routine routine);

// When a routine allocates an object of at most this size, it marks the object's cards.
inline constexpr size_t kMostPremarkedBytes = 512;

// Code calls a routine through a word under 2 GiB, since this library may lie anywhere.
void initialize_routines();
uintptr_t word_of(Routine routine);
uintptr_t word_of_builtin(uint32_t native_index);

// Set in the method that TrySelectMethod is given, and so in the key of its answer, to select as invokevirtual does.
inline constexpr uint32_t kAnyAccessKey = 1;

}  // namespace dewar::compiler
