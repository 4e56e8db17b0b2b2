// The type rules of the instructions (JVMS 4.10.1.9), but for those that name a field or a method.
#include <algorithm>
#include <array>
#include <utility>

#include "classfile/grammar.h"
#include "classfile/verifier/method_verifier.h"

namespace dewar {
namespace {

using Type = VerificationType;
using enum Bytecode;

// An effect of bytecodes.def. Top stands for any reference among the popped, and for nothing as the pushed.
struct Effect {
  uint8_t pop_count = 0;
  Type::Simple popped[3] = {};  // Topmost first.
  Type::Simple pushed = Type::Top;
};

constexpr Type::Simple type_of_letter(char letter) {
  return static_cast<Type::Simple>(Type::of_primitive(basic_type_of(letter)).bits());
}

constexpr auto kEffects = [] {
  std::array<Effect, std::size(kBytecodes)> effects{};
  for (size_t code = 0; code < effects.size(); ++code) {
    const std::string_view text = kBytecodes[code].effect;
    if (text.empty()) continue;
    Effect& effect = effects[code];
    for (size_t letter = text.find('>'); letter-- > 0;)
      effect.popped[effect.pop_count++] = type_of_letter(text[letter]);
    if (text.back() != '>') effect.pushed = type_of_letter(text.back());
  }
  return effects;
}();

constexpr int distance(Bytecode first, Bytecode code) { return static_cast<int>(code) - static_cast<int>(first); }

// The order in which the families of loads, stores and returns list their types. Top stands for a reference.
constexpr Type kFamily[] = {Type::Int, Type::Long, Type::Float, Type::Double,
                            Type::Top, Type::Byte, Type::Char,  Type::Short};

constexpr std::string_view kBadLocal = "Bad local variable type";

}  // namespace

// The loop is here, and not beside its helpers, so that the rules are inlined into it.
bool MethodVerifier::check_instructions() {
  const Bytes bytecode = code_.bytecode;
  while (offset_ < bytecode.size()) {
    instruction_ = &bytecode[offset_];
    if (marks_[offset_] >= kFirstFrame) {
      const MapFrame& frame = frames_[marks_[offset_] - kFirstFrame];
      if (is_reachable_ && !matches(frame, operands()))
        return reject("Instruction type does not match stack map", mismatch_);
      adopt(frame);
    } else if (!is_reachable_) {
      return reject("Expecting a stack map frame", "Expected stackmap frame at this location.");
    }
    const auto code = static_cast<Bytecode>(*instruction_);
    // Handlers see the locals as they are before a store.
    const bool stores =
        (code >= Istore && code <= Astore3) || (code == Wide && instruction_[1] >= static_cast<int>(Istore));
    STEP(!stores || offset_ < handlers_hold_until_ || reach_handlers());
    STEP(execute(code));
    STEP(stores || offset_ < handlers_hold_until_ || reach_handlers());
    const uint32_t length = info_of(code).length;
    offset_ += length != 0 ? length : instruction_length(bytecode, offset_);
  }
  return !is_reachable_ ||
         reject("Control flow falls through code end", "The last instruction does not end the method.");
}

[[gnu::always_inline]] inline bool MethodVerifier::execute(Bytecode code) {
  switch (code) {
    case AconstNull: return push(Type::Null);
    case Ldc ... Ldc2W: return load_constant(code);
    case Iload ... Aload3:
    case Istore ... Astore3:
    case Iinc:
    case Ret:
    case Wide: return access_local();
    case Iaload ... Saload:
    case Iastore ... Sastore: return access_element(code);
    case Pop ... Swap: return shuffle(code);
    case Ifeq ... IfAcmpne:
    case Ifnull:
    case Ifnonnull: return apply_effect(code) && jump(branch_target(code_.bytecode, offset_));
    case Goto:
    case GotoW: is_reachable_ = false; return jump(branch_target(code_.bytecode, offset_));
    case Jsr:
    case JsrW: return reject(format("Bad instruction: {:x}", *instruction_), "A subroutine has no stack map frames.");
    case Tableswitch:
    case Lookupswitch: is_reachable_ = false; return switch_on_int();
    case Ireturn ... Return: is_reachable_ = false; return return_value(code);
    case Getstatic ... Putfield: return access_field(code);
    case Invokevirtual ... Invokedynamic: return invoke(code);
    case New ... Anewarray:
    case Multianewarray: return allocate(code);
    case Arraylength:
      STEP(pop_reference());
      STEP(top_->is_array() || *top_ == Type::Null ||
           reject_type("Bad type on operand stack in arraylength", *top_, "an array"));
      return push(Type::Int);
    case Athrow: is_reachable_ = false; return pop_slot(TypeTable::kThrowable);
    case Checkcast:
    case Instanceof:
      STEP(check_constant(operand(), ConstantTag::Class) && pop_slot(TypeTable::kObject));
      return push(code == Checkcast ? types_.of_constant(operand()) : Type::Int);
    default: return apply_effect(code);
  }
}

bool MethodVerifier::apply_effect(Bytecode code) {
  const Effect& effect = kEffects[static_cast<size_t>(code)];
  for (const Type popped : std::span(effect.popped, effect.pop_count)) {
    STEP(popped == Type::Top ? pop_reference() : pop(popped));
  }
  return effect.pushed == Type::Top || push(effect.pushed);
}

bool MethodVerifier::access_local() {
  const auto [code, slot] = local_operand(instruction_);
  if (code <= Aload) {
    const Type expected = kFamily[distance(Iload, code)];
    return load(slot, expected) && push(locals_[slot]);
  }
  if (code <= Astore) return store(slot, kFamily[distance(Istore, code)]);
  if (code == Iinc) return load(slot, Type::Int);
  return reject(static_cast<Bytecode>(*instruction_) == Wide ? "Bad wide instruction"
                                                             : format("Bad instruction: {:x}", *instruction_),
                "A subroutine has no stack map frames.");
}

// A long's or double's first half is never without its second: `store` and the stack map see to that.
bool MethodVerifier::load(uint32_t slot, Type expected) {
  if (expected.is_wide() ? slot + 1 >= local_count_ : slot >= code_.max_locals) {
    return reject(expected.is_wide() ? "get long/double overflows locals" : "Local variable table overflow",
                  format("Local index {} is invalid", slot));
  }
  const Type found = locals_[slot];
  if (expected == Type::Top) return found.is_reference() || reject_type(kBadLocal, found, "reference type");
  return found == expected || reject_type(kBadLocal, found, expected);
}

bool MethodVerifier::store(uint32_t slot, Type expected) {
  STEP(expected == Type::Top ? pop_reference() : pop(expected));
  const Type type = *top_;
  const uint32_t last = slot + (type.is_wide() ? 1 : 0);
  if (last >= code_.max_locals)
    return reject("Local variable table overflow", format("Local index {} is invalid", slot));
  if (locals_[slot] == type) return true;
  if (locals_[slot].is_half()) locals_[slot - 1] = Type::Top;
  if (locals_[last].is_wide()) locals_[last + 1] = Type::Top;
  locals_[slot] = type;
  if (type.is_wide()) locals_[last] = type.half();
  local_count_ = std::max(local_count_, last + 1);
  handlers_hold_until_ = 0;
  return true;
}

bool MethodVerifier::access_element(Bytecode code) {
  const bool stores = code >= Iastore;
  const Type element = kFamily[distance(stores ? Iastore : Iaload, code)];
  const bool holds_references = element == Type::Top;
  STEP(!stores || pop(holds_references ? TypeTable::kObject : element.promoted()));
  STEP(pop_slot(Type::Int) && pop_reference());
  const Type array = *top_;
  const bool fits = holds_references
                        ? array.is_array() && array.component().is_class_or_array()
                        : array == element.array() || (element == Type::Byte && array == Type(Type::Boolean).array());
  if (!fits && array != Type::Null) {
    return reject_type(format("{} in {}", kBadOperand, info_of(code).mnemonic), array,
                       (holds_references ? TypeTable::kObject : element).array());
  }
  if (stores) return true;
  if (!holds_references) return push(element.promoted());
  return push(array == Type::Null ? array : array.component());
}

bool MethodVerifier::shuffle(Bytecode code) {
  const auto [upper, lower] = shuffled_groups(code);
  Type* const end = top_;
  for (uint8_t left : {upper, lower}) {
    while (left > 0) {
      STEP(has_operands(1));
      const Type type = top_[-1];
      const uint8_t size = type.is_half() ? 2 : 1;
      if (type == Type::Top || size > left) return reject_type(kBadOperand, type, "category1 type");
      top_ -= size;
      left -= size;
    }
  }
  if (code <= Pop2) return true;
  Type* const start = std::exchange(top_, end);
  if (code == Swap) {
    std::swap(start[0], start[1]);
    return true;
  }
  STEP(has_room(upper));
  top_ += upper;
  for (Type* slot = top_; slot-- != start + upper;) *slot = slot[-upper];
  for (size_t slot = 0; slot < upper; ++slot) start[slot] = end[slot];
  return true;
}

bool MethodVerifier::load_constant(Bytecode code) {
  const uint16_t index = code == Ldc ? instruction_[1] : operand();
  Type type;
  switch (image_.tag(index)) {
    case ConstantTag::Integer: type = Type::Int; break;
    case ConstantTag::Float: type = Type::Float; break;
    case ConstantTag::Long: type = Type::Long; break;
    case ConstantTag::Double: type = Type::Double; break;
    case ConstantTag::String: type = TypeTable::kString; break;
    case ConstantTag::Class: type = types_.named("java/lang/Class"); break;
    case ConstantTag::MethodHandle: type = types_.named("java/lang/invoke/MethodHandle"); break;
    case ConstantTag::MethodType: type = types_.named("java/lang/invoke/MethodType"); break;
    case ConstantTag::Dynamic: type = types_.of_constant(descriptor_of_member(index)); break;
    default: return reject_constant(index);
  }
  return type.is_wide() == (code == Ldc2W) ? push(type) : reject_constant(index);
}

bool MethodVerifier::switch_on_int() {
  for (uint32_t padding = offset_ + 1; image_.major_version < 51 && padding % 4 != 0; ++padding) {
    if (code_.bytecode[padding] != 0) return reject("Nonzero padding byte in lookupswitch or tableswitch");
  }
  STEP(pop_slot(Type::Int));
  const SwitchTable table(code_.bytecode, offset_);
  for (uint32_t position = 1; position < table.size(); ++position) {
    if (table.key(position - 1) >= table.key(position))
      return reject("Bad lookupswitch instruction", "Its keys are not sorted.");
  }
  STEP(jump(table.default_target()));
  for (uint32_t position = 0; position < table.size(); ++position) STEP(jump(table.target(position)));
  return true;
}

bool MethodVerifier::return_value(Bytecode code) {
  if (code == Return) {
    if (result_ != Type::Top) return reject("Method expects a return value");
    return !this_is_uninitialized_ || image_.text(method_->name_index) != "<init>" ||
           reject("Constructor must call super() or this() before return");
  }
  STEP(apply_effect(code));
  if (result_ == Type::Top) return reject("Method does not expect a return value");
  return types_.is_assignable(*top_, result_) || reject_type("Bad return type", *top_, result_);
}

bool MethodVerifier::allocate(Bytecode code) {
  if (code == Newarray) {
    const auto element = static_cast<BasicType>(instruction_[1]);
    if (element < BasicType::Boolean || element > BasicType::Long)
      return reject("Illegal newarray instruction", "It names no primitive type.");
    return pop_slot(Type::Int) && push(Type::of_primitive(element).array());
  }
  STEP(check_constant(operand(), ConstantTag::Class));
  const Type type = types_.of_constant(operand());
  if (code == New) {
    if (type.is_array()) return reject("Illegal new instruction", "It names an array type.");
    const Type created = Type::uninitialized(offset_);
    // An earlier object from this instruction would count as initialised along with the new one.
    if (map_has_new_objects_) replace(created, Type::Top);
    return push(created);
  }
  if (code == Anewarray) {
    STEP(pop_slot(Type::Int));
    if (type.dimensions() < kMaxArrayDimensions) return push(type.array());
    return reject("Illegal anewarray instruction, array has more than 255 dimensions");
  }
  if (!type.is_array()) return reject("Illegal constant pool index in multianewarray instruction");
  const uint32_t dimensions = instruction_[3];
  if (dimensions == 0 || dimensions > type.dimensions()) {
    return reject(format("Illegal dimension in multianewarray instruction: {}", dimensions));
  }
  for (uint32_t left = dimensions; left > 0; --left) STEP(pop_slot(Type::Int));
  return push(type);
}

}  // namespace dewar
