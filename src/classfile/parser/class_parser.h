// The state that the parts of the parser share. Each step returns false once it has recorded an error. Steps run in
// HotSpot's order, because a file with several faults must report the same one.
#pragma once

#include <utility>
#include <vector>

#include "base/format.h"
#include "base/function_ref.h"
#include "classfile/attributes.h"
#include "classfile/grammar.h"
#include "classfile/parser.h"
#include "classfile/step.h"

// Fails the step with a ClassFormatError, whose message gets " in class file NAME" added.
#define REQUIRE(condition, ...)      \
  do {                               \
    if (!(condition)) [[unlikely]]   \
      return malformed(__VA_ARGS__); \
  } while (false)

namespace dewar {

class ClassParser {
 public:
  explicit ClassParser(const ParseSettings& settings) : settings_(settings), checks_(!settings.trusted) {}
  std::expected<const ClassImage*, ParseError> run(Bytes file);

 private:
  enum class Role : uint8_t { FieldName, MethodName, FieldDescriptor, MethodDescriptor };

  // What is known of a constant, so that text used many times is examined once.
  struct Note {
    ConstantTag tag;
    uint8_t valid_roles;  // One bit for each Role.
    uint8_t attribute;    // 1 + AttributeKind, or 0 if not looked up.
  };

  struct Attribute {
    AttributeKind kind;
    uint32_t length;
    uint32_t earlier_kinds;  // In the same table, one bit each.

    [[nodiscard]] bool follows(AttributeKind other) const {
      return ((earlier_kinds >> static_cast<int>(other)) & 1) != 0;
    }
  };

  // What the attributes that classes, fields, methods and record components have in common yield.
  struct Declaration {
    enum class Kind : uint8_t { Class, Field, Method, RecordComponent } kind;
    uint16_t annotations = 0;
    uint16_t contended_group = 0;
    bool is_synthetic = false;
  };

  // parser.cpp
  bool parse(Bytes file);
  bool check_version(uint16_t major, uint16_t minor);
  bool parse_identity();
  bool parse_interfaces();
  uint32_t extend_image(size_t size);
  [[gnu::cold]] bool fail(ParseError::Kind kind, std::string message);
  [[gnu::cold]] bool fail_in_class_file(fmt::string_view pattern, fmt::format_args arguments);
  [[gnu::cold]] bool truncated();
  [[nodiscard]] std::string_view class_name() const;

  // constant_pool.cpp
  bool index_constants();
  bool check_constant_links();
  bool check_method_handle_link(uint16_t index);
  bool check_constant_texts();
  bool check_member_constant(uint16_t index);
  bool check_class_name(std::string_view name);
  bool examine(Role role, uint16_t index, uint16_t name_index);
  [[gnu::cold]] bool diagnose_descriptor(std::string_view descriptor);
  [[gnu::cold]] bool illegal_descriptor(Role role, std::string_view name, std::string_view descriptor);

  // access_flags.cpp
  bool accept_class_flags(uint16_t& access, bool is_inner);
  bool accept_field_flags(uint16_t& access);
  bool accept_method_flags(uint16_t& access, std::string_view name);

  // members.cpp
  bool parse_fields();
  bool parse_field(FieldImage& field);
  bool parse_constant_value(FieldImage& field, const Attribute& attribute);
  bool parse_methods();
  bool parse_method(MethodImage& method);
  bool parse_method_attribute(MethodImage& method, const Attribute& attribute, uint32_t argument_slots);
  template <typename Member>
  bool check_distinct(std::span<const Member> members, std::string_view kind);

  // code.cpp
  bool parse_code(uint32_t length, uint32_t argument_slots);
  bool parse_exception_table(uint32_t code_length);
  bool parse_line_numbers(uint32_t length, uint32_t code_length);
  bool parse_local_variables(const Attribute& attribute, uint32_t code_length, uint16_t max_locals);
  bool check_local_variables();

  // class_attributes.cpp
  bool parse_class_attributes();
  bool parse_class_attribute(const Attribute& attribute);
  bool parse_inner_classes(uint32_t length);
  bool parse_enclosing_method(uint32_t length);
  bool parse_bootstrap_methods(uint32_t length);
  bool parse_class_list(const Attribute& attribute, std::string_view member);
  bool parse_record(uint32_t length);

  // common_attributes.cpp
  // The cursor is at the attribute's body during `parse_one`, which need not consume it.
  bool parse_attributes(fmt::format_string<uint16_t> bad_name, FunctionRef<bool(const Attribute&)> parse_one);
  bool parse_common_attribute(const Attribute& attribute, Declaration& declaration);

  template <typename... Arguments>
  [[gnu::cold, gnu::noinline]] bool malformed(fmt::format_string<Arguments...> pattern, Arguments... arguments) {
    return fail_in_class_file(pattern, fmt::make_format_args(arguments...));
  }

  // Reads are unchecked: `need` comes first.
  bool need(size_t size) { return size <= static_cast<size_t>(end_ - at_) || truncated(); }
  uint16_t u16() { return read_u16(std::exchange(at_, at_ + 2)); }
  uint32_t u32() { return read_u32(std::exchange(at_, at_ + 4)); }
  [[nodiscard]] uint32_t position() const { return static_cast<uint32_t>(at_ - image_->file().data()); }
  template <typename T>
  T* in_image(size_t offset) {
    return reinterpret_cast<T*>(reinterpret_cast<char*>(image_) + offset);
  }

  [[nodiscard]] ConstantTag tag(size_t index) const {
    return index < notes_.size() ? notes_[index].tag : ConstantTag::Unusable;
  }
  [[nodiscard]] bool is_text(size_t index) const { return tag(index) == ConstantTag::Utf8; }
  [[nodiscard]] bool is_class(size_t index) const { return tag(index) == ConstantTag::Class; }
  [[nodiscard]] uint16_t name_of_member(size_t index) const {
    return read_u16(image_->constant(read_u16(image_->constant(index) + 2)));
  }
  [[nodiscard]] bool is_interface() const { return (image_->access & kInterface) != 0; }
  [[nodiscard]] uint16_t version() const { return image_->major_version; }
  [[nodiscard]] NameRules name_rules() const {
    return version() < 49 ? NameRules::Identifiers : NameRules::Unqualified;
  }

  // Whether the text at `index` can play this role for the member of that name.
  bool check(Role role, uint16_t index, uint16_t name_index) {
    return !checks_ || ((notes_[index].valid_roles >> static_cast<int>(role)) & 1) != 0 ||
           examine(role, index, name_index);
  }

  const ParseSettings& settings_;
  const bool checks_;
  ClassImage* image_ = nullptr;  // It holds the bytes being read, and moves when it is extended.
  const uint8_t* at_ = nullptr;
  const uint8_t* end_ = nullptr;
  std::vector<Note> notes_;
  std::vector<uint64_t> keys_;                           // Scratch, for finding duplicates.
  std::vector<uint64_t> variables_, generic_variables_;  // Of the current method: slot, start, length and name.
  uint32_t bootstrap_methods_needed_ = 0;
  uint8_t module_tag_ = 0;  // The first Module or Package tag, which only a module descriptor may have.
  ParseError error_{};
};

}  // namespace dewar
