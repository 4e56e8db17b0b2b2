// Tells classes that came from files from those that the program made, whatever their definers claim.
#pragma once

#include <optional>

#include "base/digest.h"
#include "model/class.h"

namespace dewar {

// Whether it is a path, or a URL of a kind that settle_origin() can follow.
bool may_name_file(std::string_view source);

struct Provenance {
  bool is_found = false;
  std::optional<Digest> deflated;  // Of its bytes in the jar, if they are compressed.
};

// Looks for the class's very bytes in the folder, jar or module that was given as its source, and notes its origin as
// File or Generated. Any thread may call it.
Provenance settle_origin(const Class& klass);

}  // namespace dewar
