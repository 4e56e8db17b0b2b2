// A class's fingerprint: a digest of its content and of its supertypes' fingerprints, made on first use.
#include <algorithm>
#include <bit>
#include <vector>

#include "archive/cache/class_note.h"
#include "base/options.h"
#include "base/text.h"
#include "compiler/stored_code.h"
#include "runtime/classes/records.h"

namespace dewar {
namespace {

enum class Source : uint8_t { ArrayOrPrimitive, File, FileWithoutNumber };

// Whether the text constant serves as anything but the name of `this_class`. Attributes do not affect execution.
bool has_other_use(const ClassImage& image, uint16_t text_index) {
  for (uint16_t index = 1; index < image.constant_count; ++index) {
    const ConstantTag tag = image.tag(index);
    const bool names_text = tag == ConstantTag::Class || tag == ConstantTag::String || tag == ConstantTag::NameAndType;
    if (names_text && index != image.this_class && read_u16(image.constant(index)) == text_index) return true;
  }
  const auto is_its_name = [&](const MemberImage& member) { return member.name_index == text_index; };
  return std::ranges::any_of(image.fields(), is_its_name) || std::ranges::any_of(image.methods(), is_its_name);
}

// Generators number their classes (Main$$Lambda$12, $Proxy3) in an order that may differ from run to run. The number
// means nothing to the class's code if only `this_class` holds it and no other text could equal the name, whatever the
// number. Returns false, having added nothing, for any other class.
bool add_file_without_number(Digester& digester, const ClassImage& image) {
  const std::string_view name = image.name();
  const std::string_view stem = without_trailing_digits(name);
  if (stem.size() == name.size()) return false;
  const std::string_view file(reinterpret_cast<const char*>(image.file().data()), image.file_size);
  const size_t start = name.data() - file.data();
  const std::string_view before = file.substr(0, start - sizeof(uint16_t));  // The name's length is left out too.
  const std::string_view after = file.substr(start + name.size());
  if (before.contains(stem) || after.contains(stem)) return false;
  if (has_other_use(image, read_u16(image.constant(image.this_class)))) return false;
  digester.add_value(Source::FileWithoutNumber).add_value(before.size()).add_value(stem.size()).add_value(after.size());
  digester.add(before).add(stem).add(after);
  return true;
}

// This goes by the name and not by the origin, which may be found out later.
bool is_numbered_by_library(const Class& klass) {
  return klass.is_hidden || klass.name().contains("$Proxy") ||
         klass.name().starts_with("jdk/internal/reflect/Generated");
}

void add_content(Digester& digester, const Class& klass) {
  if (klass.image == nullptr) {
    digester.add_value(Source::ArrayOrPrimitive).add_value(klass.shape).add_value(klass.element_type);
  } else if (!is_numbered_by_library(klass) || !add_file_without_number(digester, *klass.image)) {
    digester.add_value(Source::File).add_value(content_of(klass));
  }
}

template <typename Visit>
void for_each_basis(const Class& klass, const Visit& visit) {
  if (klass.component != nullptr) return visit(*klass.component);
  if (klass.super != nullptr) visit(*klass.super);
  for (const Class* interface : klass.interfaces) visit(*interface);
}

Digest make_fingerprint(const Class& klass) {
  Digester digester;
  add_content(digester, klass);
  for_each_basis(klass, [&](const Class& basis) { digester.add_value(fingerprint_of(basis)); });
  if (klass.image != nullptr) {
    const bool honours_contended = klass.is_trusted || !options.RestrictContended;
    for (const bool trait :
         {klass.is_hidden, klass.is_trusted, klass.skips_checks, honours_contended, klass.loader->is_bootstrap()}) {
      digester.add_value(trait);
    }
    // Run-time packages decide which methods override, and so the vtable.
    for (const Class* super = klass.super; super != nullptr; super = super->super) {
      digester.add_value(super->package == klass.package);
    }
  }
  return digester.finish();
}

}  // namespace

Fingerprint fingerprint_of(const Class& klass) {
  const auto make = [&] { return make_fingerprint(klass); };
  return std::bit_cast<Fingerprint>(klass.image != nullptr ? note_of(klass).fingerprint.get(make) : make());
}

}  // namespace dewar
