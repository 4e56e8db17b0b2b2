// Writes small class files named `Made`, byte by byte.
#pragma once

#include <memory>
#include <vector>

#include "classfile/parser.h"

namespace dewar {

using Buffer = std::vector<uint8_t>;

inline void put(Buffer& buffer, std::initializer_list<size_t> halves) {
  for (const size_t half : halves)
    buffer.insert(buffer.end(), {static_cast<uint8_t>(half >> 8), static_cast<uint8_t>(half)});
}

inline Buffer halves(std::initializer_list<size_t> values) {
  Buffer buffer;
  put(buffer, values);
  return buffer;
}

inline Buffer operator+(Buffer first, const Buffer& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

using OwnedImage = std::unique_ptr<const ClassImage, decltype([](const ClassImage* image) { free_image(image); })>;

class ClassBuilder {
 public:
  explicit ClassBuilder(uint16_t version = 61, std::string_view super = "java/lang/Object")
      : version_(version), self_(class_constant("Made")), super_(class_constant(super)) {}

  uint16_t text(std::string_view value) {
    return constant(ConstantTag::Utf8, halves({value.size()}) + Buffer(value.begin(), value.end()));
  }
  uint16_t class_constant(std::string_view name) { return constant(ConstantTag::Class, halves({text(name)})); }
  uint16_t member(ConstantTag tag, std::string_view owner, std::string_view name, std::string_view descriptor) {
    return constant(tag, halves({class_constant(owner),
                                 constant(ConstantTag::NameAndType, halves({text(name), text(descriptor)}))}));
  }

  Buffer attribute(std::string_view name, const Buffer& body) {
    return halves({text(name), body.size() >> 16, body.size()}) + body;
  }
  // With 4 stack slots and 4 locals.
  Buffer code(const Buffer& bytecode, const std::vector<Buffer>& attributes = {}) {
    return attribute("Code", halves({4, 4, 0, bytecode.size()}) + bytecode + halves({0}) + table(attributes));
  }

  void add_field(uint16_t access, std::string_view name, std::string_view descriptor,
                 const std::vector<Buffer>& attributes = {}) {
    fields_.push_back(halves({access, text(name), text(descriptor)}) + table(attributes));
  }
  void add_method(uint16_t access, std::string_view name, std::string_view descriptor,
                  const std::vector<Buffer>& attributes = {}) {
    methods_.push_back(halves({access, text(name), text(descriptor)}) + table(attributes));
  }
  void add_attribute(std::string_view name, const Buffer& body) { attributes_.push_back(attribute(name, body)); }

  [[nodiscard]] Buffer file() const {
    return halves({0xcafe, 0xbabe, 0, version_, next_constant_}) + constants_ + halves({kPublic, self_, super_, 0}) +
           table(fields_) + table(methods_) + table(attributes_);
  }
  // Null if the file is malformed.
  [[nodiscard]] OwnedImage image(const ParseSettings& settings = {}) const {
    return OwnedImage(parse_class(file(), settings).value_or(nullptr));
  }

 private:
  uint16_t constant(ConstantTag tag, const Buffer& body) {
    constants_ = std::move(constants_) + Buffer{static_cast<uint8_t>(tag)} + body;
    return next_constant_++;
  }

  static Buffer table(const std::vector<Buffer>& entries) {
    Buffer buffer = halves({entries.size()});
    for (const Buffer& entry : entries) buffer = std::move(buffer) + entry;
    return buffer;
  }

  Buffer constants_;
  uint16_t next_constant_ = 1;
  uint16_t version_, self_, super_;
  std::vector<Buffer> fields_, methods_, attributes_;
};

}  // namespace dewar
