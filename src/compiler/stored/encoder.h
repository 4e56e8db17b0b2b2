// Turns a finished compilation into a version: bytes that name nothing by its address.
#pragma once

#include <optional>
#include <vector>

#include "compiler/stored/journal.h"

namespace dewar::compiler {

// Nothing if the code uses an object that no fact leads to. No safepoint.
std::optional<std::vector<uint8_t>> encode(const Artefact& artefact, const Journal& journal);

}  // namespace dewar::compiler
