// Compiled code and profiles that outlive the run. The compiler owns their format; the archive keeps them, class by
// class, as opaque bytes.
#pragma once

#include "base/function_ref.h"
#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

// The archive defines these. Any thread may call them; no safepoints.

// Stands for the class in any run: equal only if its class file, those of all its supertypes, and whatever else shapes
// its record (trust, hiddenness, layout options) are equal. It is a cryptographic digest, and reveals none of them.
struct Fingerprint {
  uint64_t words[2];
  bool operator==(const Fingerprint&) const = default;
};
Fingerprint fingerprint_of(const Class& klass);

// Whether no file is known to hold the class, so that its text and numbers may be the program's data. It may read the
// jar that the class's definer named.
bool is_generated(const Class& klass);

// What an earlier run of this build saved for a class of the same fingerprint, undamaged and 8-aligned; or nothing.
// It stays mapped. The user's cache hides what the JDK home's holds for the same class.
Bytes stored_code_of(const Class& klass);
// Once for each piece of code. Little of it is read twice, so now and then this unmaps the pages that have been.
void note_reading_of_stored_code();

// The compiler defines these.

// Before any compilation: whether to keep what save_code() needs.
void start_keeping_code();
// For good: see `is_instrumented`.
void stop_using_stored_work();
// Grows with what this run has learned that is not stored yet: about one for each compilation.
size_t unsaved_code_weight();
// In the writer, a forked process whose only thread this is. Compiles the wanted methods afresh, then gives
// the complete new bytes of each class that has something new, merged with its stored ones.
void save_code(Thread& thread, FunctionRef<void(const Class&, Bytes)> store);

}  // namespace dewar
