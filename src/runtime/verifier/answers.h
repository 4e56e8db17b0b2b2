// The runtime's answers to the verifier's questions.
#pragma once

#include "classfile/verifier/verifier.h"
#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

// Loads classes through `asker`'s loader, but links and initialises none.
Throws<bool> answer(Thread& thread, Class* asker, const Question& question);

}  // namespace dewar
