// The cache's entries for classes: images, the verifier's checks and register forms.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "classfile/class_image.h"

namespace dewar {

// The class file that this deflated stream, taken from a jar, is known to hold. It lasts. Any thread may call it.
std::optional<Bytes> stored_inflation_of(Bytes deflated);

// What this run had to do for itself.
struct ClassNews {
  size_t cached_count = 0, new_count = 0, generated_count = 0, verified_count = 0, translated_count = 0;
  std::vector<std::string> changed_names;  // The cache had other bytes under these.
};

// In the writer: adds to the store.
ClassNews save_classes();

}  // namespace dewar
