// Such a translation is never stored, so it may use what it can see of other classes to leave probes out.
#include "interpreter/translator/probes.h"

#include <algorithm>
#include <utility>

#include "base/options.h"
#include "interpreter/translator/operations.h"
#include "runtime/classes/records.h"
#include "runtime/classes/versions.h"
#include "runtime/probes/steps.h"
#include "runtime/races/contexts.h"
#include "runtime/races/probing.h"

namespace dewar {
namespace {

using enum Bytecode;
using enum ProbeRole;

constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";

// Opaque accesses count as ordered: they are what a program pairs with fences.
ProbeEffect effect_of_unsafe(const MemberConstant& member) {
  const std::string_view name = member.name;
  if (!member.descriptor.starts_with("(Ljava/lang/Object;J")) return ProbeEffect::None;
  if (name.contains("And")) return ProbeEffect::Update;
  if (name.ends_with("Volatile") || name.ends_with("Acquire") || name.ends_with("Release") ||
      name.ends_with("Opaque")) {
    return name.starts_with("get") ? ProbeEffect::Acquire : ProbeEffect::Release;
  }
  return ProbeEffect::None;
}

}  // namespace

Probes::Probes(Method& method, CodeBuffer& code, OperandStack& stack, Register context)
    : method_(method),
      code_(code),
      stack_(stack),
      context_(context),
      is_own_(is_programs_own(*method.holder)),
      trait_(is_own_ ? SyncTrait::Plain : sync_trait_of(*method.holder)),
      // A step reads every operand, which it cannot do where the paths disagree on their kinds.
      is_stepped_(load_relaxed(trace::is_recording) && trace::is_stepped(method) &&
                  stack.numbering() == Numbering::ByValue) {}

Probe Probes::probe(ProbeEffect effect, ProbeRole role) const {
  return {.method = &method_,
          .bytecode_index = static_cast<uint16_t>(bytecode_index_),
          .effect = effect,
          .role = role,
          .is_own = is_own_};
}

void Probes::emit(Op op, Probe probe, Registers operands) {
  if (peek_effect(probe) == ProbeEffect::None) return;
  code_.emit(op, {context_});
  for (const Register operand : operands) code_.append(operand);
  code_.append_word(add_probe(probe));
}

// The trace hears of an action once its edges are known.
void Probes::emit_noted(Op op, const Probe& probe, Registers operands) {
  emit(op, probe, operands);
  if (!is_stepped_ || !is_own_) return;
  Probe note = probe;
  note.is_note = true;
  if (note.effect != ProbeEffect::Unresolved) note.effect = ProbeEffect::Note;
  emit(op, note, operands);
}

// Of the instruction's inputs, `count` from the `first` on are still to be had afterwards. They wait beneath the
// inputs, where they are roots for no longer than they must be.
void Probes::keeping(size_t inputs, size_t first, size_t count, FunctionRef<void()> translate,
                     FunctionRef<void(Register, Register)> afterwards) {
  for (size_t index = first; index < first + count; ++index) stack_.in_register(inputs - 1 - index);
  const std::vector<StackValue> values(stack_.values().end() - static_cast<ptrdiff_t>(inputs), stack_.values().end());
  stack_.drop(inputs);
  for (const StackValue& value : std::span(values).subspan(first, count)) stack_.push(value);
  const size_t height = stack_.size();
  for (const StackValue& value : values) stack_.push(value);
  translate();
  afterwards(values[first].place, values[first + count - 1].place);
  const std::optional<StackValue> result = stack_.size() > height ? std::optional(stack_.pop()) : std::nullopt;
  stack_.drop(count);
  if (result) stack_.push(*result);
}

void Probes::enter() {
  code_.emit(Op::EnterContext, {context_});
  // A method reference of the program's counts as its code.
  const bool is_heard = is_own_ || (method_.holder->is_hidden && !method_.holder->loader->is_privileged());
  code_.append_word(is_heard ? 0 : trait_ == SyncTrait::Muted ? races::kMuted : races::kInheritsMuting);
  if (!is_own_) return emit(Op::ProbeStatic, probe(effect_of_entering(method_)), {});
  if (!method_.is(kStatic) && method_.name() != "<init>") return;
  Probe use = probe(ProbeEffect::UseClass);
  use.klass = original_of(method_.holder);
  emit(Op::ProbeStatic, use, {});
}

void Probes::step(uint32_t bytecode_index) {
  bytecode_index_ = bytecode_index;
  if (!is_stepped_) return;
  stack_.settle();
  Probe step = probe(ProbeEffect::None);
  step.operand_kinds = method_.holder->owner->arena.make_span<char>(stack_.size());
  std::ranges::transform(stack_.values(), step.operand_kinds.begin(),
                         [](const StackValue& value) { return static_cast<char>(value.kind); });
  const ProbeNumber number = add_probe(step);
  if (number == kIdleProbe) return;
  code_.emit(Op::Step);
  code_.append_word(number);
  // The step reads the whole stack, so even a reference that is only going to be popped must be a root until then.
  for (const StackValue& value : stack_.values()) {
    if (value.kind == Kind::Reference) code_.emit(Op::MoveReference, {value.place, value.place});
  }
}

void Probes::note_call(ProbeEffect effect) {
  if (effect != ProbeEffect::Mute) emit(Op::ProbeStatic, probe(std::exchange(effect, ProbeEffect::None)), {});
  code_.emit(Op::NoteCall, {context_});
  code_.append_word(add_probe(probe(effect)));
}

void Probes::after_lock(Register object) {
  if (trait_ != SyncTrait::MutedMonitors) emit_noted(Op::ProbeMonitor, probe(ProbeEffect::Lock, AfterLock), {object});
}

void Probes::before_unlock(Register object) {
  if (trait_ == SyncTrait::MutedMonitors) return;
  emit_noted(Op::ProbeMonitor, probe(ProbeEffect::Unlock, BeforeUnlock), {object});
}

void Probes::surround(const uint8_t* instruction, FunctionRef<void()> translate) {
  const auto code = static_cast<Bytecode>(*instruction);
  if (is_between(code, Getstatic, Putfield)) return access_field(code, read_u16(instruction + 1), translate);
  if (is_between(code, Invokevirtual, Invokedynamic)) return call(code, read_u16(instruction + 1), translate);
  if (is_between(code, Iaload, Saload) || is_between(code, Iastore, Sastore)) return access_element(code, translate);
  if (code == Monitorenter) return keeping(1, 0, 1, translate, [&](Register object, Register) { after_lock(object); });
  if (code == Monitorexit) before_unlock(stack_.in_register(0));
  translate();
}

void Probes::access_field(Bytecode code, uint16_t index, FunctionRef<void()> translate) {
  const auto at = [&](ProbeRole role) {
    Probe made = probe(ProbeEffect::Unresolved, role);
    made.field_index = index;
    return made;
  };
  const bool writes = code == Putstatic || code == Putfield;
  const bool is_static = code == Getstatic || code == Putstatic;
  if (writes && is_static) emit(Op::ProbeStatic, at(BeforeWrite), {});
  if (writes && !is_static) emit(Op::ProbeObject, at(BeforeWrite), {stack_.in_register(1)});
  if (writes && !is_own_) return translate();
  Probe after = at(writes ? AfterWrite : AfterRead);
  if (is_static) {
    translate();
    if (is_own_ || stack_.peek().kind == Kind::Reference) emit(Op::ProbeStatic, at(AfterStaticUse), {});
    return emit_noted(Op::ProbeStatic, after, {});
  }
  if (!is_stepped_ && peek_effect(after) == ProbeEffect::None) return translate();
  keeping(writes ? 2 : 1, 0, 1, translate,
          [&](Register object, Register) { emit_noted(Op::ProbeObject, after, {object}); });
}

void Probes::access_element(Bytecode code, FunctionRef<void()> translate) {
  const bool writes = code >= Iastore;
  const bool orders = trait_ == SyncTrait::OrdersReferences && (code == Aaload || code == Aastore);
  if (!is_own_ && !orders) return translate();
  constexpr uint8_t kShifts[] = {2, 3, 2, 3, 2, 0, 1, 1};
  Probe access = probe(ProbeEffect::None, writes ? AfterWrite : AfterRead);
  access.element_shift = kShifts[code - (writes ? Iastore : Iaload)];
  if (orders) access.effect = writes ? ProbeEffect::Release : ProbeEffect::Acquire;
  if (is_own_ && options.DetectRaces) access.effect = writes ? ProbeEffect::Write : ProbeEffect::Read;
  if (orders && writes) {
    // The release marks the element before the store, so a load checks first that there is one.
    for (int input = 0; input < 2; ++input) stack_.push(StackValue(stack_.peek(2)));
    stack_.emit(Op::LoadReference, 2);
    stack_.drop(1);
    emit(Op::ProbeElement, access, {stack_.in_register(2), stack_.in_register(1)});
    return translate();
  }
  keeping(writes ? 3 : 2, 0, 2, translate,
          [&](Register array, Register index) { emit_noted(Op::ProbeElement, access, {array, index}); });
}

void Probes::call(Bytecode code, uint16_t index, FunctionRef<void()> translate) {
  const ClassImage& image = *method_.holder->image;
  const MemberConstant member = image.member(index);
  const std::string_view owner = code != Invokedynamic ? image.indirect_text(member.owner_index) : "";
  // Unsafe's methods call each other, but only the first call counts.
  if (owner == kUnsafe && method_.holder->name() != kUnsafe && effect_of_unsafe(member) != ProbeEffect::None) {
    return call_unsafe(member, translate);
  }
  // Object's constructor is not called, unless a trace is to show its constant being resolved.
  const bool is_base = is_object_constructor(owner, member);
  if (is_base && !is_stepped_) return translate();
  note_call(effect_before_call(method_, member.name));
  if (is_base) return stack_.emit_call(Op::InvokeSpecial, code_.add_site(index), 1, BasicType::Void);
  translate();
  const ProbeEffect effect = effect_of_calling(owner, member.name);
  if (effect != ProbeEffect::None) emit(Op::ProbeObject, probe(effect), {stack_.in_register(0)});
}

// The arguments are the Unsafe, a base, an offset, and then any values.
void Probes::call_unsafe(const MemberConstant& member, FunctionRef<void()> translate) {
  const size_t count = 1 + Parameters(member.descriptor).size();
  const ProbeEffect effect = effect_of_unsafe(member);
  if (effect != ProbeEffect::Acquire) {
    emit(Op::ProbeAddress, probe(effect), {stack_.in_register(count - 2), stack_.in_register(count - 3)});
  }
  if (effect == ProbeEffect::Release) return translate();
  keeping(count, 1, 2, translate,
          [&](Register base, Register offset) { emit(Op::ProbeAddress, probe(ProbeEffect::Acquire), {base, offset}); });
}

}  // namespace dewar
