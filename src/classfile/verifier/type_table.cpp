// Numbers the class names of one class file, and decides assignability (JVMS 4.10.1.2).
#include "classfile/verifier/type_table.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/format.h"

namespace dewar {

using Type = VerificationType;

TypeTable::TypeTable(const ClassImage& image, bool is_hidden, Oracle oracle)
    : image_(image),
      oracle_(oracle),
      buckets_(std::bit_ceil(16U + (image.constant_count / 4U))),
      memos_(image.constant_count) {
  classes_.reserve(buckets_.size() / 2);
  slots_.reserve(buckets_.size());
  for (const std::string_view name : {"java/lang/Object", "java/lang/String", "java/lang/Throwable"}) named(name);
  if (is_hidden) {
    // Only `this_class` denotes a hidden class. The same name anywhere else is some other class.
    self_ = Type::of_class(classes_.size());
    classes_.push_back({image.name(), 0, {}});
  } else {
    self_ = named(image.name());
  }
  classes_[self_.class_number()].is_interface = (image.access & kInterface) != 0;
  memos_[image.this_class].type = self_;
  if (image.super_class != 0) super_ = of_constant(image.super_class);
}

Type TypeTable::named(std::string_view class_name) {
  const uint32_t hash = hash_member(class_name, {});
  const size_t mask = buckets_.size() - 1;
  size_t bucket = hash & mask;
  for (; buckets_[bucket] != 0; bucket = (bucket + 1) & mask) {
    const ClassEntry& entry = classes_[buckets_[bucket] - 1];
    if (entry.hash == hash && entry.name == class_name) return Type::of_class(buckets_[bucket] - 1);
  }
  if (is_full()) return kObject;
  classes_.push_back({class_name, hash, {}});
  buckets_[bucket] = classes_.size();
  if (2 * classes_.size() > buckets_.size()) grow_buckets();
  return Type::of_class(classes_.size() - 1);
}

void TypeTable::grow_buckets() {
  const std::vector<uint32_t> old = std::exchange(buckets_, std::vector<uint32_t>(2 * buckets_.size()));
  const size_t mask = buckets_.size() - 1;
  for (const uint32_t entry : old) {
    if (entry == 0) continue;
    size_t bucket = classes_[entry - 1].hash & mask;
    while (buckets_[bucket] != 0) bucket = (bucket + 1) & mask;
    buckets_[bucket] = entry;
  }
}

Type TypeTable::of_descriptor(std::string_view descriptor) {
  size_t dimensions = 0;
  while (descriptor[dimensions] == '[') ++dimensions;
  const Type element = descriptor[dimensions] == 'L' ? named(class_name_of(descriptor.substr(dimensions)))
                                                     : Type::of_primitive(basic_type_of(descriptor[dimensions]));
  return element.array(dimensions).promoted();
}

Type TypeTable::learn_constant(uint16_t index) {
  const bool is_class = image_.tag(index) == ConstantTag::Class;
  const std::string_view text = is_class ? image_.indirect_text(index) : image_.text(index);
  return memos_[index].type = is_class && !text.starts_with('[') ? named(text) : of_descriptor(text);
}

TypeTable::Signature TypeTable::signature(uint16_t descriptor_index) {
  Memo& memo = memos_[descriptor_index];
  if (memo.slots == 0) {
    const size_t start = slots_.size();
    std::string_view rest = image_.text(descriptor_index);
    for (const std::string_view parameter : Parameters(rest)) {
      const Type type = of_descriptor(parameter);
      slots_.push_back(type);
      if (type.is_wide()) slots_.push_back(type.half());
      rest.remove_prefix(parameter.size());
    }
    memo.type = of_descriptor(rest.substr(2));  // The two parentheses are still to be counted.
    memo.slots = start + 1;
    memo.slot_count = slots_.size() - start;
  }
  return {std::span(slots_).subspan(memo.slots - 1, memo.slot_count), memo.type};
}

bool TypeTable::is_reference_assignable(Type from, Type to) {
  if (!to.is_class_or_array()) return false;
  if (from == Type::Null) return true;
  const uint32_t shared = std::min(from.dimensions(), to.dimensions());
  from = from.component(shared);
  to = to.component(shared);
  if (!from.is_class_or_array() || !to.is_class_or_array() || to.is_array()) return false;
  if (to == kObject || (from == self_ && to == super_)) return true;
  if (from.is_array()) return to == named("java/lang/Cloneable") || to == named("java/io/Serializable");
  // Any class passes for an interface, and is then not loaded: invokeinterface checks it at run time.
  return is_interface(to) || is_subclass(from, to);
}

bool TypeTable::is_interface(Type type) {
  std::optional<bool>& known = classes_[type.class_number()].is_interface;
  if (!known) known = ask({Question::Kind::IsInterface, name_of(type)});
  return *known;
}

bool TypeTable::is_subclass(Type type, Type ancestor) {
  const auto [entry, is_new] = subclass_answers_.try_emplace((uint64_t{type.bits()} << 32) | ancestor.bits());
  if (is_new) entry->second = ask({Question::Kind::IsSubclass, name_of(type), name_of(ancestor)});
  return entry->second;
}

bool TypeTable::is_foreign_protected(uint16_t member_index) {
  std::optional<bool>& known = memos_[member_index].is_foreign_protected;
  if (known) return *known;
  const MemberConstant member = image_.member(member_index);
  const Type owner = of_constant(member.owner_index);
  const Question::Kind kind = image_.tag(member_index) == ConstantTag::Field ? Question::Kind::IsForeignProtectedField
                                                                             : Question::Kind::IsForeignProtectedMethod;
  // Most classes extend Object, which the image alone then shows to be their only superclass.
  const bool may_be_superclass = owner != self_ && !owner.is_array() && (super_ != kObject || owner == kObject);
  known = may_be_superclass && ask({kind, name_of(owner), {}, member.name, member.descriptor});
  return *known;
}

// An interface's code may not treat a plain Object as one of its own, or it could call clone() on anything.
bool TypeTable::is_own_kind(Type receiver) { return receiver != kObject && is_assignable(receiver, self_); }

bool TypeTable::ask(const Question& question) {
  if (is_unanswered_) return false;
  const Answer answer = oracle_(question);
  is_unanswered_ = answer == Answer::Unavailable;
  return answer == Answer::Yes;
}

Question::ClassName TypeTable::name_of(Type type) const {
  if (type == self_) return {};
  return classes_[type.class_number()].name;
}

std::string TypeTable::describe(Type type) const {
  static constexpr std::string_view kNames[] = {
      "top",        "integer",  "float",   "double", "long", "null", "uninitializedThis",
      "double_2nd", "long_2nd", "boolean", "byte",   "char", "short"};
  if (type.is_new()) return format("uninitialized {}", type.new_offset());
  if (!type.is_class_or_array()) return std::string(kNames[type.bits()]);
  const Type element = type.component(type.dimensions());
  const std::string brackets(type.dimensions(), '[');
  if (!element.is_class_or_array()) return format("'{}{}'", brackets, "-IFDJ----ZBCS"[element.bits()]);
  const std::string_view name = classes_[element.class_number()].name;
  return type.is_array() ? format("'{}L{};'", brackets, name) : format("'{}'", name);
}

}  // namespace dewar
