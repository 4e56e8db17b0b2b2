// Verification by type checking (JVMS 4.10.1). The verdict depends only on the image, on whether the class is hidden
// and on the answers to some questions about other classes: while the same answers hold, so does the verdict.
#pragma once

#include <expected>
#include <string>

#include "base/function_ref.h"
#include "classfile/class_image.h"

namespace dewar {

// Names are as the class being verified would resolve them. Each question is asked once, or once for each constant.
struct Question {
  enum class Kind : uint8_t {
    IsInterface,  // Is `subject` an interface?
    IsSubclass,   // Is `subject` a subclass of `ancestor`?
    // Is `subject` a superclass of the class being verified, through which `name` and `descriptor` find a protected
    // member of another run-time package? If no superclass has that name, nothing is loaded.
    IsForeignProtectedField,
    IsForeignProtectedMethod,
  };
  // No name stands for the class being verified, which may be hidden.
  using ClassName = std::optional<std::string_view>;

  Kind kind;
  ClassName subject;
  ClassName ancestor;
  std::string_view name;
  std::string_view descriptor;
};

enum class Answer : uint8_t { No, Yes, Unavailable };
using Oracle = FunctionRef<Answer(const Question&)>;

struct VerifyFailure {
  enum class Kind : uint8_t { Verify, ClassFormat, Unanswered };
  Kind kind;
  std::string message;  // Empty if Unanswered.
};

// The image passed every format check. The first Unavailable answer ends the verification.
std::expected<void, VerifyFailure> verify_types(const ClassImage& image, bool is_hidden, Oracle oracle);

}  // namespace dewar
