// Any bytes give an error or an image whose every query stays inside it, checked or trusted.
#include "classfile/parser.h"

#include "base/check.h"
#include "classfile/modified_utf8.h"

namespace dewar {
namespace {

void query_constant(const ClassImage& image, size_t index) {
  const ConstantTag tag = image.tag(index);
  if (tag == ConstantTag::Utf8) CHECK(decode_modified_utf8(image.text(index)).size() <= image.text(index).size());
  if (tag != ConstantTag::Dynamic && tag != ConstantTag::InvokeDynamic) return;
  const BootstrapMethod bootstrap = image.bootstrap_method(image.member(index).owner_index);
  CHECK(image.tag(bootstrap.handle_index) == ConstantTag::MethodHandle);
  for (size_t argument = 0; argument < bootstrap.argument_count; ++argument) {
    CHECK(image.tag(bootstrap.argument(argument)) != ConstantTag::Unusable);
  }
}

void query(const ClassImage& image) {
  for (size_t index = 0; index < image.constant_count; ++index) query_constant(image, index);
  for (const MethodImage& method : image.methods()) {
    CHECK(!source_signature(image.name(), image.text(method.name_index), image.text(method.descriptor_index)).empty());
    CHECK(image.line_number(method, 3) >= -1);
    CHECK(image.attribute(method.attributes, "Code").has_value() == (method.code_offset != 0));
  }
  if (const auto source = image.attribute(image.attributes, "SourceFile")) {
    CHECK(image.tag(read_u16(source->data())) == ConstantTag::Utf8);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto checked = parse_class({data, size}, {});
  const auto trusted = parse_class({data, size}, {.trusted = true});
  CHECK(!checked || trusted);
  if (trusted) query(**trusted);
  free_image(checked.value_or(nullptr));
  free_image(trusted.value_or(nullptr));
  return 0;
}

}  // namespace dewar
