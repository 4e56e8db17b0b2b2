// The types that one class file mentions, and the relations between them.
#pragma once

#include <unordered_map>
#include <vector>

#include "classfile/verifier/type.h"
#include "classfile/verifier/verifier.h"

namespace dewar {

class TypeTable {
 public:
  using Type = VerificationType;
  static constexpr Type kObject = Type::of_class(0);
  static constexpr Type kString = Type::of_class(1);
  static constexpr Type kThrowable = Type::of_class(2);

  // Valid until the next call of `signature`.
  struct Signature {
    std::span<const Type> slots;  // Of the parameters.
    Type result;                  // Top for void.
  };

  TypeTable(const ClassImage& image, bool is_hidden, Oracle oracle);

  [[nodiscard]] Type self() const { return self_; }
  [[nodiscard]] Type super() const { return super_; }
  Type named(std::string_view class_name);
  // Of a Class constant, or of the Utf8 constant of a field descriptor.
  Type of_constant(uint16_t index) {
    return memos_[index].type != Type::Top ? memos_[index].type : learn_constant(index);
  }
  Signature signature(uint16_t descriptor_index);

  bool is_assignable(Type from, Type to) { return from == to || to == Type::Top || is_reference_assignable(from, to); }
  // Whether the member that a constant names may be reached through a receiver of this type (JVMS 4.10.1.8).
  bool passes_protected_check(uint16_t member_index, Type receiver) {
    return receiver == self_ || !is_foreign_protected(member_index) || is_own_kind(receiver);
  }

  // After this, every result is meaningless and nothing more is asked.
  [[nodiscard]] bool is_unanswered() const { return is_unanswered_; }
  [[nodiscard]] bool is_full() const { return classes_.size() == Type::kMaxClassCount; }
  [[nodiscard]] std::string describe(Type type) const;

 private:
  struct ClassEntry {
    std::string_view name;
    uint32_t hash;
    std::optional<bool> is_interface;
  };
  struct Memo {
    Type type;           // Of a Class or a field descriptor; or a method descriptor's result.
    uint32_t slots = 0;  // Of a method descriptor: 1 + the position of its parameters in `slots_`.
    uint32_t slot_count = 0;
    std::optional<bool> is_foreign_protected;  // Of a member.
  };

  Type learn_constant(uint16_t index);
  Type of_descriptor(std::string_view descriptor);
  void grow_buckets();
  bool is_reference_assignable(Type from, Type to);
  bool is_interface(Type type);
  bool is_subclass(Type type, Type ancestor);
  bool is_foreign_protected(uint16_t member_index);
  bool is_own_kind(Type receiver);
  bool ask(const Question& question);
  [[nodiscard]] Question::ClassName name_of(Type type) const;

  const ClassImage& image_;
  Oracle oracle_;
  std::vector<ClassEntry> classes_;
  std::vector<uint32_t> buckets_;  // Open addressing: 1 + a position in `classes_`, or 0.
  std::vector<Memo> memos_;        // One for each constant.
  std::vector<Type> slots_;
  std::unordered_map<uint64_t, bool> subclass_answers_;
  Type self_, super_;
  bool is_unanswered_ = false;
};

}  // namespace dewar
