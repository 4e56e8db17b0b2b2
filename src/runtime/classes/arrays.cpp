// The classes that have no class file: primitives and arrays (JVMS 5.3.3).
#include <algorithm>

#include "base/persistent.h"
#include "classfile/grammar.h"
#include "runtime/classes/class_builder.h"
#include "runtime/classes/records.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

PERSISTENT Class* primitives[static_cast<size_t>(BasicType::Void) + 1] = {};
PERSISTENT NearSpan<Near<Class>> array_interfaces;

// The deepest proper supertype in the display; null for Object and the primitives.
Class* display_parent(const Class& klass) {
  Class* parent = nullptr;
  for (Class* entry : klass.display) {
    if (entry != nullptr && entry != &klass) parent = entry;
  }
  return parent;
}

Class draft_named(std::string_view name, Owner* owner, Package* package) {
  Class draft = Class();  // Zeroes the padding too, which the snapshot saves.
  draft.name_text = name.data();
  draft.name_length = name.size();
  draft.owner = owner;
  draft.package = package;
  draft.loader = package->loader;
  draft.state = ClassState::Initialized;
  draft.access = kFinal | kAbstract;
  return draft;
}

std::string array_name(const Class& component) {
  if (component.is_primitive()) return {'[', descriptor_letter(component.element_type)};
  return component.is_array() ? format("[{}", component.name()) : format("[L{};", component.name());
}

Class* build_array_class(Class& component, const Class* parent) {
  const std::string name = array_name(component);
  Class draft = draft_named(name, component.owner, component.package);
  draft.access |= component.access & kPublic;
  draft.shape = component.is_primitive() ? Shape::PrimitiveArray : Shape::ReferenceArray;
  draft.element_type = component.is_primitive() ? component.element_type : BasicType::Reference;
  draft.element_shift = size_shift(draft.element_type);
  draft.super = known(KnownClass::Object);
  draft.component = &component;
  draft.interfaces = draft.all_interfaces = array_interfaces;
  draft.is_cloneable = true;
  Class* array = allocate_class(draft, draft.super->vtable_length);
  fill_display(*array, parent, component.depth < Class::kDisplaySize);
  return array;
}

}  // namespace

void fill_display(Class& klass, const Class* parent, bool is_primary) {
  if (parent != nullptr) std::ranges::copy(parent->display, klass.display);
  const int depth = parent != nullptr ? parent->depth + 1 : 0;
  klass.depth = is_primary && depth < Class::kDisplaySize ? depth : Class::kDisplaySize;
  if (klass.depth < Class::kDisplaySize) klass.display[depth] = &klass;
}

Class* primitive_class(BasicType type) { return primitives[static_cast<size_t>(type)]; }
Class* primitive_array_class(BasicType type) { return primitive_class(type)->array_class; }

Throws<Class*> array_class_of(Thread& thread, Class* component) {
  if (Class* array = load_acquire(component->array_class)) [[likely]]
    return array;
  if (component == primitive_class(BasicType::Void) ||
      (component->is_array() && component->name().find_first_not_of('[') >= kMaxArrayDimensions)) {
    return raise(thread, KnownClass::IllegalArgumentException);
  }
  const Rooted<> component_mirror(thread, mirror_of(component));
  Class* above = display_parent(*component);
  const Class* parent = above != nullptr ? TRY(array_class_of(thread, above)) : known(KnownClass::Object);
  Class* array = build_array_class(*component, parent);
  Object* mirror = TRY(new_mirror(thread, *array));

  const Locked locked(class_lock);
  if (component->array_class == nullptr) {
    attach_mirror(*array, mirror);
    adopt_class(*array);
    store_release(component->array_class, array);
  }
  return component->array_class.get();
}

Throws<void> create_primitive_classes(Thread& thread) {
  Loader* loader = bootstrap_loader();
  array_interfaces = loader->arena.make_span<Near<Class>>(2);
  array_interfaces[0] = known(KnownClass::Cloneable);
  array_interfaces[1] = known(KnownClass::Serializable);
  for (const char letter : std::string_view("ZCFDBSIJV")) {
    const std::string name = source_type_name({&letter, 1});
    Class* klass = allocate_class(draft_named(name, loader, known(KnownClass::Object)->package), 0);
    klass->access |= kPublic;
    klass->shape = Shape::Primitive;
    klass->element_type = basic_type_of(letter);
    fill_display(*klass, nullptr, true);
    attach_mirror(*klass, TRY(new_mirror(thread, *klass)));
    {
      const Locked locked(class_lock);
      adopt_class(*klass);
    }
    primitives[static_cast<size_t>(klass->element_type)] = klass;
    if (klass->element_type != BasicType::Void) TRY(array_class_of(thread, klass));
  }
  return {};
}

}  // namespace dewar
