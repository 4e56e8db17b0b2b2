#include "services/trace/objects.h"

#include <algorithm>

#include "classfile/modified_utf8.h"
#include "gc/access.h"
#include "gc/observer.h"
#include "gc/roots.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/named_fields.h"
#include "runtime/frames.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/primitives.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/lock_word.h"

namespace dewar::trace {
namespace {

constexpr size_t kMostWatched = 300;
constexpr int32_t kMostElements = 32;
constexpr size_t kMostCharacters = 80;

std::string shortened(std::u16string_view units, size_t length) {
  std::string text;
  for (const char16_t unit : units) append_modified_utf8(text, unit);
  return length > units.size() ? text + "..." : text;
}

// The object may be one whose constructor has not run yet.
std::string text_in_string(Object* string) {
  if (string == nullptr || get_reference(string, KnownField::String_value) == nullptr) return {};
  std::u16string units(std::min(string_length(string), kMostCharacters), 0);
  copy_string_units(string, 0, units.size(), units.data());
  return shortened(units, string_length(string));
}

bool is_string_builder(const Class& klass) {
  return klass.super != nullptr && klass.super->name() == "java/lang/AbstractStringBuilder";
}

// Another thread may be changing it.
std::string text_in_builder(Object* builder) {
  const auto offset = [&](std::string_view name) { return offset_of(builder->klass()->super, name); };
  Array* value = as_array(get_reference(builder, offset("value")));
  if (value == nullptr) return {};
  const bool is_wide = builder->field<bool>(offset("coder"));
  const auto length =
      static_cast<size_t>(std::clamp(builder->field<int32_t>(offset("count")), 0, value->length / (is_wide ? 2 : 1)));
  std::u16string units(std::min(length, kMostCharacters), 0);
  for (size_t index = 0; index < units.size(); ++index) {
    units[index] = is_wide ? value->elements<char16_t>()[index] : value->elements<uint8_t>()[index];
  }
  return shortened(units, length);
}

size_t shown_bytes(Object* object) {
  const Class& klass = *object->klass();
  if (!klass.is_array()) return size_of(object);
  return Array::kDataOffset + (std::min(as_array(object)->length, kMostElements) << klass.element_shift);
}

}  // namespace

Number Objects::number_of(Object* object) {
  if (object == nullptr) return 0;
  const auto [found, is_new] = by_address_.try_emplace(object, static_cast<Number>(entries_.size()));
  const Number number = found->second;
  if (!is_new) return number;
  Entry& entry = entries_.emplace_back(new_global_root(object, Strength::Weak));
  living_.push_back(number);
  Class* klass = object->klass();
  const BasicType boxed = boxed_type(object);
  records_.add("object", number, area_.entry_of(klass).number, size_of(object),
               klass->is_array() ? as_array(object)->length : -1,
               klass->shape == Shape::Mirror ? area_.entry_of(class_of_mirror(object)).number : 0);
  read_header(entry);
  // These lead nowhere, and mean little without their text.
  if (klass == known(KnownClass::String) || boxed != BasicType::Reference) read_contents(entry);
  record(number);
  return number;
}

Object* Objects::object_of(Number number) const {
  return entries_[number].root != nullptr ? entries_[number].root->object : nullptr;
}

std::string Objects::describe(BasicType type, Slot value, std::vector<Number>& named) {
  switch (type) {
    case BasicType::Boolean: return format("Z{}", value.as<int32_t>());
    case BasicType::Char: return format("C{}", value.as<int32_t>());
    case BasicType::Long: return format("J{}", value.as<int64_t>());
    case BasicType::Float: return format("F{}", value.as<float>());
    case BasicType::Double: return format("D{}", value.as<double>());
    case BasicType::Reference: return format("A{}", named.emplace_back(number_of(value.as<Object*>())));
    default: return format("I{}", value.as<int32_t>());
  }
}

std::string Objects::describe_at(BasicType type, Object* object, size_t offset, std::vector<Number>& named) {
  const Slot value =
      type == BasicType::Reference ? get_reference(object, offset) : load_primitive(&object->field<char>(offset), type);
  return describe(type, value, named);
}

void Objects::read_header(Entry& entry) {
  Object* object = entry.root->object;
  const Header header = load_header(object);
  const LockState lock = header.lock_state();
  entry.header =
      List::of(address_of(object), static_cast<int>(heap::space_of(object)),
               (header.status & Object::kAgeMask) >> Object::kAgeShift, lock != LockState::Biased ? header.hash : 0,
               static_cast<int>(lock), lock != LockState::Unlocked ? find_owner_(object) : 0);
}

void Objects::read_contents(Entry& entry) {
  Object* object = entry.root->object;
  Class* klass = object->klass();
  std::vector<Number> children;
  List values;
  std::string text;
  if (klass->is_array()) {
    const BasicType type = klass->shape == Shape::ReferenceArray ? BasicType::Reference : klass->element_type;
    for (size_t offset = Array::kDataOffset; offset < shown_bytes(object);
         offset += size_t{1} << klass->element_shift) {
      values.add(describe_at(type, object, offset, children));
    }
  } else if (klass == known(KnownClass::String)) {
    text = 'S' + text_in_string(object);
  } else if (is_string_builder(*klass)) {
    text = 'S' + text_in_builder(object);
  } else if (const BasicType boxed = boxed_type(object); boxed != BasicType::Reference) {
    text = describe(boxed, unbox(object), children);
  } else {
    Class* mirrored = klass->shape == Shape::Mirror ? class_of_mirror(object) : nullptr;
    if (extends(klass, KnownClass::Thread)) text = 'S' + text_in_string(get_reference(object, KnownField::Thread_name));
    if (mirrored != nullptr) text = format("I{}", static_cast<int>(load_relaxed(mirrored->state)));
    for (const Field* field : mirrored != nullptr ? area_.entry_of(mirrored).statics : area_.entry_of(klass).fields) {
      values.add(describe_at(field->type, object, field->offset, children));
    }
  }
  entry.contents = List::of(text, values);
  entry.children = std::move(children);
}

void Objects::refresh(Number number) {
  Entry& entry = entries_[number];
  Object* object = entry.root->object;
  const std::string_view bytes(reinterpret_cast<const char*>(object), shown_bytes(object));
  // A lock's owner and a class's state lie outside the object.
  const bool is_in_flux = object->lock_state() != LockState::Unlocked ||
                          (object->klass()->shape == Shape::Mirror && !class_of_mirror(object)->is_initialized());
  if (!std::exchange(entry.is_in_flux, is_in_flux) && !is_in_flux && bytes == entry.bytes) return;
  entry.bytes = bytes;
  read_header(entry);
  read_contents(entry);
  entry.hash = std::hash<std::string>()(List::of(number, entry.header, entry.contents).json());
}

uint64_t Objects::watch(const std::vector<Number>& first, const std::vector<Number>& rest) {
  ++watch_count_;
  watched_.clear();
  uint64_t hash = 0;
  size_t next = 0;
  for (const auto& [roots, most] : {std::pair(&first, kMostWatched * 2 / 3), {&rest, kMostWatched}}) {
    const auto reach = [&](Number number) {
      if (object_of(number) == nullptr || watched_.size() == most) return;
      if (std::exchange(entries_[number].last_watch, watch_count_) != watch_count_) watched_.push_back(number);
    };
    std::ranges::for_each(*roots, reach);
    for (; next < watched_.size(); ++next) {
      refresh(watched_[next]);
      hash += entries_[watched_[next]].hash;
      std::ranges::for_each(entries_[watched_[next]].children, reach);
    }
  }
  return hash;
}

void Objects::record(Number number) {
  Entry& entry = entries_[number];
  if (entry.header != entry.recorded_header) records_.add("header", number, entry.recorded_header = entry.header);
  if (entry.contents != entry.recorded_contents) {
    records_.add("contents", number, entry.recorded_contents = entry.contents);
  }
}

void Objects::record_changes() {
  List added;
  List removed;
  for (const Number number : recorded_as_watched_) {
    if (entries_[number].last_watch == watch_count_) continue;
    entries_[number].is_recorded_as_watched = false;
    removed.add(number);
  }
  for (const Number number : watched_) {
    record(number);
    if (!std::exchange(entries_[number].is_recorded_as_watched, true)) added.add(number);
  }
  recorded_as_watched_ = watched_;
  if (!added.is_empty() || !removed.is_empty()) records_.add("watch", added, removed);
}

List Objects::follow_collection() {
  List died;
  by_address_.clear();
  std::erase_if(living_, [&](Number number) {
    Entry& entry = entries_[number];
    entry.bytes.clear();  // The same bits may now mean other objects.
    if (entry.root->object != nullptr) {
      by_address_[entry.root->object] = number;
      read_header(entry);
      record(number);
      return false;
    }
    delete_global_root(entry.root, Strength::Weak);
    entry = {};
    died.add(number);
    return true;
  });
  return died;
}

void Objects::forget_all() {
  for (const Number number : std::exchange(living_, {})) delete_global_root(entries_[number].root, Strength::Weak);
  entries_.resize(1);
  by_address_.clear();
}

std::vector<Number> Objects::formerly_watched(size_t most) const {
  std::vector<Number> found;
  std::ranges::copy_if(living_, std::back_inserter(found), [&](Number number) {
    return entries_[number].last_watch != 0 && entries_[number].last_watch != watch_count_;
  });
  std::ranges::sort(found, std::greater(), [&](Number number) { return entries_[number].last_watch; });
  found.resize(std::min(found.size(), most));
  return found;
}

}  // namespace dewar::trace
