// Answers about the running program.
#include "compiler/program.h"

#include <algorithm>

#include "base/options.h"
#include "compiler/backend/machine.h"
#include "compiler/history.h"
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

Program::Program(Thread& thread, Method& method) : thread_(thread), method_(method), outer_roots_(thread.rooted) {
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

void Program::assume(const Assumption& assumption) {
  if (std::ranges::find(assumptions_, assumption) == assumptions_.end()) assumptions_.push_back(assumption);
}

SiteFacts Program::site(Method& method, const Instruction& instruction) {
  const Site& live = method.sites.get()[instruction.site()];
  const Site linked = load_acquire(live.link) != 0 ? live : peek_site(method, instruction.pc());
  if (linked.link == 0) return {};
  SiteFacts facts{.record = linked.as<void>(), .is_virtual_call = instruction.op() == Op::InvokeVirtual};
  const Op op = instruction.op();
  if (op >= Op::GetInt && op <= Op::PutShort) keep(linked.as<Field>()->holder);
  if (op >= Op::GetStaticInt && op <= Op::InstanceOf) keep(linked.as<Class>());
  if (op >= Op::InvokeStatic && op <= Op::InvokeInterface) keep(linked.as<Method>());
  if (op >= Op::GetStaticInt && op <= Op::PutStaticShort) {
    facts.record = peek_field(method.holder, live.constant_index);
  }
  if (op == Op::InvokeInterface && linked.link != 1) facts.named_interface = keep(pointer_to<Class>(linked.link));
  if (op == Op::InvokeVirtual || op == Op::InvokeInterface || op == Op::CheckCast || op == Op::InstanceOf) {
    size_t count = 0;
    for (const ClassId id : {load_relaxed(live.cache), load_relaxed(live.second_class)}) {
      if (id != 0) facts.seen[count++] = keep(class_table()[id]);
    }
    facts.has_seen_more = load_relaxed(live.has_third_class);
  }
  return facts;
}

bool Program::is_profiled(const Method& method) { return options.UseInterpreter && load_relaxed(method.has_run); }

bool Program::has_never_run(Method& method, const Instruction& instruction) {
  if (load_acquire(method.sites.get()[instruction.site()].link) != 0) return false;
  // A site stays unlinked while its class is being initialised, however often it runs.
  const Op op = instruction.op();
  const bool names_member = op == Op::InvokeStatic || (op >= Op::GetStaticInt && op <= Op::PutStaticShort);
  void* record = names_member || op == Op::New ? site(method, instruction).record : nullptr;
  if (record == nullptr) return true;
  const Class* klass = names_member ? static_cast<Member*>(record)->holder.get() : static_cast<Class*>(record);
  return load_relaxed(klass->state) != ClassState::Initializing;
}

bool Program::has_trapped(const Method& method, uint32_t pc, Trap trap) {
  return compiler::has_trapped(method, pc, trap);
}

DynamicCall Program::dynamic_call(Method& caller, const SiteFacts& site) {
  const auto& call = *static_cast<const LinkedCall*>(site.record);
  const bool has_appendix = call.appendix != nullptr;
  return {keep(call.adapter), call.has_receiver, has_appendix,
          has_appendix ? rooted_object(call.appendix, caller.holder) : nullptr};
}

Type Program::declared_type(const Class* from, std::string_view descriptor) {
  if (basic_type_of(descriptor[0]) != BasicType::Reference || descriptor == "Ljava/lang/Object;") return {};
  Class* klass = find_loaded_class(from->loader, class_name_of(descriptor));
  // The verifier lets any object pass for an interface.
  if (klass == nullptr || element_class(klass)->is(kInterface)) return {};
  return Type::of(keep(klass));
}

Class* Program::catch_class(Class* from, uint16_t index) { return keep(peek_class(from, index)); }

Class* Program::array_class(const Class* component) { return keep(load_acquire(component->array_class)); }

bool Program::is_initialized(Class* klass) {
  if (!klass->is_initialized()) return false;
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
  return implementor == interface ? nullptr : keep(implementor);
}

Class* Program::sampled_class(ClassId id) { return keep(load_acquire(class_table()[id]).get()); }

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

Handle* Program::mirror(Class* klass) { return rooted_object(&klass->mirror, klass); }

Class* Program::class_of_mirror(const Handle* mirror) {
  return mirror->klass == known(KnownClass::Class) ? keep(dewar::class_of_mirror(mirror->link.object)) : nullptr;
}

Method* Program::member_target(const Handle* member_name) {
  if (member_name->klass != known(KnownClass::MemberName)) return nullptr;
  return keep(field_of<Near<Method>>(member_name->link.object, KnownField::MemberName_target));
}

// A handle's form may be replaced, but only by one that does the same.
Method* Program::form_target(const Handle* method_handle) {
  if (!method_handle->klass->is_subtype_of(known(KnownClass::MethodHandle))) return nullptr;
  Object* form = get_reference(method_handle->link.object, KnownField::MethodHandle_form);
  Object* entry = form == nullptr ? nullptr : get_reference(form, KnownField::LambdaForm_vmentry);
  return entry == nullptr ? nullptr : keep(field_of<Near<Method>>(entry, KnownField::MemberName_target));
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
  if (count_of(method_, Count::Recompilations) >= kMostCallSiteRecompilations) return std::nullopt;
  assume({.kind = Assumption::Kind::CallSiteTarget, .call_site = call_site, .target = target.object});
  return target;
}

std::optional<KnownValue> Program::constant_field(Handle* holder, const Field& field) {
  if (!field.is(kFinal) && !field.has(kStable)) return std::nullopt;
  if (field.is(kStatic)) {
    if (is_write_protected(field) || !is_initialized(field.holder)) return std::nullopt;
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
  if (index < 0 || index >= length_of(array) || array->klass->element_shift != size_shift(type) ||
      holds_references != (type == BasicType::Reference)) {
    return std::nullopt;
  }
  const KnownValue value = read(array, offset, type);
  if (is_default(value)) return std::nullopt;
  if (value.object != nullptr) value.object->stable_dimensions = array->stable_dimensions - 1;
  return value;
}

bool Program::has(CpuFeature feature) {
  if (!processor_has(feature)) return false;
  assume({.kind = Assumption::Kind::Processor, .feature = feature});
  return true;
}

}  // namespace dewar::compiler
