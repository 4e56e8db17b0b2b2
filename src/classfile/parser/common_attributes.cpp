// Attribute tables, and the attributes that every kind of declaration may have (JVMS 4.7).
#include "classfile/parser/class_parser.h"
#include "classfile/parser/vm_annotations.h"

namespace dewar {

static_assert(static_cast<int>(AttributeKind::Unknown) < 32, "Attribute::earlier_kinds has a bit for each");

bool ClassParser::parse_attributes(fmt::format_string<uint16_t> bad_name,
                                   FunctionRef<bool(const Attribute&)> parse_one) {
  STEP(need(2));
  uint32_t earlier_kinds = 0;
  for (uint16_t left = u16(); left > 0; --left) {
    STEP(need(6));
    const uint16_t name = u16();
    const uint32_t length = u32();
    REQUIRE(is_text(name), bad_name, name);
    uint8_t& noted = notes_[name].attribute;
    if (noted == 0) {
      auto kind = static_cast<uint8_t>(attribute_kind(image_->text(name)));
      if (kind < std::size(kAttributes) && version() < kAttributes[kind].first_version) kind = std::size(kAttributes);
      noted = kind + 1;
    }
    const uint32_t body = position();
    STEP(parse_one({static_cast<AttributeKind>(noted - 1), length, earlier_kinds}));
    earlier_kinds |= 1U << (noted - 1);
    at_ = image_->file().data() + body;
    STEP(need(length));
    at_ += length;
  }
  return true;
}

bool ClassParser::parse_common_attribute(const Attribute& attribute, Declaration& declaration) {
  using enum AttributeKind;
  struct Wording {
    std::string_view noun, owner;
    fmt::format_string<uint32_t> signature_length;
  };
  static constexpr Wording kWordings[] = {
      {"classfile", "", "Wrong Signature attribute length {}"},
      {"field", " for field", "Wrong size {} for field's Signature attribute"},
      {"method", " for method", "Invalid Signature attribute length {}"},
      {"", " for Record component", "Invalid Signature attribute length {} in Record component"},
  };
  const Wording& wording = kWordings[static_cast<size_t>(declaration.kind)];
  switch (attribute.kind) {
    case Synthetic:
    case Deprecated:
      REQUIRE(attribute.length == 0 || declaration.kind == Declaration::Kind::RecordComponent,
              "Invalid {} {} attribute length {}", name_of(attribute.kind), wording.noun, attribute.length);
      declaration.is_synthetic |= attribute.kind == Synthetic;
      return true;
    case Signature:
    case RuntimeVisibleAnnotations:
    case RuntimeInvisibleAnnotations:
    case RuntimeVisibleTypeAnnotations:
    case RuntimeInvisibleTypeAnnotations: break;
    default: return true;
  }
  REQUIRE(!attribute.follows(attribute.kind), "Multiple {} attributes{}", name_of(attribute.kind), wording.owner);
  if (attribute.kind == Signature) {
    REQUIRE(attribute.length == 2, wording.signature_length, attribute.length);
    STEP(need(2));
    const uint16_t index = u16();
    REQUIRE(is_text(index) || declaration.kind != Declaration::Kind::Class,
            "Invalid constant pool index {} in Signature attribute", index);
    REQUIRE(is_text(index), "Invalid Signature attribute at constant pool index {}", index);
  } else if (attribute.kind == RuntimeVisibleAnnotations) {
    STEP(need(attribute.length));
    const VmAnnotations found = find_vm_annotations(*image_, {at_, attribute.length});
    declaration.annotations = found.bits;
    declaration.contended_group = found.contended_group;
  }
  return true;
}

}  // namespace dewar
