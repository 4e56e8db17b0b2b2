// The type rules of the instructions that name a field or a method (JVMS 4.10.1.8, 4.10.1.9).
#include <algorithm>

#include "classfile/verifier/method_verifier.h"

namespace dewar {

using enum Bytecode;

bool MethodVerifier::access_field(Bytecode code) {
  const uint16_t index = operand();
  STEP(check_constant(index, ConstantTag::Field));
  const Type type = types_.of_constant(descriptor_of_member(index));
  if (code == Getstatic) return push(type);
  if (code == Putstatic) return pop(type);
  const Type owner = types_.of_constant(read_u16(image_.constant(index)));
  if (owner.is_array()) {
    return reject(
        format("Expecting reference to class in class {} at constant pool index {}", dotted(image_.name()), index));
  }
  if (code == Getfield) {
    STEP(pop_slot(owner));
  } else {
    STEP(pop(type) && pop_slot(Type::Top));
    // A constructor may set its class's own fields before it calls super().
    if (*top_ == Type::UninitializedThis && owner == types_.self() && declares_field(image_.member(index))) return true;
    STEP(types_.is_assignable(*top_, owner) || reject_type("Bad type on operand stack in putfield", *top_, owner));
  }
  if (!types_.passes_protected_check(index, *top_)) {
    return reject_type(format("Bad access to protected data in {}", info_of(code).mnemonic), *top_, types_.self());
  }
  return code == Putfield || push(type);
}

bool MethodVerifier::declares_field(const MemberConstant& member) const {
  return std::ranges::any_of(image_.fields(), [&](const FieldImage& field) {
    return image_.text(field.name_index) == member.name && image_.text(field.descriptor_index) == member.descriptor;
  });
}

bool MethodVerifier::invoke(Bytecode code) {
  const uint16_t index = operand();
  if (code == Invokedynamic || code == Invokeinterface) {
    STEP(check_constant(index, code == Invokedynamic ? ConstantTag::InvokeDynamic : ConstantTag::InterfaceMethod));
  } else if (code == Invokevirtual || image_.major_version < 52) {
    STEP(check_constant(index, ConstantTag::Method));
  } else {
    STEP(check_constant(index, ConstantTag::Method, ConstantTag::InterfaceMethod));
  }
  const MemberConstant member = image_.member(index);
  const bool has_receiver = code != Invokestatic && code != Invokedynamic;
  const Type owner = has_receiver ? types_.of_constant(member.owner_index) : Type::Top;
  const TypeTable::Signature signature = types_.signature(descriptor_of_member(index));
  STEP(check_call_operands(code, signature.slots.size()));

  const bool is_internal = member.name.starts_with('<');
  if (is_internal && (code != Invokespecial || member.name != "<init>"))
    return reject("Illegal call to internal method");
  STEP(is_internal || code != Invokespecial || check_special_owner(index, owner));
  for (size_t slot = signature.slots.size(); slot-- > 0;) STEP(pop_slot(signature.slots[slot]));
  STEP(!has_receiver || (is_internal ? construct(index, owner) : pop_receiver(code, index, owner)));
  if (signature.result == Type::Top) return true;
  return is_internal ? reject("Return type must be void in <init> method") : push(signature.result);
}

bool MethodVerifier::check_call_operands(Bytecode code, size_t argument_slots) {
  if (code == Invokeinterface) {
    if (instruction_[3] != argument_slots + 1) return reject("Inconsistent args count operand in invokeinterface");
    if (instruction_[4] != 0) return reject("Fourth operand byte of invokeinterface must be zero");
  }
  return code != Invokedynamic || read_u16(instruction_ + 3) == 0 ||
         reject("Third and fourth operand bytes of invokedynamic must be zero");
}

// JVMS 4.9.2: this class, a superclass or a direct superinterface.
bool MethodVerifier::check_special_owner(uint16_t index, Type owner) {
  if (owner == types_.self() || owner == types_.super()) return true;
  for (size_t position = 0; position < image_.interface_count; ++position) {
    if (owner == types_.of_constant(image_.interface_index(position))) return true;
  }
  if (!types_.is_assignable(types_.self(), owner)) {
    return reject_type("Bad invokespecial instruction: current class isn't assignable to reference class.",
                       types_.self(), owner);
  }
  return image_.tag(index) != ConstantTag::InterfaceMethod ||
         reject("Bad invokespecial instruction: interface method reference is in an indirect superinterface.");
}

bool MethodVerifier::pop_receiver(Bytecode code, uint16_t index, Type owner) {
  STEP(pop_slot(code == Invokespecial ? types_.self() : owner));
  if (code != Invokevirtual) return true;
  const Type receiver = *top_;
  // An array's clone() is public.
  if (receiver.is_array() && owner == TypeTable::kObject && image_.member(index).name == "clone") return true;
  return types_.passes_protected_check(index, receiver) ||
         reject_type("Bad access to protected data in invokevirtual", receiver, types_.self());
}

bool MethodVerifier::construct(uint16_t index, Type owner) {
  STEP(pop_reference());
  const Type receiver = *top_;
  const bool is_this = receiver == Type::UninitializedThis;
  if (is_this) {
    STEP(owner == types_.self() || owner == types_.super() ||
         reject_type("Bad <init> method call", types_.self(), owner));
  } else if (receiver.is_new()) {
    // A stack map may name a `new` that has not been checked yet.
    const uint16_t class_index = read_u16(&code_.bytecode[receiver.new_offset() + 1]);
    STEP(check_constant(class_index, ConstantTag::Class));
    const Type created = types_.of_constant(class_index);
    STEP(created == owner || reject_type("Call to wrong <init> method", owner, created));
    STEP(types_.passes_protected_check(index, created) ||
         reject_type("Bad access to protected <init> method", created, types_.self()));
  } else {
    return reject_type("Bad operand type when invoking <init>", receiver, "an uninitialized object");
  }
  // A constructor may throw before or after it has had its effect, so a handler must accept both states. It must also
  // never see `this` as initialised.
  STEP(offset_ < handlers_hold_until_ || reach_handlers());
  replace(receiver, is_this ? types_.self() : owner);
  if (!is_this) return true;
  STEP(reach_handlers());
  this_is_uninitialized_ = false;
  return true;
}

}  // namespace dewar
