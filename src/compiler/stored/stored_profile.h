// What earlier runs saw a method do. A run that begins in compiled code learns little itself, so its compilations add
// this to what they see. Any thread; no safepoints.
#pragma once

#include <vector>

#include "compiler/program.h"

namespace dewar::compiler {

bool has_stored_profile(const Method& method);
// Adds the stored traits and traps to the method's history, once.
void recall_history(Method& method);
bool has_run_before(const Method& method, uint32_t site);
// Adds those of the stored classes that are loaded.
void recall_receivers(const Method& method, uint32_t site, SiteFacts& facts);

// This run's profile of a translated method, merged with the stored one.
std::vector<uint8_t> encode_profile(Method& method);

}  // namespace dewar::compiler
