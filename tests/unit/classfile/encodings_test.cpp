// Modified UTF-8, descriptors and instruction lengths.
#include <gtest/gtest.h>

#include "classfile/bytecodes.h"
#include "classfile/modified_utf8.h"
#include "unit/classfile/class_builder.h"

namespace dewar {
namespace {

TEST(ModifiedUtf8, EveryUnitSurvivesARoundTrip) {
  std::u16string units;
  std::string text;
  for (uint32_t unit = 0; unit <= UINT16_MAX; ++unit) {
    units.push_back(static_cast<char16_t>(unit));
    append_modified_utf8(text, units.back());
  }
  EXPECT_TRUE(is_valid_modified_utf8(text));
  EXPECT_TRUE(decode_modified_utf8(text) == units);
}

TEST(ModifiedUtf8, FindsAnUnusualByteAnywhere) {
  for (size_t size = 1; size < 26; ++size) {
    for (size_t position = 0; position < size; ++position) {
      for (const int byte : {0, 1, 0x7f, 0x80, 0x81, 0xff}) {
        std::string text(size, '\1');
        text[position] = static_cast<char>(byte);
        EXPECT_EQ(is_ascii(text), byte == 1 || byte == 0x7f);
      }
    }
  }
}

TEST(ModifiedUtf8, RejectsMalformedText) {
  for (const char* text : {"\x80", "\xc2", "\xe1\x80", "\xf0\x9f\x98\x80", "\xc1\x81"})
    EXPECT_FALSE(is_valid_modified_utf8(text));
  EXPECT_TRUE(is_valid_modified_utf8("\xc1\x81", true));
  EXPECT_TRUE(decode_modified_utf8("\xe9!") == u"\u00e9!");
}

TEST(Descriptor, AllowsParenthesesInNames) {
  EXPECT_TRUE(is_valid_method_descriptor("(La)b;)Lc)d;"));
  EXPECT_EQ(result_descriptor("(La)b;)Lc)d;"), "Lc)d;");
}

TEST(Descriptor, RejectsMalformedText) {
  for (const char* text : {"", "(", "()", "(V)V", "(L;)V", "([)V", "()VV", "()[V", "(La/;)V"}) {
    EXPECT_FALSE(is_valid_method_descriptor(text)) << text;
  }
  EXPECT_TRUE(is_valid_class_name(std::string(255, '[') + "I", true));
  EXPECT_FALSE(is_valid_class_name(std::string(256, '[') + "I", true));
  EXPECT_FALSE(is_valid_class_name("[I", false));
}

TEST(Descriptor, ReadsAsSource) {
  EXPECT_EQ(source_signature("a/B", "m", "(J[[Lc/D;)[Z"), "boolean[] a.B.m(long, c.D[][])");
  EXPECT_EQ(source_signature("", "m", "()V"), "void m()");
}

TEST(InstructionLength, CountsPaddingAndSurvivesHugeTables) {
  const Buffer start = {0, static_cast<uint8_t>(Bytecode::Tableswitch), 0, 0, 0, 0, 0, 0};
  EXPECT_EQ(instruction_length(start + halves({0, 5, 0, 6, 0, 0, 0, 0}), 1), 23U);
  EXPECT_EQ(instruction_length(start + halves({0, 5, 0, 6, 0, 0, 0}), 1), 0U);
  EXPECT_EQ(instruction_length(start + halves({0, 5, 0, 4}), 1), 0U);
  EXPECT_EQ(instruction_length(start + halves({0x8000, 0, 0x7fff, 0xffff}), 1), 0U);
}

TEST(InstructionLength, WidensOnlyInstructionsWithALocal) {
  const auto widened = [](Bytecode code) {
    return instruction_length(Buffer{static_cast<uint8_t>(Bytecode::Wide), static_cast<uint8_t>(code), 0, 0, 0, 0}, 0);
  };
  EXPECT_EQ(widened(Bytecode::Iinc), 6U);
  EXPECT_EQ(widened(Bytecode::Ret), 4U);
  EXPECT_EQ(widened(Bytecode::Iload0), 0U);
}

}  // namespace
}  // namespace dewar
