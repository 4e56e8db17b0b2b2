// The first classes, some of which exist before any of them can have a mirror.
#include "runtime/classes/field_layout.h"
#include "runtime/classes/known_classes.h"
#include "runtime/classes/records.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

Throws<void> load_known(Thread& thread, std::initializer_list<KnownClass> ids) {
  for (const KnownClass id : ids) {
    // No exception can be made yet.
    if (TRY(load_bootstrap_class(thread, name_of(id))) == nullptr)
      fatal(format("the JDK has no class {}", name_of(id)));
  }
  return {};
}

Throws<void> load_core(Thread& thread) {
  using enum KnownClass;
  TRY(load_known(thread, {Object, Class}));
  for (dewar::Class* klass = bootstrap_loader()->classes; klass != nullptr; klass = klass->next_in_owner) {
    lay_out_static_fields(*klass);
    note_known_class(known_class_named(klass->name()), *klass);
    attach_mirror(*klass, TRY(new_mirror(thread, *klass)));
  }
  TRY(load_known(thread, {Cloneable, Serializable}));
  TRY(create_primitive_classes(thread));
  return load_known(thread,
                    {String,    ClassLoader, Module,        System,        Thread,         ThreadGroup,      Throwable,
                     Error,     Reference,   SoftReference, WeakReference, FinalReference, PhantomReference, Boolean,
                     Character, Float,       Double,        Byte,          Short,          Integer,          Long});
}

}  // namespace

std::expected<void, std::string> load_core_classes(Thread& thread) {
  create_bootstrap_loader();
  create_base_module();
  if (!load_core(thread).ok())
    return std::unexpected("cannot load the core classes: the heap or the metaspace is too small");
  return {};
}

}  // namespace dewar
