// The questions that the verifier asked about other classes, with their answers, as bytes that can be stored. They name
// the class's text by its place in the class file, and so reveal none of it.
#pragma once

#include <vector>

#include "classfile/verifier/verifier.h"

namespace dewar {

void append_check(std::vector<uint8_t>& checks, const ClassImage& image, const Question& question, bool is_yes);

// Asks the questions again, in order, which loads the classes that verifying would. Yes if every answer is the same.
Answer repeat_checks(Bytes checks, const ClassImage& image, Oracle oracle);

}  // namespace dewar
