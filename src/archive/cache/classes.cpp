// An image is found by a quick hash of its class file, and taken only if the bytes are equal. It gives the digest of
// the content, under which everything else about the class is found.
#include "archive/cache/classes.h"

#include <algorithm>
#include <cstring>
#include <unordered_set>

#include "archive/cache/class_note.h"
#include "archive/cache/provenance.h"
#include "archive/cache/store.h"
#include "base/options.h"
#include "classfile/parser.h"
#include "compiler/stored_code.h"
#include "interpreter/packed_form.h"
#include "runtime/classes/instrumentation.h"
#include "runtime/classes/loaders.h"
#include "runtime/natives.h"

namespace dewar {
namespace {

// For Store::note_miss(). An image counts for more than its parsing: a class that has changed or is new is what a save
// is for. A program may generate other classes in each run, so their checks count for little.
constexpr uint64_t kImageCost = 600, kChecksCost = 5, kFormCost = 4;
constexpr size_t kMostMissedForms = 1 << 20;

// The image follows, unless no file was found to hold the class.
struct ImageEntry {
  Digest content;
};

struct InflationEntry {
  Digest image_key;
  Digest content;
};

// Some may be dead by the time of the save, so they are only compared.
Mutex missed_lock;
std::vector<uint32_t>& missed_forms() REQUIRES(missed_lock) {
  static auto& addresses = *new std::vector<uint32_t>;
  return addresses;
}

template <typename T>
const T& entry_in(Bytes value) {
  return *reinterpret_cast<const T*>(value.data());
}

template <typename T>
std::vector<uint8_t> value_of(const T& entry) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(&entry);
  return {bytes, bytes + sizeof entry};
}

const ClassImage* image_in(Bytes value) {
  return value.size() > sizeof(ImageEntry) ? &entry_in<ClassImage>(value.subspan(sizeof(ImageEntry))) : nullptr;
}

// std::ranges::equal does not become memcmp here, and this reads every class file of a warm run.
bool are_equal(Bytes first, Bytes second) {
  return first.size() == second.size() && std::memcmp(first.data(), second.data(), first.size()) == 0;
}

// What the parser accepts depends on its settings.
template <typename Identity>
EntryKey image_key(const Identity& identity, bool is_checked) {
  return {EntryKind::Image,
          Digester().add_value(identity).add_value(is_checked).add_value(options.EnablePreview).finish()};
}

EntryKey image_key_of_file(Bytes file, bool is_checked) { return image_key(quick_hash(file), is_checked); }

// A Forms entry has an offset for each method and one for the end, and then the packed forms.
Bytes form_in(Bytes value, uint32_t method_index) {
  const auto* offsets = reinterpret_cast<const uint32_t*>(value.data());
  return value.subspan(offsets[method_index], offsets[method_index + 1] - offsets[method_index]);
}

std::optional<Bytes> find_for(const Class& klass, EntryKind kind) {
  return may_be_stored(klass) ? the_store->find({kind, content_of(klass)}) : std::nullopt;
}

class Saver {
 public:
  Saver() {
    const Locked locked(missed_lock);
    missed_forms_.insert(missed_forms().begin(), missed_forms().end());
    const EntryFile& file = the_store->own_file();
    for (const EntrySlot& slot : file.slots()) {
      const auto value = slot.kind == EntryKind::Image ? file.read(slot) : std::nullopt;
      if (value && image_in(*value) != nullptr) stored_names_.insert(image_in(*value)->name());
    }
  }

  void save(const Class& klass) {
    const ClassNote& note = note_of(klass);
    if (the_store->has_mapped(klass.image)) ++news_.cached_count;
    if (note.has_new_image) save_image(klass);
    if (note.has_new_checks) {
      ++news_.verified_count;
      the_store->add({EntryKind::Checks, content_of(klass)}, {note.checks.begin(), note.checks.end()});
    }
    if (note.origin != ClassSource::Generated) save_forms(klass);
  }

  ClassNews take_news() { return std::move(news_); }

 private:
  void save_image(const Class& klass) {
    const ClassImage& image = *klass.image;
    const Digest content = content_of(klass);
    const bool is_library = note_of(klass).origin == ClassSource::Library;
    const EntryKey key = is_library ? image_key(content, note_of(klass).is_checked)
                                    : image_key_of_file(image.file(), note_of(klass).is_checked);
    if (found_images_.contains(key)) {  // Another loader has the same class.
      note_of(klass).origin = ClassSource::File;
      return;
    }
    const Provenance provenance = is_library ? Provenance{.is_found = true} : settle_origin(klass);
    std::vector<uint8_t> value = value_of(ImageEntry{content});
    if (provenance.is_found) {
      found_images_.insert(key);
      const auto* bytes = reinterpret_cast<const uint8_t*>(&image);
      value.insert(value.end(), bytes, bytes + image.total_size);
    }
    if (provenance.deflated) {
      the_store->add({EntryKind::Inflation, *provenance.deflated}, value_of(InflationEntry{key.digest, content}));
    }
    the_store->add(key, std::move(value));

    if (!provenance.is_found) {
      ++news_.generated_count;
    } else if (stored_names_.contains(image.name())) {
      news_.changed_names.push_back(external_name(klass));
    } else {
      ++news_.new_count;
    }
  }

  void save_forms(const Class& klass) {
    const auto is_new = [&](const Method& method) {
      return missed_forms_.contains(address_of(&method)) && method.code != nullptr && runs_bytecode(method);
    };
    const size_t new_count = std::ranges::count_if(klass.methods, is_new);
    if (new_count == 0) return;
    news_.translated_count += new_count;
    const EntryKey key{EntryKind::Forms, content_of(klass)};
    const auto stored = the_store->find(key);
    std::vector<uint32_t> offsets;
    std::vector<uint8_t> value((klass.methods.size() + 1) * sizeof(uint32_t));
    for (const Method& method : klass.methods) {
      offsets.push_back(value.size());
      if (is_new(method)) {
        pack_form(method, value);
      } else if (stored) {
        const Bytes form = form_in(*stored, method.index());
        value.insert(value.end(), form.begin(), form.end());
      }
    }
    offsets.push_back(value.size());
    std::memcpy(value.data(), offsets.data(), std::span(offsets).size_bytes());
    the_store->add(key, std::move(value));
  }

  std::unordered_set<uint32_t> missed_forms_;
  std::unordered_set<EntryKey, EntryKeyHash> found_images_;
  std::unordered_set<std::string_view> stored_names_;
  ClassNews news_;
};

}  // namespace

ClassLookup look_up_class_file(Bytes file, bool is_checked) {
  ClassLookup lookup{.origin = ClassSource::Unproven, .is_checked = is_checked};
  const auto value = the_store != nullptr ? the_store->find(image_key_of_file(file, is_checked)) : std::nullopt;
  if (!value) return lookup;
  const Digest& content = entry_in<ImageEntry>(*value).content;
  const ClassImage* image = image_in(*value);
  if (image != nullptr ? !are_equal(image->file(), file) : Digester().add(file).finish() != content) return lookup;
  return {image, content, image != nullptr ? ClassSource::File : ClassSource::Generated, is_checked};
}

// The build's identity covers the module image, so a name says as much as the bytes would.
ClassLookup look_up_library_class(std::string_view module, std::string_view name, bool is_checked) {
  const Digest content = Digester().add("/").add(module).add("/").add(name).finish();  // No class file starts so.
  const auto value = the_store != nullptr ? the_store->find(image_key(content, is_checked)) : std::nullopt;
  return {value ? image_in(*value) : nullptr, content, ClassSource::Library, is_checked};
}

void note_definition(Class& klass, const ClassLookup& lookup, std::string_view source) {
  ClassNote& note = new_note_for(klass);
  note.origin = lookup.origin;
  note.is_checked = lookup.is_checked;
  if (lookup.content) note.content.set(*lookup.content);
  const bool is_new = the_store != nullptr && lookup.image == nullptr;
  if (lookup.origin == ClassSource::Library) {
    note.has_new_image = is_new;
  } else if (is_new && !klass.is_hidden && may_name_file(source)) {
    note.has_new_image = true;
    note.source = klass.owner->arena.make_span<char>(source.size());
    std::ranges::copy(source, note.source.begin());
  } else if (lookup.image == nullptr) {
    note.origin = ClassSource::Generated;
  }
  // A class that an earlier writer found in no file is looked for again by any later one, but is no reason to start
  // one.
  if (note.has_new_image && note.origin != ClassSource::Generated) the_store->note_miss(kImageCost);
  // Each run would otherwise write it into the snapshot's pages.
  if (!options.DumpSnapshot.empty()) fingerprint_of(klass);
}

void release_image(const ClassImage* image) {
  if (the_store == nullptr || !the_store->has_mapped(image)) free_image(image);
}

// The JDK home's file would have given such a class its image.
bool may_be_stored(const Class& klass) {
  if (the_store == nullptr || load_relaxed(is_instrumented)) return false;
  if (klass.image == nullptr || !the_store->own_file().slots().empty()) return true;
  return !note_of(klass).has_new_image || load_relaxed(note_of(klass).origin) == ClassSource::Library;
}

std::optional<Bytes> stored_checks_of(const Class& klass) { return find_for(klass, EntryKind::Checks); }

void keep_checks(const Class& klass, Bytes checks) {
  if (the_store == nullptr) return;
  const auto kept = klass.owner->arena.make_span<uint8_t>(checks.size());
  std::ranges::copy(checks, kept.begin());
  const Locked locked(missed_lock);  // Threads that link the class at once may each get here.
  note_of(klass).checks = kept;
  note_of(klass).has_new_checks = true;
  the_store->note_miss(kChecksCost);
}

// A form has the numbers of its bytecode, which in a generated class may be the program's data.
Bytes stored_form_of(const Method& method) {
  const Class& klass = *method.holder;
  if (the_store == nullptr || load_relaxed(note_of(klass).origin) == ClassSource::Generated) return {};
  if (const auto value = find_for(klass, EntryKind::Forms)) {
    if (const Bytes form = form_in(*value, method.index()); !form.empty()) return form;
  }
  the_store->note_miss(kFormCost);
  const Locked locked(missed_lock);
  if (missed_forms().size() < kMostMissedForms) missed_forms().push_back(address_of(&method));
  return {};
}

std::optional<Bytes> stored_inflation_of(Bytes deflated) {
  if (the_store == nullptr || the_store->own_file().slots().empty()) return {};
  const auto value = the_store->find({EntryKind::Inflation, Digester().add(deflated).finish()});
  if (!value) return {};
  const auto& inflation = entry_in<InflationEntry>(*value);
  const auto image = the_store->find({EntryKind::Image, inflation.image_key});
  if (!image || image_in(*image) == nullptr || entry_in<ImageEntry>(*image).content != inflation.content) return {};
  return image_in(*image)->file();
}

ClassNews save_classes() {
  std::vector<const Class*> classes;
  for_each_class([&](Class& klass) {
    if (klass.image != nullptr) classes.push_back(&klass);
  });
  std::ranges::sort(classes, {}, &Class::id);  // About the order in which the next run will ask for them.
  Saver saver;
  for (const Class* klass : classes) saver.save(*klass);
  return saver.take_news();
}

}  // namespace dewar
