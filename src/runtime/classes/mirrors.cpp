// The java.lang.Class objects, which also hold the static fields.
#include <algorithm>

#include "gc/access.h"
#include "gc/roots.h"
#include "runtime/classes/records.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

void set_primitive_static(Object* mirror, const Field& field, const uint8_t* constant) {
  const uint32_t word = read_u32(constant);
  switch (size_shift(field.type)) {
    case 0: mirror->field<uint8_t>(field.offset) = field.type == BasicType::Boolean ? word & 1 : word; break;
    case 1: mirror->field<uint16_t>(field.offset) = word; break;
    case 2: mirror->field<uint32_t>(field.offset) = word; break;
    default: mirror->field<uint64_t>(field.offset) = read_u64(constant); break;
  }
}

}  // namespace

Throws<Object*> new_mirror(Thread& thread, Class& klass) {
  const Class* mirror_class = known(KnownClass::Class);
  uint32_t size = mirror_class->instance_size;
  uint32_t reference_count = 0;
  for (const Field& field : klass.fields) {
    if (!field.is(kStatic)) continue;
    size = std::max(size, align_up(field.offset + (1U << size_shift(field.type)), object_alignment));
    if (field.type == BasicType::Reference) ++reference_count;
  }

  Object* mirror = TRY(allocate_bytes(thread, size));
  mirror->status = mirror_class->fresh_status();
  field_of<Near<Class>>(mirror, KnownField::Class_record) = &klass;
  field_of<uint32_t>(mirror, KnownField::Class_objectSize) = size;
  field_of<uint32_t>(mirror, KnownField::Class_staticReferenceCount) = reference_count;
  set_reference(mirror, KnownField::Class_classLoader, java_loader_of(klass.loader));
  set_reference(mirror, KnownField::Class_module, java_module_of(klass));
  if (klass.is_array()) {
    Object* component = mirror_of(klass.component);
    set_reference(mirror, KnownField::Class_componentType, component);
    set_reference(mirror, KnownField::Class_protectionDomain,
                  get_reference(component, KnownField::Class_protectionDomain));
  }
  return mirror;
}

void attach_mirror(Class& klass, Object* mirror) {
  adopt_root(*klass.owner, klass.mirror);
  set_root(klass.mirror, mirror);
}

Throws<void> set_constant_statics(Thread& thread, Class& klass) {
  for (const Field& field : klass.fields) {
    const uint16_t index = field.image().constant_value_index;
    if (index == 0) continue;
    if (field.type == BasicType::Reference) {
      Object* string = TRY(intern(thread, klass.image->indirect_text(index)));
      set_reference(mirror_of(&klass), field.offset, string);
    } else {
      set_primitive_static(mirror_of(&klass), field, klass.image->constant(index));
    }
  }
  return {};
}

}  // namespace dewar
