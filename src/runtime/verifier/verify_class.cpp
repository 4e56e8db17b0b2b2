// Picks the verifier for a class's version (JVMS 4.10), and raises its verdict.
#include "runtime/classes/class_cache.h"
#include "runtime/classes/linking.h"
#include "runtime/objects/exceptions.h"
#include "runtime/upcalls.h"
#include "runtime/verifier/answers.h"
#include "runtime/verifier/checks.h"

namespace dewar {
namespace {

// Its stack maps are optional: inference gets a second try.
constexpr uint16_t kFirstVersionWithStackMaps = 50;

std::expected<void, VerifyFailure> check_types(Thread& thread, Class* klass) {
  const ClassImage& image = *klass->image;
  const auto oracle = [&](const Question& question) {
    Throws<bool> reply = answer(thread, klass, question);
    if (!reply.ok()) return Answer::Unavailable;
    return reply.take() ? Answer::Yes : Answer::No;
  };
  if (klass->is_hidden) return verify_types(image, true, oracle);
  if (const auto stored = stored_checks_of(*klass)) {
    const Answer outcome = repeat_checks(*stored, image, oracle);
    if (outcome == Answer::Yes) return {};
    if (outcome == Answer::Unavailable) return std::unexpected(VerifyFailure{VerifyFailure::Kind::Unanswered});
  }
  std::vector<uint8_t> checks;
  auto verdict = verify_types(image, false, [&](const Question& question) {
    const Answer reply = oracle(question);
    append_check(checks, image, question, reply == Answer::Yes);
    return reply;
  });
  if (verdict) keep_checks(*klass, checks);
  return verdict;
}

}  // namespace

Throws<void> verify_class(Thread& thread, Class* klass) {
  const ClassImage& image = *klass->image;
  if (image.major_version < kFirstVersionWithStackMaps) return verify_by_inference(thread, klass);
  const auto verdict = check_types(thread, klass);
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
