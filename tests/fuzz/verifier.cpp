// Any class that parses gets a verdict, whatever the answers; and code that passes can be traced for its operands.
#include "classfile/verifier/verifier.h"

#include "base/check.h"
#include "classfile/operand_origins.h"
#include "classfile/parser.h"

namespace dewar {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto parsed = parse_class({data, size}, {});
  if (!parsed) return 0;
  const ClassImage& image = **parsed;
  // Javac's classes pass when every class is a subclass of every other; the minor version picks the other answers.
  const auto verdict = verify_types(image, (image.minor_version & 1) != 0, [&](const Question& question) {
    if (question.kind == Question::Kind::IsSubclass && (image.minor_version & 2) == 0) return Answer::Yes;
    return static_cast<Answer>((image.minor_version >> 2) % 3);
  });
  if (verdict) {
    for (const MethodImage& method : image.methods()) {
      if (method.code_offset == 0) continue;
      const CodeAttribute code = image.code(method);
      const uint32_t last = code.bytecode.size() - 1;
      const uint16_t origin = OperandOrigins(image, code, last).of(last).first;
      CHECK(origin == OperandOrigins::kUnknown || origin < last);
    }
  } else {
    CHECK(verdict.error().message.empty() == (verdict.error().kind == VerifyFailure::Kind::Unanswered));
  }
  free_image(&image);
  return 0;
}

}  // namespace dewar
