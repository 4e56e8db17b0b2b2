// Fills in a new class's record: members, supertypes, shape and tables.
#include "runtime/classes/class_builder.h"

#include <algorithm>

#include "runtime/classes/field_layout.h"
#include "runtime/classes/member_lookup.h"
#include "runtime/classes/records.h"
#include "runtime/natives.h"

namespace dewar {
namespace {

NearSpan<Near<Class>> copy_classes(RecordArena& arena, std::span<Class* const> classes) {
  const auto copy = arena.make_span<Near<Class>>(classes.size());
  std::ranges::copy(classes, copy.begin());
  return copy;
}

void set_interfaces(Class& klass, std::span<Class* const> direct) {
  if (klass.super != nullptr) klass.all_interfaces = klass.super->all_interfaces;
  if (direct.empty()) return;
  klass.interfaces = copy_classes(klass.owner->arena, direct);
  std::vector<Class*> all(klass.all_interfaces.begin(), klass.all_interfaces.end());
  const auto add = [&](Class* interface) {
    const bool is_new = std::ranges::find(all, interface) == all.end();
    if (is_new) all.push_back(interface);
    return is_new;
  };
  for (Class* interface : direct) {
    klass.has_default_methods |= interface->has_default_methods;
    klass.is_cloneable |= interface->is_cloneable;
    if (!add(interface)) continue;
    for (Class* inherited : interface->all_interfaces) add(inherited);
  }
  if (all.size() == klass.all_interfaces.size()) return;
  klass.all_interfaces = std::ranges::equal(all, direct) ? klass.interfaces : copy_classes(klass.owner->arena, all);
}

Member member_of(Class& klass, const MemberImage& image) {
  return {&klass, image.access, klass.is_trusted ? image.annotations : uint16_t{0}};
}

void create_members(Class& klass) {
  const ClassImage& image = *klass.image;
  klass.fields = klass.owner->arena.make_span<Field>(image.field_count);
  for (size_t index = 0; index < image.field_count; ++index) {
    const FieldImage& field = image.fields()[index];
    klass.fields[index] = {member_of(klass, field), 0, basic_type_of(image.text(field.descriptor_index)[0])};
  }
  klass.methods = klass.owner->arena.make_span<Method>(image.method_count);
  for (size_t index = 0; index < image.method_count; ++index) {
    const MethodImage& source = image.methods()[index];
    Method& method = klass.methods[index] = {member_of(klass, source)};
    method.entry = interpreter_entry;
    method.argument_count = source.argument_count;
    method.result = source.result;
  }
}

Shape shape_of(KnownClass id, Shape inherited) {
  switch (id) {
    case KnownClass::Class: return Shape::Mirror;
    case KnownClass::SoftReference: return Shape::SoftReference;
    // Any other subclass of Reference is weak too, so that the collector never overlooks a referent.
    case KnownClass::Reference: return Shape::WeakReference;
    case KnownClass::FinalReference: return Shape::FinalReference;
    case KnownClass::PhantomReference: return Shape::PhantomReference;
    default: return inherited;
  }
}

bool has_finalizer(const Class& klass) {
  const Method* method = klass.find_method("finalize", "()V");
  if (method == nullptr || method->is(kStatic) || method->is(kPrivate))
    return klass.super != nullptr && klass.super->has_finalizer;
  if (method->is(kNative) || method->is(kAbstract)) return true;
  return klass.image->code(method->image()).bytecode.size() > 1;
}

}  // namespace

Class* allocate_class(const Class& draft, uint32_t vtable_length) {
  const size_t name_offset = sizeof(Class) + (vtable_length * sizeof(Near<Method>));
  auto* bytes = static_cast<char*>(draft.owner->arena.allocate(name_offset + draft.name_length + 1));
  auto* klass = new (bytes) Class(draft);
  draft.name().copy(bytes + name_offset, draft.name_length);
  klass->name_text = bytes + name_offset;
  klass->answers = empty_answer_cache();
  klass->vtable_length = vtable_length;
  if (klass->super != nullptr)
    std::copy_n(klass->super->vtable(), std::min(vtable_length, klass->super->vtable_length), klass->vtable());
  return klass;
}

Class* build_class(const Class& draft, std::span<Class* const> interfaces, const VtablePlan& plan, KnownClass id) {
  Class& klass = *allocate_class(draft, plan.length);
  const Class* super = klass.super;
  create_members(klass);
  klass.shape = shape_of(id, super != nullptr ? super->shape : Shape::Instance);
  klass.is_cloneable = id == KnownClass::Cloneable || (super != nullptr && super->is_cloneable);
  klass.has_default_methods =
      klass.is(kInterface) ? declares_default_method(klass) : super != nullptr && super->has_default_methods;
  klass.has_finalizer = !klass.is(kInterface) && has_finalizer(klass);
  set_interfaces(klass, interfaces);
  fill_display(klass, super, !klass.is(kInterface));
  fill_vtable(klass, plan);
  lay_out_instance_fields(klass, id);
  if (known(KnownClass::Class) != nullptr) lay_out_static_fields(klass);
  if (klass.loader->is_bootstrap() && !klass.is_hidden) bind_builtins(klass);
  return &klass;
}

}  // namespace dewar
