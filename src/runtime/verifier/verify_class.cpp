// Picks the verifier for a class's version (JVMS 4.10), and raises its verdict.
#include "runtime/classes/linking.h"
#include "runtime/objects/exceptions.h"
#include "runtime/upcalls.h"
#include "runtime/verifier/answers.h"

namespace dewar {
namespace {

// Its stack maps are optional: inference gets a second try.
constexpr uint16_t kFirstVersionWithStackMaps = 50;

}  // namespace

Throws<void> verify_class(Thread& thread, Class* klass) {
  const ClassImage& image = *klass->image;
  if (image.major_version < kFirstVersionWithStackMaps) return verify_by_inference(thread, klass);
  const auto verdict = verify_types(image, klass->is_hidden, [&](const Question& question) {
    Throws<bool> reply = answer(thread, klass, question);
    if (!reply.ok()) return Answer::Unavailable;
    return reply.take() ? Answer::Yes : Answer::No;
  });
  if (verdict) return {};
  const VerifyFailure& failure = verdict.error();
  if (failure.kind == VerifyFailure::Kind::Unanswered) return Thrown{};
  if (image.major_version == kFirstVersionWithStackMaps) {
    if (verify_by_inference(thread, klass).ok()) return {};
    // When both reject the class, HotSpot reports the type checker's reason.
    if (!is_pending(thread, KnownClass::VerifyError) && !is_pending(thread, KnownClass::ClassFormatError))
      return Thrown{};
    take_exception(thread);
  }
  const KnownClass error =
      failure.kind == VerifyFailure::Kind::Verify ? KnownClass::VerifyError : KnownClass::ClassFormatError;
  return raise(thread, error, std::string_view(failure.message));
}

}  // namespace dewar
