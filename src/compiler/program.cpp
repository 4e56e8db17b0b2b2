// Answers about the running program.
#include "compiler/program.h"

#include <algorithm>
#include <bit>

#include "base/options.h"
#include "compiler/backend/machine.h"
#include "compiler/history.h"
#include "compiler/stored/journal.h"
#include "compiler/stored/secrets.h"
#include "compiler/stored/stored_profile.h"
#include "gc/access.h"
#include "runtime/classes/constants.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/resolution.h"

namespace dewar::compiler {
namespace {

// A method that has been recompiled this often stops folding the targets of call sites that can change.
constexpr uint32_t kMostCallSiteRecompilations = 12;

// The library promises not to change the final fields of these.
bool has_trusted_finals(const Class& klass) {
  if (klass.loader != bootstrap_loader()) return false;
  for (auto id = KnownClass::Boolean; id <= KnownClass::Long; id = KnownClass(std::to_underlying(id) + 1)) {
    if (&klass == known(id)) return true;
  }
  const std::string_view name = klass.name();
  return &klass == known(KnownClass::String) || name.starts_with("java/lang/invoke/") ||
         name.starts_with("sun/invoke/") ||
         (name.starts_with("java/util/concurrent/atomic/") && name.contains("FieldUpdater$"));
}

// JLS 17.5.4: these are final, and System.setOut changes them.
bool is_write_protected(const Field& field) {
  return field.holder == known(KnownClass::System) &&
         (field.offset == offset_of(KnownField::System_in) || field.offset == offset_of(KnownField::System_out) ||
          field.offset == offset_of(KnownField::System_err));
}

bool is_default(const KnownValue& value) { return value.bits == 0 && value.object == nullptr; }

}  // namespace

Program::Program(Thread& thread, Method& method, Journal* journal)
    : thread_(thread), method_(method), journal_(journal), outer_roots_(thread.rooted) {
  keep(&method);
}

Program::~Program() { thread_.rooted = outer_roots_; }

Class* Program::keep(Class* klass) {
  if (klass != nullptr && !klass->owner->is_permanent &&
      std::ranges::none_of(mortal_classes_, [&](const Class* kept) { return kept->owner == klass->owner; })) {
    mortal_classes_.push_back(klass);
  }
  return klass;
}

Method* Program::keep(Method* method) {
  if (method != nullptr) keep(method->holder);
  return method;
}

void Program::hold(Class* klass) {
  if (!klass->owner->is_permanent) thread_.rooted = make<RootLink>(mirror_of(keep(klass)), thread_.rooted);
}

Class* Program::if_timely(Class* guess) {
  return guess == nullptr || (journal_ != nullptr && !journal_->has_class(*guess)) ? nullptr : keep(guess);
}

void Program::note(const Fact& fact) {
  if (journal_ != nullptr) journal_->note(fact);
}

Method* Program::note_method(Fact fact, Method* answer) {
  if (answer == nullptr) return nullptr;
  fact.result = answer->holder.get();
  fact.detail = answer->index();
  note(fact);
  return keep(answer);
}

void Program::assume(const Assumption& assumption) {
  if (std::ranges::find(assumptions_, assumption) != assumptions_.end()) return;
  assumptions_.push_back(assumption);
  // Asking for a call site's target makes that assumption anew.
  if (assumption.kind == Assumption::Kind::CallSiteTarget) return;
  const uint32_t operand =
      assumption.method != nullptr ? assumption.method->index() + 1 : std::to_underlying(assumption.feature);
  note({Query::Assumption, std::to_underlying(assumption.kind), assumption.klass, nullptr, operand});
}

bool Program::may_enter(const Method& method) const { return journal_ == nullptr || !has_private_literals(method); }

void Program::enter(Method& method) {
  add_trait(method, kIsInCode);
  if (journal_ != nullptr) journal_->note_method(method);
}

SiteFacts Program::site(Method& method, const Instruction& instruction) {
  const Site& live = method.sites.get()[instruction.site()];
  const Site linked = load_acquire(live.link) != 0 ? live : peek_site(method, instruction.pc());
  const Op op = instruction.op();
  if (journal_ != nullptr) {
    if (linked.link != 0 ? !journal_->admit_site(method, op, linked) : !has_never_run(method, instruction)) {
      if (method.holder->image->tag(live.constant_index) != ConstantTag::String) {
        note({.query = Query::Sites, .subject = method.holder.get(), .operand = method.index()});
      }
      return {.is_late = true};
    }
    if (linked.link != 0) note_linked_objects(method, instruction, linked);
  }
  if (linked.link == 0) return {};
  SiteFacts facts{.record = linked.as<void>(), .is_virtual_call = op == Op::InvokeVirtual};
  if (op >= Op::GetInt && op <= Op::PutShort) keep(linked.as<Field>()->holder);
  if (op >= Op::GetStaticInt && op <= Op::InstanceOf) keep(linked.as<Class>());
  if (op >= Op::InvokeStatic && op <= Op::InvokeInterface) keep(linked.as<Method>());
  if (op >= Op::GetStaticInt && op <= Op::PutStaticShort) {
    facts.record = peek_field(method.holder, live.constant_index);
  }
  if ((op == Op::InvokeInterface || op == Op::InvokeSpecial) && linked.link != Site::kLinked) {
    facts.named_interface = keep(pointer_to<Class>(linked.link));
  }
  if (notes_receivers(op)) find_receivers(method, instruction, facts);
  return facts;
}

void Program::note_linked_objects(Method& method, const Instruction& instruction, const Site& linked) {
  Class* from = method.holder;
  const uint16_t index = linked.constant_index;
  if (instruction.op() == Op::LoadConstant && from->image->tag(index) == ConstantTag::Class) {
    mirror(peek_class(from, index));
  } else if (instruction.op() == Op::LoadConstant) {
    note({Query::ObjectConstant, 0, from, nullptr, index, rooted_object(linked.as<Root>(), from)});
  } else if (instruction.op() == Op::InvokeLinked) {
    const auto place =
        std::bit_cast<uint32_t>(from->image->tag(index) == ConstantTag::InvokeDynamic
                                    ? SitePlace{static_cast<uint16_t>(method.index()), instruction.site()}
                                    : SitePlace{kByConstant, index});
    const DynamicCall call = dynamic_call(method, {.record = linked.as<void>()});
    note_method({.query = Query::Adapter, .subject = from, .operand = place}, call.adapter);
    note({Query::Appendix, 0, from, nullptr, place, call.appendix, call.has_appendix});
  }
}

void Program::find_receivers(Method& method, const Instruction& instruction, SiteFacts& facts) {
  const Site& live = method.sites.get()[instruction.site()];
  size_t count = 0;
  for (const ClassId id : {load_relaxed(live.cache), load_relaxed(live.second_class)}) {
    if (id != 0) facts.seen[count++] = class_table()[id];
  }
  facts.has_seen_more = load_relaxed(live.has_third_class);
  recall_receivers(method, instruction.site(), facts);
  if (std::ranges::any_of(facts.seen, [&](Class* seen) { return if_timely(seen) != seen; })) {
    std::ranges::fill(facts.seen, nullptr);
    facts.has_seen_more = true;
  }
}

bool Program::is_profiled(const Method& method) {
  return options.UseInterpreter && (load_relaxed(method.has_run) || has_stored_profile(method));
}

bool Program::has_never_run(Method& method, const Instruction& instruction) {
  return load_relaxed(method.sites.get()[instruction.site()].record) == 0 &&
         !has_run_before(method, instruction.site());
}

// Code that is hot enough to be refined is worth finding out for itself which guesses fail.
bool Program::has_trapped(const Method& method, uint32_t pc, Trap trap) const {
  const bool is_refined = journal_ == nullptr && count_of(method_, Count::Refinements) != 0;
  return is_refined ? has_trapped_within(method_, method, pc, trap) : compiler::has_trapped(method, pc, trap);
}

DynamicCall Program::dynamic_call(Method& caller, const SiteFacts& site) {
  const auto& call = *static_cast<const LinkedCall*>(site.record);
  const bool has_appendix = call.appendix != nullptr;
  return {keep(call.adapter), call.has_receiver, has_appendix,
          has_appendix ? rooted_object(call.appendix, caller.holder) : nullptr};
}

Type Program::declared_type(Class* from, std::string_view descriptor) {
  if (basic_type_of(descriptor[0]) != BasicType::Reference || descriptor == "Ljava/lang/Object;") return {};
  Class* klass = find_loaded_class(from->loader, class_name_of(descriptor));
  // The verifier lets any object pass for an interface.
  if (klass == nullptr || element_class_of(klass)->is(kInterface)) return {};
  if (journal_ != nullptr && !journal_->admit_declared_class(*from, descriptor, *klass)) return {};
  return Type::of(keep(klass));
}

Class* Program::catch_class(Class* from, uint16_t index) {
  return journal_ == nullptr || journal_->admit_class_constant(*from, index) ? keep(peek_class(from, index)) : nullptr;
}

Class* Program::array_class(const Class* component) { return keep(load_acquire(component->array_class)); }

bool Program::is_initialized(Class* klass, const Field* wanted_constant) {
  if (!klass->is_initialized() || (journal_ != nullptr && !journal_->has_initialized(*klass, wanted_constant)))
    return false;
  assume({.kind = Assumption::Kind::Initialized, .klass = klass});
  return true;
}

Method* Program::only_target(Type receiver, Method* resolved) {
  if (resolved->is(kPrivate) || resolved->is(kFinal)) return resolved;
  Class* klass = receiver.klass;
  if (klass == nullptr || !klass->is_subtype_of(resolved->holder)) {
    klass = resolved->holder;
    receiver.is_exact = false;
  }
  if (klass->is(kInterface) || load_acquire(klass->state) == ClassState::Loaded) return nullptr;
  Method* selected = keep(try_select_method(klass, resolved));
  if (selected == nullptr || receiver.is_exact || selected->is(kFinal) || klass->is(kFinal)) return selected;
  if (!selected->holder->is(kInterface) && !load_relaxed(selected->is_overridden)) {
    assume({.kind = Assumption::Kind::NotOverridden, .klass = selected->holder, .method = selected});
    return selected;
  }
  return has_no_subclass(klass) ? selected : nullptr;
}

Class* Program::likely_implementor(Class* interface) {
  Class* implementor = load_acquire(interface->implementor);
  return implementor == interface ? nullptr : if_timely(implementor);
}

Class* Program::sampled_class(ClassId id) { return if_timely(load_acquire(class_table()[id]).get()); }

bool Program::has_no_subclass(Class* klass) {
  if (klass->shape == Shape::ReferenceArray) return has_no_subclass(klass->component);
  if (klass->is(kFinal) || klass->shape == Shape::PrimitiveArray) return true;
  if (klass->is(kInterface) || klass->is(kAbstract) || load_acquire(klass->first_subclass) != nullptr) return false;
  assume({.kind = Assumption::Kind::NoSubclass, .klass = klass});
  return true;
}

Handle* Program::handle_for(Object* object, Class* keeper) {
  if (object == nullptr) return nullptr;
  const auto found = std::ranges::find(handles_, object, [](const Handle* handle) { return handle->link.object; });
  if (found != handles_.end()) return *found;
  auto* handle = make<Handle>(RootLink{object, thread_.rooted}, keep(object->klass()), keep(keeper));
  thread_.rooted = &handle->link;
  return handles_.emplace_back(handle);
}

Handle* Program::rooted_object(Root* root, Class* keeper) {
  Handle* handle = handle_for(load_acquire(root->object), keep(keeper));
  if (handle != nullptr) handle->root = root;
  return handle;
}

Handle* Program::mirror(Class* klass) {
  Handle* handle = rooted_object(&klass->mirror, klass);
  note({.query = Query::Mirror, .subject = klass, .result = handle});
  return handle;
}

Class* Program::class_of_mirror(Handle* mirror) {
  if (mirror->klass != known(KnownClass::Class)) return nullptr;
  Class* klass = keep(dewar::class_of_mirror(mirror->link.object));
  note({.query = Query::ClassOfMirror, .subject = mirror, .result = klass});
  return klass;
}

Method* Program::member_target(Handle* member_name) {
  if (member_name->klass != known(KnownClass::MemberName)) return nullptr;
  return note_method({.query = Query::MemberTarget, .subject = member_name}, method_named_by(member_name->link.object));
}

// That of an array of numbers may be the length of a secret.
std::optional<int32_t> Program::length_of(Handle* array) {
  if (journal_ != nullptr && (array->klass->shape != Shape::ReferenceArray || array->stable_dimensions == 0))
    return std::nullopt;
  const int32_t length = as_array(array->link.object)->length;
  note({.query = Query::Length, .subject = array, .detail = static_cast<uint64_t>(length)});
  return length;
}

// A handle's form may be replaced, but only by one that does the same.
Method* Program::form_target(Handle* method_handle) {
  if (!method_handle->klass->is_subtype_of(known(KnownClass::MethodHandle))) return nullptr;
  Object* form = get_reference(method_handle->link.object, KnownField::MethodHandle_form);
  Object* entry = form == nullptr ? nullptr : get_reference(form, KnownField::LambdaForm_vmentry);
  if (entry == nullptr) return nullptr;
  return note_method({.query = Query::FormTarget, .subject = method_handle}, method_named_by(entry));
}

KnownValue Program::read(Handle* holder, size_t offset, BasicType type) {
  Object* object = holder->link.object;
  switch (type) {
    case BasicType::Reference: return {.object = handle_for(get_reference(object, offset), holder->keeper)};
    case BasicType::Boolean:
    case BasicType::Byte: return {load_acquire(object->field<int8_t>(offset))};
    case BasicType::Char: return {load_acquire(object->field<uint16_t>(offset))};
    case BasicType::Short: return {load_acquire(object->field<int16_t>(offset))};
    case BasicType::Int:
    case BasicType::Float: return {load_acquire(object->field<int32_t>(offset))};
    default: return {load_acquire(object->field<int64_t>(offset))};
  }
}

KnownValue Program::unbox(Handle* box) {
  const Field* value = box->klass->find_field("value");
  return read(box, value->offset, value->type);
}

std::optional<KnownValue> Program::call_site_target(Handle* call_site) {
  const KnownValue target = read(call_site, offset_of(KnownField::CallSite_target), BasicType::Reference);
  if (target.object == nullptr) return std::nullopt;
  // Even a ConstantCallSite's target is set a second time, by the constructor that takes a hook.
  Class* constant_site = known(KnownClass::ConstantCallSite);
  if (constant_site != nullptr && call_site->klass == constant_site) return target;
  // The next run would have to wait for the last of its targets.
  if (journal_ != nullptr || count_of(method_, Count::Recompilations) >= kMostCallSiteRecompilations)
    return std::nullopt;
  assume({.kind = Assumption::Kind::CallSiteTarget, .call_site = call_site, .target = target.object});
  return target;
}

std::optional<KnownValue> Program::constant_field(Handle* holder, const Field& field) {
  const std::optional<KnownValue> value = settled_field(holder, field);
  if (!value || journal_ == nullptr) return value;
  if (field.type == BasicType::Reference ? journal_->is_cautious() : !is_public_value(field, value->bits))
    return std::nullopt;
  note({Query::Field, 0, holder, field.holder.get(), field.index(), value->object, static_cast<uint64_t>(value->bits)});
  return value;
}

std::optional<KnownValue> Program::settled_field(Handle* holder, const Field& field) {
  if (!field.is(kFinal) && !field.has(kStable)) return std::nullopt;
  if (field.is(kStatic)) {
    if (is_write_protected(field) || !is_initialized(field.holder, &field)) return std::nullopt;
  } else {
    // A path that never runs may apply any field to the object.
    if (!holder->klass->is_subtype_of(field.holder)) return std::nullopt;
    if (field.holder == known(KnownClass::CallSite) && field.offset == offset_of(KnownField::CallSite_target)) {
      return call_site_target(holder);
    }
    if (!field.has(kStable) && !is_trusted_final(field) && !has_trusted_finals(*field.holder)) return std::nullopt;
  }
  const KnownValue value = read(holder, field.offset, field.type);
  if (!field.has(kStable)) return value;
  if (is_default(value) && !field.is(kFinal)) return std::nullopt;
  if (value.object != nullptr) {
    value.object->stable_dimensions = static_cast<uint8_t>(field.descriptor().find_first_not_of('['));
  }
  return value;
}

std::optional<KnownValue> Program::constant_element(Handle* array, int64_t offset, BasicType type) {
  if (array->stable_dimensions == 0 || !array->klass->is_array()) return std::nullopt;
  const int64_t index = (offset - int64_t{Array::kDataOffset}) >> size_shift(type);
  const bool holds_references = array->klass->shape == Shape::ReferenceArray;
  if (index < 0 || index >= as_array(array->link.object)->length || array->klass->element_shift != size_shift(type) ||
      holds_references != (type == BasicType::Reference)) {
    return std::nullopt;
  }
  const KnownValue value = read(array, offset, type);
  if (is_default(value) || (journal_ != nullptr && !holds_references)) return std::nullopt;
  note({Query::Element, static_cast<uint8_t>(type), array, nullptr, static_cast<uint32_t>(offset), value.object});
  if (value.object != nullptr) value.object->stable_dimensions = array->stable_dimensions - 1;
  return value;
}

bool Program::has(CpuFeature feature) {
  if (!processor_has(feature)) return false;
  assume({.kind = Assumption::Kind::Processor, .feature = feature});
  return true;
}

}  // namespace dewar::compiler
