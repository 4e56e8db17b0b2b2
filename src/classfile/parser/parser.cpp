// The ClassFile structure (JVMS 4.1), and the memory of the image.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/check.h"
#include "base/sizes.h"
#include "classfile/parser/class_parser.h"

namespace dewar {
namespace {

constexpr uint32_t kMagic = 0xcafebabe;
constexpr uint16_t kOldestVersion = 45;
constexpr uint16_t kNewestVersion = 61;
constexpr uint16_t kFirstVersionWithPreview = 56;
constexpr uint16_t kPreviewMinorVersion = 0xffff;
constexpr std::string_view kObjectName = "java/lang/Object";

}  // namespace

std::expected<const ClassImage*, ParseError> parse_class(Bytes file, const ParseSettings& settings) {
  return ClassParser(settings).run(file);
}

void free_image(const ClassImage* image) { std::free(const_cast<ClassImage*>(image)); }

std::expected<const ClassImage*, ParseError> ClassParser::run(Bytes file) {
  if (parse(file)) return image_;
  free_image(image_);
  return std::unexpected(std::move(error_));
}

bool ClassParser::parse(Bytes file) {
  at_ = file.data();
  end_ = at_ + file.size();
  REQUIRE(file.size() <= INT32_MAX, "Too many bytes");
  STEP(need(8));
  const uint32_t magic = u32();
  REQUIRE(magic == kMagic, "Incompatible magic value {}", magic);
  const uint16_t minor = u16();
  const uint16_t major = u16();
  STEP(check_version(major, minor) && need(3));
  const uint16_t constant_count = u16();
  REQUIRE(constant_count > 0, "Illegal constant pool size {}", constant_count);

  // The rest is read from the image's own copy, which the caller cannot change between the check and the use.
  const uint32_t file_offset = sizeof(ClassImage) + (sizeof(uint32_t) * constant_count);
  const auto file_size = static_cast<uint32_t>(file.size());
  const uint32_t total_size = align_up(file_offset + file_size, sizeof(uint32_t));
  image_ = static_cast<ClassImage*>(std::malloc(total_size));
  if (image_ == nullptr) fatal("out of native memory for a class file");
  std::memset(image_, 0, file_offset);
  *in_image<uint32_t>(total_size - sizeof(uint32_t)) = 0;  // Equal files give equal images, padding and all.
  std::memcpy(in_image<uint8_t>(file_offset), file.data(), file_size);
  image_->total_size = total_size;
  image_->major_version = major;
  image_->minor_version = minor;
  image_->constant_count = constant_count;
  image_->file_offset = file_offset;
  image_->file_size = file_size;
  at_ = image_->file().data() + (at_ - file.data());
  end_ = image_->file().data() + file_size;

  STEP(index_constants());
  STEP(module_tag_ != 0 || (check_constant_links() && check_constant_texts()));
  STEP(parse_identity() && parse_interfaces() && parse_fields() && parse_methods() && parse_class_attributes());
  if (at_ != end_) {
    return fail(ParseError::Kind::ClassFormat, format("Extra bytes at the end of class file {}", class_name()));
  }
  const uint16_t super = image_->super_class;
  REQUIRE(image_->interface_count == 0 || image_->name() != kObjectName,
          "java.lang.Object cannot implement an interface");
  REQUIRE(!is_interface() || (super != 0 && image_->indirect_text(super) == kObjectName),
          "Interfaces must have java.lang.Object as superclass");
  return true;
}

bool ClassParser::check_version(uint16_t major, uint16_t minor) {
  const auto unsupported = [&](fmt::string_view pattern) {
    const std::string_view name = class_name();
    const std::string found = format("(class file version {}.{})", major, minor);
    return fail(ParseError::Kind::UnsupportedClassVersion,
                fmt::vformat(pattern, fmt::make_format_args(name, found, kNewestVersion)));
  };
  if (major < kOldestVersion) return unsupported("{} {} was compiled with an invalid major version");
  if (major > kNewestVersion) {
    return unsupported(
        "{} has been compiled by a more recent version of the Java Runtime {}, this version of the Java Runtime only "
        "recognizes class file versions up to {}.0");
  }
  if (major < kFirstVersionWithPreview || minor == 0) return true;
  if (minor != kPreviewMinorVersion) return unsupported("{} {} was compiled with an invalid non-zero minor version");
  if (major != kNewestVersion) {
    return unsupported(
        "{} {} was compiled with preview features that are unsupported. This version of the Java Runtime only "
        "recognizes preview features for class file version {}.65535");
  }
  return settings_.allow_preview ||
         unsupported("Preview features are not enabled for {} {}. Try running with '--enable-preview'");
}

bool ClassParser::parse_identity() {
  STEP(need(8));
  image_->access = u16();
  STEP(accept_class_flags(image_->access, false));
  REQUIRE(module_tag_ == 0, "Unknown constant tag {}", module_tag_);

  const uint16_t self = u16();
  REQUIRE(is_class(self), "Invalid this class index {} in constant pool", self);
  REQUIRE(!image_->indirect_text(self).starts_with('['), "Bad class name");
  image_->this_class = self;

  const uint16_t super = u16();
  REQUIRE(super == 0 ? image_->name() == kObjectName : is_class(super), "Invalid superclass index {}", super);
  REQUIRE(super == 0 || !image_->indirect_text(super).starts_with('['), "Bad superclass name");
  image_->super_class = super;
  return true;
}

bool ClassParser::parse_interfaces() {
  image_->interface_count = u16();
  image_->interfaces_offset = position();
  keys_.clear();
  for (uint32_t left = image_->interface_count; left > 0; --left) {
    STEP(need(2));
    const uint16_t index = u16();
    REQUIRE(is_class(index), "Interface name has bad constant pool index {}", index);
    REQUIRE(!image_->indirect_text(index).starts_with('['), "Bad interface name");
    if (checks_) keys_.push_back(index);
  }
  const auto name = [&](uint64_t index) { return image_->indirect_text(index); };
  std::ranges::sort(keys_, {}, name);
  const auto duplicate = std::ranges::adjacent_find(keys_, {}, name);
  REQUIRE(duplicate == keys_.end(), "Duplicate interface name \"{}\"", name(*duplicate));
  return true;
}

// Returns the offset of that many more zeroed bytes.
uint32_t ClassParser::extend_image(size_t size) {
  const uint32_t offset = image_->total_size;
  if (size == 0) return offset;
  const uint32_t cursor = position();
  auto* extended = static_cast<ClassImage*>(std::realloc(image_, offset + size));
  if (extended == nullptr) fatal("out of native memory for a class file");
  image_ = extended;
  image_->total_size += size;
  std::memset(in_image<uint8_t>(offset), 0, size);
  at_ = image_->file().data() + cursor;
  end_ = image_->file().data() + image_->file_size;
  return offset;
}

bool ClassParser::fail(ParseError::Kind kind, std::string message) {
  error_ = {kind, std::move(message)};
  return false;
}

bool ClassParser::fail_in_class_file(fmt::string_view pattern, fmt::format_args arguments) {
  return fail(ParseError::Kind::ClassFormat,
              format("{} in class file {}", fmt::vformat(pattern, arguments), class_name()));
}

bool ClassParser::truncated() { return fail(ParseError::Kind::ClassFormat, "Truncated class file"); }

std::string_view ClassParser::class_name() const {
  if (!settings_.name_for_errors.empty()) return settings_.name_for_errors;
  return image_ != nullptr && image_->this_class != 0 ? image_->name() : "<Unknown>";
}

}  // namespace dewar
