// Matches the rows of library.def to the classes that the bootstrap loader defines.
#include "runtime/classes/known_classes.h"

#include "base/format.h"

namespace dewar {
namespace {

constexpr KnownFieldRow kFields[] = {
#define CLASS(id, name)
#define FIELD(holder, name) {KnownClass::holder, #name, BasicType::Void},
#define INJECTED(holder, name, type) {KnownClass::holder, #name, BasicType::type},
#define METHOD(holder, name, descriptor)
#include "model/jdk17/library.def"
};

struct KnownMethodRow {
  KnownClass holder;
  std::string_view name, descriptor;
};

constexpr KnownMethodRow kMethods[] = {
#define CLASS(id, name)
#define FIELD(holder, name)
#define INJECTED(holder, name, type)
#define METHOD(holder, name, descriptor) {KnownClass::holder, #name, descriptor},
#include "model/jdk17/library.def"
};

template <typename Found>
Found* expect_member(Found* member, const Class& klass, std::string_view name) {
  if (member == nullptr) fatal(format("unsupported class library: {} has no member {}", klass.name(), name));
  return member;
}

}  // namespace

std::span<const KnownFieldRow> known_field_rows() { return kFields; }

KnownClass known_class_named(std::string_view name) {
  size_t id = 0;
  while (id < std::size(known_library.classes) && name_of(static_cast<KnownClass>(id)) != name) ++id;
  return static_cast<KnownClass>(id);
}

void note_known_class(KnownClass id, Class& klass) {
  if (id == KnownClass::Count) return;
  for (size_t index = 0; index < std::size(kFields); ++index) {
    const KnownFieldRow& row = kFields[index];
    if (row.holder != id || row.injected_type != BasicType::Void) continue;
    known_library.field_offsets[index] = expect_member(klass.find_field(row.name), klass, row.name)->offset;
  }
  for (size_t index = 0; index < std::size(kMethods); ++index) {
    const KnownMethodRow& row = kMethods[index];
    if (row.holder != id) continue;
    known_library.methods[index] = expect_member(klass.find_method(row.name, row.descriptor), klass, row.name);
  }
  // Last, so that whoever sees the class also sees its members.
  store_release(known_library.classes[static_cast<size_t>(id)], &klass);
}

Method* library_constructor(const Class& klass, std::string_view descriptor) {
  return expect_member(klass.find_method("<init>", descriptor), klass, "<init>");
}

}  // namespace dewar
