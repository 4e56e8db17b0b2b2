// Finds a class from a key that is the same in every run, whatever its loader, and even if it is hidden. What it finds
// is a guess: good for a profile, or for code that checks its objects against it. Any thread; no safepoints.
#pragma once

#include "base/function_ref.h"
#include "model/class.h"

namespace dewar::compiler {

// What a class must share with the one that code was compiled for: half of its fingerprint. That of an array says
// only that it is one.
using Identity = uint64_t;
Identity identity_of(const Class& klass);

uint32_t key_of(const Class& klass);
void index_class(Class& klass);
// Among those with that key and identity, the oldest of the loader `preferred`, or else the newest.
Class* find_class_by_key(uint32_t key, Identity identity, const Loader* preferred);
// Inside a pause.
void unindex_classes(FunctionRef<bool(const Class&)> is_dead);

}  // namespace dewar::compiler
