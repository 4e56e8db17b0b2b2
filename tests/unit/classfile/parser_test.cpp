// What an image holds. tests/java/verifier compares the parser's errors with HotSpot's.
#include <gtest/gtest.h>

#include <cstring>

#include "unit/classfile/class_builder.h"

namespace dewar {
namespace {

constexpr uint8_t kNop = 0, kReturn = 0xb1;

ClassBuilder sample() {
  ClassBuilder builder;
  builder.add_field(kPrivate, "count", "J");
  builder.add_method(kNative, "mix", "(JLa)b;[D)[I");
  const Buffer early = builder.attribute("LineNumberTable", halves({1, 1, 10}));
  const Buffer late = builder.attribute("LineNumberTable", halves({2, 4, 30, 2, 20}));
  builder.add_method(kStatic, "run", "()V", {builder.code({kNop, kNop, kNop, kNop, kReturn}, {early, late})});
  return builder;
}

TEST(Parser, IndexesMembers) {
  const OwnedImage image = sample().image();
  ASSERT_NE(image, nullptr);
  EXPECT_EQ(image->name(), "Made");
  ASSERT_EQ(image->fields().size(), 1U);
  EXPECT_EQ(image->fields()[0].hash, hash_member("count", "J"));
  ASSERT_EQ(image->methods().size(), 2U);
  EXPECT_EQ(image->methods()[0].argument_count, 4);
  EXPECT_EQ(image->methods()[0].result, BasicType::Reference);
  EXPECT_EQ(image->methods()[0].code_offset, 0U);
  EXPECT_EQ(image->code(image->methods()[1]).bytecode.size(), 5U);
}

TEST(Parser, FindsLinesAcrossUnorderedTables) {
  const OwnedImage image = sample().image();
  uint32_t index = 0;
  for (const int line : {-1, 10, 20, 20, 30}) EXPECT_EQ(image->line_number(image->methods()[1], index++), line);
}

TEST(Parser, ImagesDependOnNeitherAddressNorTrust) {
  const OwnedImage checked = sample().image();
  const OwnedImage trusted = sample().image({.trusted = true});
  ASSERT_EQ(checked->total_size, trusted->total_size);
  EXPECT_EQ(std::memcmp(checked.get(), trusted.get(), checked->total_size), 0);
}

TEST(Parser, TrustDoesNotExtendToBounds) {
  const Buffer file = sample().file();
  for (size_t size = 0; size < file.size(); ++size) {
    const auto result = parse_class(Buffer(file.data(), file.data() + size), {.trusted = true});
    ASSERT_FALSE(result.has_value());
    EXPECT_EQ(result.error().message, "Truncated class file");
  }
}

TEST(Parser, TrustCoversNames) {
  ClassBuilder builder;
  builder.add_field(0, "a.b", "I");
  EXPECT_EQ(builder.image(), nullptr);
  EXPECT_NE(builder.image({.trusted = true}), nullptr);
}

TEST(Parser, HidesAttributesNewerThanTheClass) {
  for (const uint16_t version : {54, 55}) {
    ClassBuilder builder(version);
    builder.add_attribute("NestHost", halves({builder.class_constant("Host")}));
    const OwnedImage image = builder.image();
    EXPECT_EQ(image->attribute(image->attributes, "NestHost").has_value(), version == 55);
  }
}

TEST(Parser, NotesVmAnnotationsAfterOthers) {
  ClassBuilder builder;
  const uint16_t value = builder.text("value");
  const uint16_t group = builder.text("group");
  const Buffer other =
      halves({builder.text("LOther;"), 1, value}) + Buffer{'[', 0, 2, 'e', 0, 1, 0, 1, '@', 0, 1, 0, 0};
  const Buffer contended =
      halves({builder.text("Ljdk/internal/vm/annotation/Contended;"), 1, value}) + Buffer{'s'} + halves({group});
  const Buffer cut_short = halves({builder.text("Ljdk/internal/vm/annotation/Stable;"), 1});
  builder.add_field(0, "f", "I",
                    {builder.attribute("RuntimeVisibleAnnotations", halves({3}) + other + contended + cut_short)});
  const OwnedImage image = builder.image();
  ASSERT_NE(image, nullptr);
  EXPECT_EQ(image->fields()[0].annotations, kContended);
  EXPECT_EQ(image->fields()[0].contended_group, group);
}

}  // namespace
}  // namespace dewar
