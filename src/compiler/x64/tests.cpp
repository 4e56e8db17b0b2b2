// Comparisons and type tests, for branches, guards and values alike.
#include "compiler/x64/emitter.h"
#include "model/known.h"

namespace dewar::compiler {
namespace {

constexpr Flags kFlagsOfPredicate[] = {Flags::Equal,   Flags::NotEqual,     Flags::Less,  Flags::GreaterOrEqual,
                                       Flags::Greater, Flags::LessOrEqual,  Flags::Below, Flags::AboveOrEqual,
                                       Flags::Above,   Flags::BelowOrEqual, Flags::Equal, Flags::NotEqual};

}  // namespace

// May jump to either target; otherwise leaves the outcome in the flags, and returns those under which it holds.
Flags Emitter::emit_test(Target& holds, Target& fails) {
  const Predicate predicate = node().predicate;
  if (is_comparison(predicate)) return emit_comparison(predicate, holds, fails);
  Target& yes = is_negative(predicate) ? fails : holds;
  Target& no = is_negative(predicate) ? holds : fails;
  Flags flags = Flags::Equal;
  switch (positive(predicate)) {
    case Predicate::Storable: flags = emit_store_test(yes); break;
    case Predicate::Subtype:
      load_input(kR10, 0);
      load_input(kR11, 1);
      cmp(r10d, r11d);
      jump(yes, Flags::Equal);
      call_stub(Stub::IsSubtype);
      break;
    case Predicate::Usable:
      load_input(kR10, 1);
      cmp(byte[r10 + offsetof(Class, state)], static_cast<uint8_t>(ClassState::Initialized));
      jump(yes, Flags::Equal);
      mov(r10d, dword[r10 + offsetof(Class, initializing_thread)]);
      cmp(r10d, dword[r15 + offsetof(Thread, id)]);
      break;
    case Predicate::Calm:
      dec(dword[Xbyak::RegExp(kPlaceholder)]);
      relocate(Symbol(Symbol::Kind::StressCounter));
      flags = Flags::NoSign;
      break;
    default: flags = emit_type_test(yes, no);
  }
  return is_negative(predicate) ? !flags : flags;
}

void Emitter::compare_inputs(bool only_bits) {
  if (input(0)->is_floating()) {
    return with_operand(1, [&](const Operand& right) {
      input(0)->kind == Kind::Double ? ucomisd(in_float(0), right) : ucomiss(in_float(0), right);
    });
  }
  const std::optional<int32_t> number = immediate(1);
  if (!number)
    return with_operand(1, [&](const Operand& right) { only_bits ? test(right, in(0)) : cmp(in(0), right); });
  if (only_bits) return *number >= 0 && *number <= UINT8_MAX ? test(in(0).cvt8(), *number) : test(in(0), *number);
  *number == 0 ? test(in(0), in(0)) : cmp(in(0), *number);
}

Flags Emitter::emit_comparison(Predicate predicate, Target& holds, Target& fails) {
  compare_inputs(positive(predicate) == Predicate::NoBits);
  if (input(0)->is_floating() && positive(predicate) == Predicate::Equal) {
    jump(predicate == Predicate::Equal ? fails : holds, Flags::Parity);
  }
  return kFlagsOfPredicate[static_cast<size_t>(predicate)];
}

Flags Emitter::emit_type_test(Target& holds, Target& fails) {
  const Node& current = node();
  const Class* klass = input(1)->klass;
  if (current.has(kFaultsOnNull)) note_possible_fault();
  if (!current.has(kNeverNull)) {
    test(in(0), in(0));
    jump(positive(current.predicate) == Predicate::Castable ? holds : fails, Flags::Equal);
  }
  if (current.has(kExactClass)) {
    load_class_id(r10, in64(0));
    cmp(r10d, kPlaceholder);
    relocate({Symbol::Kind::ClassId, klass});
    return Flags::Equal;
  }
  load_class(r10, in64(0));
  if (klass->depth < Class::kDisplaySize) {
    cmp(dword[r10 + offsetof(Class, display) + size_t{4} * klass->depth], kPlaceholder);
    relocate({Symbol::Kind::Record, klass});
  } else {
    emit_secondary_test();
  }
  return Flags::Equal;
}

// As Stub::IsSecondarySubtype, of the class in r10. A hot test makes the first probe itself.
void Emitter::emit_secondary_test() {
  load_input(kR11, 1);
  if (!is_hot()) return call_stub(Stub::IsSecondarySubtype);
  auto* decided = make<Target>();
  start_probe(r10, r11);
  and_(r11d, dword[r10 + offsetof(AnswerCache, mask)]);
  // One load, as another thread may be filling the entry.
  mov(r10, qword[r10 + r11 * 8 + sizeof(AnswerCache)]);
  cmp(r10d, kPlaceholder);
  relocate({Symbol::Kind::Record, input(1)->klass});
  jump(defer([this, decided] {
         load_class(r10, in64(0));
         load_input(kR11, 1);
         call_stub(Stub::IsSecondarySubtype);
         jump(*decided);
       }),
       Flags::NotEqual);
  shr(r10, 32);
  cmp(r10d, AnswerCache::kYes);
  bind(*decided);
}

Flags Emitter::emit_store_test(Target& holds) {
  if (!node().has(kNeverNull)) {
    test(in(0), in(0));
    jump(holds, Flags::Equal);
  }
  if (placed_->operands[1] == kHome) load_input(kR11, 1);
  load_class(r11, placed_->operands[1] == kHome ? r11 : in64(1));
  mov(r11d, dword[r11 + offsetof(Class, component)]);
  cmp(r11d, kPlaceholder);
  relocate({Symbol::Kind::Record, known(KnownClass::Object)});
  jump(holds, Flags::Equal);
  load_class(r10, in64(0));
  cmp(r10d, r11d);
  jump(holds, Flags::Equal);
  call_stub(Stub::IsSubtype);
  return Flags::Equal;
}

void Emitter::emit_guard() {
  if (node().has(kFaultsOnNull) && is_comparison(node().predicate)) {
    note_possible_fault();
    return test(dword[in64(0)], eax);
  }
  Target passes{true};
  Target& exit = deoptimization();
  jump(exit, !emit_test(passes, exit));
  bind(passes);
}

void Emitter::emit_boolean() {
  Target holds{true};
  Target fails{true};
  Target done{true};
  const Xbyak::Reg32 result = out64().cvt32();
  set_if(emit_test(holds, fails), result);
  for (Target* early : {&holds, &fails}) {
    if (early->last_reference == 0) continue;
    jump(done);
    bind(*early);
    mov(result, early == &holds ? 1 : 0);
  }
  bind(done);
}

void Emitter::emit_select() {
  compare_inputs(positive(node().predicate) == Predicate::NoBits);
  const Flags holds = kFlagsOfPredicate[static_cast<size_t>(node().predicate)];
  if (placed_->operands[2] == placed_->result) return move_if(!holds, out(), in(3));
  load_input(placed_->result, 3);
  move_if(holds, out(), in(2));
}

}  // namespace dewar::compiler
