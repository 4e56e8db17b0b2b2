// A method's register form with what its sites start as, in bytes that can be stored and then run in place.
#pragma once

#include <vector>

#include "interpreter/register_code.h"

namespace dewar {

// Appends a multiple of four bytes. The method has been translated.
void pack_form(const Method& method, std::vector<uint8_t>& packed);
// Gives the method that code, and sites, unless another thread was first. `packed` is 4-aligned and lasts.
const RegisterCode* adopt_form(Method& method, Bytes packed);

// The archive defines this: what an earlier run packed for this method of a class of the same content; or nothing.
Bytes stored_form_of(const Method& method);

}  // namespace dewar
