// What the verifier asks and reports. tests/java/verifier compares its verdicts with HotSpot's.
#include "classfile/verifier/verifier.h"

#include <gtest/gtest.h>

#include "unit/classfile/class_builder.h"

namespace dewar {
namespace {

constexpr uint8_t kAload0 = 0x2a, kAreturn = 0xb0, kGetfield = 0xb4, kNew = 0xbb;

// Answers every question alike, and notes it.
struct Inquiry {
  Answer answer;
  std::vector<std::string> questions;

  auto verify(const ClassBuilder& builder, bool is_hidden = false) {
    return verify_types(*builder.image(), is_hidden, [&](const Question& question) {
      const std::string subject(question.subject.value_or("self"));
      if (question.kind == Question::Kind::IsInterface) {
        questions.push_back(subject + " interface?");
      } else if (question.kind == Question::Kind::IsSubclass) {
        questions.push_back(subject + " extends " + std::string(question.ancestor.value_or("self")) + "?");
      } else {
        questions.push_back(subject + "." + std::string(question.name) + " protected?");
      }
      return answer;
    });
  }
};

using Questions = std::vector<std::string>;

ClassBuilder returning_argument(std::string_view descriptor) {
  ClassBuilder builder(61, "Base");
  for (const char* name : {"first", "second"})
    builder.add_method(kStatic, name, descriptor, {builder.code({kAload0, kAreturn})});
  return builder;
}

TEST(Verifier, AsksNothingThatTheImageTells) {
  for (const char* descriptor :
       {"(LA;)LA;", "(LA;)Ljava/lang/Object;", "(LMade;)LBase;", "([[I)[Ljava/lang/Cloneable;"}) {
    Inquiry inquiry{Answer::No};
    EXPECT_TRUE(inquiry.verify(returning_argument(descriptor))) << descriptor;
    EXPECT_EQ(inquiry.questions, Questions{});
  }
}

TEST(Verifier, AsksOnceAndOnlyAboutAnInterfaceTarget) {
  Inquiry inquiry{Answer::Yes};
  EXPECT_TRUE(inquiry.verify(returning_argument("([LA;)[LB;")));
  EXPECT_EQ(inquiry.questions, Questions{"B interface?"});
}

TEST(Verifier, NamesThePlaceAndTheCause) {
  Inquiry inquiry{Answer::No};
  const auto verdict = inquiry.verify(returning_argument("(LA;)LB;"));
  ASSERT_FALSE(verdict);
  EXPECT_EQ(inquiry.questions, (Questions{"B interface?", "A extends B?"}));
  EXPECT_EQ(verdict.error().message,
            "Bad return type\nException Details:\n  Location:\n    Made.first(LA;)LB; @1: areturn\n  Reason:\n"
            "    Type 'A' is not assignable to 'B'\n");
}

TEST(Verifier, StopsAtTheFirstUnavailableAnswer) {
  Inquiry inquiry{Answer::Unavailable};
  const auto verdict = inquiry.verify(returning_argument("(LA;)LB;"));
  ASSERT_FALSE(verdict);
  EXPECT_EQ(verdict.error().kind, VerifyFailure::Kind::Unanswered);
  EXPECT_EQ(inquiry.questions.size(), 1U);
}

TEST(Verifier, TellsAHiddenClassFromItsNamesake) {
  ClassBuilder builder;
  builder.add_method(0, "self", "()LMade;", {builder.code({kAload0, kAreturn})});
  Inquiry inquiry{Answer::No};
  EXPECT_TRUE(inquiry.verify(builder));
  EXPECT_FALSE(inquiry.verify(builder, true));
  EXPECT_EQ(inquiry.questions, (Questions{"Made interface?", "self extends Made?"}));
}

TEST(Verifier, ChecksTheReceiverOfAProtectedField) {
  ClassBuilder builder(61, "Base");
  const uint16_t field = builder.member(ConstantTag::Field, "Base", "f", "[I");
  builder.add_method(0, "own", "()[I", {builder.code(Buffer{kAload0, kGetfield} + halves({field}) + Buffer{kAreturn})});
  Inquiry inquiry{Answer::No};
  EXPECT_TRUE(inquiry.verify(builder));
  EXPECT_EQ(inquiry.questions, Questions{});
  builder.add_method(kStatic, "other", "(LBase;)[I",
                     {builder.code(Buffer{kAload0, kGetfield} + halves({field}) + Buffer{kAreturn})});
  EXPECT_TRUE(inquiry.verify(builder));
  EXPECT_EQ(inquiry.questions, Questions{"Base.f protected?"});
}

// Otherwise, constructing the new object would make the old one count as initialised.
TEST(Verifier, NewForgetsEarlierObjectsOfTheSameInstruction) {
  ClassBuilder builder;
  const Buffer bytecode = Buffer{kAload0, kAreturn, kNew} + halves({builder.class_constant("A")}) + Buffer{kAload0};
  const Buffer local_from_new = halves({1}) + Buffer{255} + halves({2, 1}) + Buffer{8} + halves({2, 0});
  builder.add_method(kStatic, "run", "(LA;)LA;",
                     {builder.code(bytecode, {builder.attribute("StackMapTable", local_from_new)})});
  const auto verdict = Inquiry{Answer::No}.verify(builder);
  ASSERT_FALSE(verdict);
  EXPECT_TRUE(verdict.error().message.starts_with("Bad local variable type")) << verdict.error().message;
}

}  // namespace
}  // namespace dewar
