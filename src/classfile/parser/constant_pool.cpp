// The constant pool (JVMS 4.4): its layout, then the links between constants, then what their texts say.
#include <algorithm>
#include <array>

#include "classfile/modified_utf8.h"
#include "classfile/parser/class_parser.h"

namespace dewar {
namespace {

using enum ConstantTag;

struct ConstantFormat {
  uint8_t size = 0;  // After the tag, and without a Utf8's text. 0 for an unknown tag.
  uint8_t first_version = 0;
};

constexpr auto kFormats = [] {
  std::array<ConstantFormat, 256> formats{};
  const auto set = [&](std::initializer_list<ConstantTag> tags, ConstantFormat layout) {
    for (const ConstantTag tag : tags) formats[static_cast<size_t>(tag)] = layout;
  };
  set({Utf8, Class, String}, {2, 45});
  set({Integer, Float, Field, Method, InterfaceMethod, NameAndType}, {4, 45});
  set({Long, Double}, {8, 45});
  set({MethodHandle}, {3, 51});
  set({MethodType}, {2, 51});
  set({InvokeDynamic}, {4, 51});
  set({Module, Package}, {2, 53});
  set({Dynamic}, {4, 55});
  return formats;
}();

}  // namespace

bool ClassParser::index_constants() {
  const uint32_t count = image_->constant_count;
  const uint16_t major = version();
  notes_.resize(count);
  // Locals, because a store to a note could alias any member.
  Note* notes = notes_.data();
  auto* offsets = in_image<uint32_t>(sizeof(ClassImage));
  const uint8_t* file = image_->file().data();
  const uint8_t* at = at_;
  const uint8_t* end = end_;
  // Each constant leaves at least one byte after it: the next tag, or the access flags.
  for (uint32_t index = 1; index < count; ++index) {
    const uint8_t number = *at;
    const auto kind = static_cast<ConstantTag>(number);
    offsets[index] = static_cast<uint32_t>(at++ - file);
    notes[index].tag = kind;
    if (kind == Utf8) {
      if (end - at < 2 || end - at - 2 <= read_u16(at)) return truncated();
      const std::string_view text(reinterpret_cast<const char*>(at + 2), read_u16(at));
      REQUIRE(!checks_ || is_valid_modified_utf8(text, major < 48), "Illegal UTF8 string in constant pool");
      at += 2 + text.size();
      continue;
    }
    const ConstantFormat layout = kFormats[number];
    REQUIRE(layout.size != 0 && (kind < Module || major >= layout.first_version), "Unknown constant tag {}", number);
    REQUIRE(major >= layout.first_version, "Class file version does not support constant tag {}", number);
    if (layout.size == 8) {
      REQUIRE(index + 1 < count, "Invalid constant pool entry {}", index);
      ++index;
    }
    if (end - at <= layout.size) return truncated();
    if (kind >= Module && module_tag_ == 0) module_tag_ = number;
    at += layout.size;
  }
  at_ = at;
  return true;
}

bool ClassParser::check_constant_links() {
  for (uint32_t index = 1; index < notes_.size(); ++index) {
    const auto links_to = [&](size_t offset, ConstantTag expected) {
      const uint16_t target = read_u16(image_->constant(index) + offset);
      return tag(target) == expected || malformed("Invalid constant pool index {}", target);
    };
    switch (notes_[index].tag) {
      case Class:
      case String:
      case MethodType: STEP(links_to(0, Utf8)); break;
      case Field:
      case Method:
      case InterfaceMethod: STEP(links_to(0, Class) && links_to(2, NameAndType)); break;
      case NameAndType: STEP(links_to(0, Utf8) && links_to(2, Utf8)); break;
      case MethodHandle: STEP(check_method_handle_link(index)); break;
      case Dynamic:
      case InvokeDynamic:
        STEP(links_to(2, NameAndType));
        bootstrap_methods_needed_ = std::max(bootstrap_methods_needed_, read_u16(image_->constant(index)) + 1U);
        break;
      default: break;
    }
  }
  return true;
}

bool ClassParser::check_method_handle_link(uint16_t index) {
  const uint16_t target = read_u16(image_->constant(index) + 1);
  REQUIRE(target > 0 && target < notes_.size(), "Invalid constant pool index {}", target);
  const auto require = [&](bool condition, std::string_view expected) {
    if (condition) return true;
    return fail(ParseError::Kind::ClassFormat,
                format("Invalid constant pool index {} in class file {} (not {})", target, class_name(), expected));
  };
  switch (static_cast<ReferenceKind>(*image_->constant(index))) {
    using enum ReferenceKind;
    case GetField:
    case GetStatic:
    case PutField:
    case PutStatic: return require(tag(target) == Field, "a field");
    case InvokeVirtual:
    case NewInvokeSpecial: return require(tag(target) == Method, "a method");
    case InvokeStatic:
    case InvokeSpecial:
      return require(tag(target) == Method || (tag(target) == InterfaceMethod && version() >= 52), "a method");
    case InvokeInterface: return require(tag(target) == InterfaceMethod, "an interface method");
  }
  return malformed("Bad method handle kind at constant pool index {}", index);
}

bool ClassParser::check_constant_texts() {
  if (!checks_) return true;
  for (uint32_t index = 1; index < notes_.size(); ++index) {
    const uint8_t* constant = image_->constant(index);
    switch (notes_[index].tag) {
      case Class: STEP(check_class_name(image_->indirect_text(index))); break;
      case NameAndType: {
        const uint16_t name = read_u16(constant);
        const uint16_t descriptor = read_u16(constant + 2);
        for (const uint16_t part : {descriptor, name}) {
          if (!image_->text(part).empty()) continue;
          return fail(ParseError::Kind::ClassFormat,
                      format("Illegal zero length constant pool entry at {} in class {}", part, class_name()));
        }
        const bool is_method = image_->text(descriptor).starts_with('(');
        STEP(check(is_method ? Role::MethodName : Role::FieldName, name, name));
        STEP(check(is_method ? Role::MethodDescriptor : Role::FieldDescriptor, descriptor, name));
        if (is_method && image_->text(name).starts_with('<') && !image_->text(descriptor).ends_with('V')) {
          return illegal_descriptor(Role::MethodDescriptor, image_->text(name), image_->text(descriptor));
        }
        break;
      }
      case Field:
      case Method:
      case InterfaceMethod:
      case Dynamic:
      case InvokeDynamic: STEP(check_member_constant(index)); break;
      case MethodHandle: {
        const auto kind = static_cast<ReferenceKind>(*constant);
        if (kind < ReferenceKind::InvokeVirtual || kind == ReferenceKind::InvokeInterface) break;
        const uint16_t name = name_of_member(read_u16(constant + 1));
        const bool constructs = kind == ReferenceKind::NewInvokeSpecial;
        REQUIRE((image_->text(name) == "<init>") == constructs, "Bad {} name at constant pool index {}",
                constructs ? "constructor" : "method", name);
        break;
      }
      case MethodType: STEP(check(Role::MethodDescriptor, read_u16(constant), 0)); break;
      default: break;
    }
  }
  return true;
}

// The NameAndType has its own check; this one is that it suits its user.
bool ClassParser::check_member_constant(uint16_t index) {
  const MemberConstant member = image_->member(index);
  const bool is_method = tag(index) != Field && tag(index) != Dynamic;
  if (member.descriptor.empty() || member.descriptor.starts_with('(') != is_method) {
    return illegal_descriptor(is_method ? Role::MethodDescriptor : Role::FieldDescriptor, member.name,
                              member.descriptor);
  }
  if (tag(index) != Method || !member.name.starts_with('<')) return true;
  REQUIRE(member.name == "<init>", "Bad method name at constant pool index {}", name_of_member(index));
  return true;
}

bool ClassParser::check_class_name(std::string_view name) {
  const bool is_array = name.starts_with('[');
  if (is_array ? is_field_descriptor(name, name_rules()) : is_binary_name(name, name_rules())) return true;
  STEP(!is_array || diagnose_descriptor(name));
  return malformed("Illegal class name \"{}\"", name);
}

bool ClassParser::examine(Role role, uint16_t index, uint16_t name_index) {
  const std::string_view text = image_->text(index);
  if (role == Role::FieldName || role == Role::MethodName) {
    const bool is_field = role == Role::FieldName;
    if (!(is_field ? is_field_name(text, name_rules()) : is_method_name(text, name_rules()))) {
      return fail(ParseError::Kind::ClassFormat,
                  format("Illegal {} name \"{}\" in class {}", is_field ? "field" : "method", text, class_name()));
    }
  } else if (role == Role::FieldDescriptor ? !is_field_descriptor(text, name_rules())
                                           : !shape_of_method(text, name_rules())) {
    return illegal_descriptor(role, name_index != 0 ? image_->text(name_index) : "", text);
  }
  notes_[index].valid_roles |= 1 << static_cast<int>(role);
  return true;
}

// Two faults of a descriptor have messages of their own.
bool ClassParser::diagnose_descriptor(std::string_view descriptor) {
  REQUIRE(!descriptor.contains(std::string(kMaxArrayDimensions + 1, '[')),
          "Array type descriptor has more than 255 dimensions");
  const auto fits = [&](NameRules rules) {
    return is_field_descriptor(descriptor, rules) || shape_of_method(descriptor, rules);
  };
  REQUIRE(version() < 49 || fits(NameRules::Unqualified) || !fits(NameRules::Any),
          "Class name is empty or contains illegal character in descriptor");
  return true;
}

bool ClassParser::illegal_descriptor(Role role, std::string_view name, std::string_view descriptor) {
  STEP(diagnose_descriptor(descriptor));
  return fail(ParseError::Kind::ClassFormat,
              format(R"({} "{}" in class {} has illegal signature "{}")",
                     role == Role::FieldDescriptor ? "Field" : "Method", name, class_name(), descriptor));
}

}  // namespace dewar
