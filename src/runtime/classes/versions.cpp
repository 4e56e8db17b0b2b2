// Checks a new class file against its class, builds the version, and decides which methods it replaces.
#include "runtime/classes/versions.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/log.h"
#include "base/options.h"
#include "base/virtual_memory.h"
#include "classfile/parser.h"
#include "gc/roots.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/records.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

struct AddedConstant {
  VersionConstant constant;
  Near<AddedConstant> next;
};

struct History {
  Near<Class> latest;           // Earlier ones follow by `next_sibling`; frames may still run them.
  NearSpan<uint8_t> base_file;  // Empty if it is the original's own.
  Near<AddedConstant> added;    // In the order of their lasting indices. Under `class_lock`.
};

History* histories = nullptr;  // By class id; mapped on first use.

History& history_of(const Class& klass) {
  static const bool is_mapped = [] {
    store_release(histories, static_cast<History*>(map_memory(kClassIdLimit * sizeof(History))));
    return histories != nullptr;
  }();
  CHECK(is_mapped);
  return histories[klass.id];
}

std::vector<std::string_view> supertype_names(const ClassImage& image) {
  std::vector<std::string_view> names{image.super_class != 0 ? image.indirect_text(image.super_class) : ""};
  for (size_t index = 0; index < image.interface_count; ++index) {
    names.push_back(image.indirect_text(image.interface_index(index)));
  }
  return names;
}

// Sorted. The attribute is a list of classes, or for NestHost a single one.
std::vector<std::string_view> classes_listed(const ClassImage& image, std::string_view attribute) {
  const Bytes body = image.attribute(image.attributes, attribute).value_or(Bytes());
  std::vector<std::string_view> names;
  for (size_t at = attribute == "NestHost" ? 0 : 2; at < body.size(); at += 2) {
    names.push_back(image.indirect_text(read_u16(&body[at])));
  }
  std::ranges::sort(names);
  return names;
}

// A record's components are its fields, which are compared elsewhere, so their count is enough.
bool has_same_relatives(const ClassImage& old, const ClassImage& image) {
  const auto component_count = [](const ClassImage& of) {
    return of.attribute(of.attributes, "Record").transform([](Bytes body) { return read_u16(body.data()); });
  };
  return component_count(old) == component_count(image) &&
         std::ranges::all_of(std::array{"NestHost", "NestMembers", "PermittedSubclasses"}, [&](const char* attribute) {
           return classes_listed(old, attribute) == classes_listed(image, attribute);
         });
}

// Puts the image's index of methods into the order of the original's, so that a method has one index in all versions.
std::expected<void, Refusal> align_methods(const Class& original, const ClassImage& image) {
  std::vector<MethodImage> ordered(original.methods.size());
  for (const MethodImage& method : image.methods()) {
    const Method* old = original.find_method(image.text(method.name_index), image.text(method.descriptor_index));
    if (old == nullptr) return std::unexpected(Refusal::AddedMethod);
    if (old->image().access != method.access) return std::unexpected(Refusal::OtherMethodModifiers);
    ordered[old->index()] = method;
  }
  if (image.method_count != ordered.size()) return std::unexpected(Refusal::DeletedMethod);
  std::ranges::copy(ordered, const_cast<MethodImage*>(image.methods().data()));
  return {};
}

std::expected<void, Refusal> check_shape(const Class& original, const ClassImage& image) {
  const ClassImage& old = *original.image;
  if (image.name() != old.name()) return std::unexpected(Refusal::OtherName);
  if (supertype_names(image) != supertype_names(old)) return std::unexpected(Refusal::OtherSupertypes);
  if (image.access != old.access) return std::unexpected(Refusal::OtherModifiers);
  const auto is_same_field = [&](const FieldImage& field, const Field& before) {
    return field.access == before.image().access && image.text(field.name_index) == before.name() &&
           image.text(field.descriptor_index) == before.descriptor();
  };
  if (!std::ranges::equal(image.fields(), original.fields, is_same_field)) return std::unexpected(Refusal::OtherFields);
  if (!has_same_relatives(old, image)) return std::unexpected(Refusal::OtherRelatives);
  return align_methods(original, image);
}

Class* build_version(Class& original, const ClassImage& image) {
  RecordArena& arena = original.owner->arena;
  Class& version = *arena.make<Class>() = original;
  version.image = &image;
  version.answers = empty_answer_cache();
  version.first_subclass = version.next_sibling = version.next_in_owner = nullptr;
  // Unloading mends the links of installed versions only, and may run before this one is.
  version.implementor = version.next_in_index = nullptr;
  version.resolutions = nullptr;
  version.vtable_length = version.dependents = version.compiler_notes = 0;
  version.is_from_image = false;
  version.mirror = {.object = mirror_of(&original)};
  adopt_root(*original.owner, version.mirror);
  version.methods = arena.make_span<Method>(original.methods.size());
  for (const Method& old : original.methods) {
    Method& method =
        version.methods[old.index()] = {{&version, old.access, static_cast<uint16_t>(old.annotations & ~kReplaced)}};
    method.entry = interpreter_entry;
    method.argument_count = old.argument_count;
    method.result = old.result;
  }
  resolution_state(&version, 0);  // Allocates them all.
  return &version;
}

bool starts_with(Bytes whole, Bytes start) {
  return whole.size() >= start.size() && std::ranges::equal(whole.first(start.size()), start);
}

// Bytecode libraries add constants at the end and copy the methods that they leave alone. Those need no replacing.
bool keeps_constants(const ClassImage& old, const ClassImage& image) {
  constexpr size_t kPoolStart = 10, kFromPoolToInterfaces = 8, kCountBytes = 2;
  const auto pool = [](const ClassImage& of) {
    return of.file().first(of.interfaces_offset - kFromPoolToInterfaces).subspan(kPoolStart);
  };
  const auto bootstrap_methods = [](const ClassImage& of) {
    const auto attribute = of.attribute(of.attributes, "BootstrapMethods");
    return attribute ? attribute->subspan(kCountBytes) : Bytes();
  };
  return starts_with(pool(image), pool(old)) && starts_with(bootstrap_methods(image), bootstrap_methods(old));
}

// With its tag. Empty unless it is a Utf8 or a number.
Bytes literal_at(const ClassImage& image, size_t index) {
  const auto with_size = [&](size_t size) { return Bytes(image.constant(index) - 1, size + 1); };
  switch (image.tag(index)) {
    case ConstantTag::Utf8: return with_size(2 + image.text(index).size());
    case ConstantTag::Integer:
    case ConstantTag::Float: return with_size(4);
    case ConstantTag::Long:
    case ConstantTag::Double: return with_size(8);
    default: return {};
  }
}

Bytes code_of(const Method& method) {
  return method.holder->image->attribute(method.image().attributes, "Code").value_or(Bytes());
}

}  // namespace

Method* successor_of(const Method& replaced) {
  return &histories[replaced.holder->id].latest->methods[replaced.index()];
}

std::expected<Class*, Refusal> prepare_version(Thread& thread, Class* original, Bytes file) {
  const auto parsed = parse_class(file, {.name_for_errors = original->name(), .allow_preview = options.EnablePreview});
  if (!parsed) {
    const bool is_too_new = parsed.error().kind == ParseError::Kind::UnsupportedClassVersion;
    return std::unexpected(is_too_new ? Refusal::UnsupportedVersion : Refusal::Malformed);
  }
  const auto refuse = [&](Refusal refusal) {
    free_image(*parsed);
    if (Object* cause = take_exception(thread)) {
      LOG(Info, Verification, "{} is not redefined: {}", external_name(*original), describe_throwable(cause));
    }
    return std::unexpected(refusal);
  };
  if (const auto shape = check_shape(*original, **parsed); !shape) return refuse(shape.error());
  if (!link_class(thread, original).ok() || !nest_host_of(thread, original).ok()) return refuse(Refusal::Unverifiable);
  Class* version = build_version(*original, **parsed);
  const bool is_verified = options.BytecodeVerificationRemote && !original->skips_checks;
  if (is_verified && !verify_class(thread, version).ok()) return refuse(Refusal::Unverifiable);
  return version;
}

void discard_version(Class& version) { free_image(version.image); }

std::vector<Method*> install_version(Class& version) {
  Class& original = *original_of(&version);
  version.next_sibling = std::exchange(history_of(original).latest, &version);
  const bool may_keep_methods = keeps_constants(*original.image, *version.image);
  std::vector<Method*> redirected;
  for (Method& method : original.methods) {
    // The VM's own body for a method stays.
    if (method.native_index != 0 || code_of(method).empty()) continue;
    const bool is_same =
        may_keep_methods && std::ranges::equal(code_of(method), code_of(version.methods[method.index()]));
    if (!is_same || method.has(kReplaced)) redirected.push_back(&method);
    method.annotations = is_same ? method.annotations & ~kReplaced : method.annotations | kReplaced;
  }
  LOG(Info, ClassLoad, "redefined {}", external_name(original));
  return redirected;
}

Class* latest_version_of(Class* original) {
  Class* latest = load_acquire(histories) != nullptr ? histories[original->id].latest.get() : nullptr;
  return latest != nullptr ? latest : original;
}

uint16_t lasting_index_of(Class& version, uint16_t index) {
  const Class& original = *original_of(&version);
  const Bytes wanted = literal_at(*version.image, index);
  if (wanted.empty()) return 0;
  const auto is_at = [&](const Class& holder, size_t at) {
    return std::ranges::equal(wanted, literal_at(*holder.image, at));
  };
  if (is_at(original, index)) return index;
  size_t lasting = 1;
  for (; lasting < original.image->constant_count; ++lasting) {
    if (is_at(original, lasting)) return lasting;
  }
  const Locked locked(class_lock);
  Near<AddedConstant>* link = &history_of(original).added;
  for (; *link != nullptr; link = &(*link)->next, ++lasting) {
    if (is_at(*(*link)->constant.version, (*link)->constant.index)) return lasting;
  }
  if (lasting > UINT16_MAX) return 0;
  *link = original.owner->arena.make<AddedConstant>();
  (*link)->constant = {&version, index};
  return lasting;
}

VersionConstant constant_at(Class& original, int32_t lasting_index) {
  int32_t index = original.image->constant_count;
  if (lasting_index >= index) {
    const Locked locked(class_lock);
    for (const AddedConstant* each = history_of(original).added; each != nullptr; each = each->next) {
      if (index++ == lasting_index) return each->constant;
    }
  }
  return {&original, lasting_index};
}

Bytes base_file_of(const Class& original) {
  const Locked locked(class_lock);
  const NearSpan<uint8_t> file = history_of(original).base_file;
  return file.size() != 0 ? Bytes(file.begin(), file.size()) : original.image->file();
}

void set_base_file(Class& original, Bytes file) {
  if (std::ranges::equal(file, base_file_of(original))) return;
  const auto copy = original.owner->arena.make_span<uint8_t>(file.size());
  std::ranges::copy(file, copy.begin());
  const Locked locked(class_lock);
  history_of(original).base_file = copy;
}

void for_each_version(const Class& original, FunctionRef<void(Class&)> visit) {
  if (histories == nullptr) return;
  for (Class* version = histories[original.id].latest; version != nullptr; version = version->next_sibling) {
    visit(*version);
  }
}

void free_versions(const Class& original) {
  for_each_version(original, [](Class& version) { discard_version(version); });
  if (histories != nullptr) histories[original.id] = {};
}

}  // namespace dewar
