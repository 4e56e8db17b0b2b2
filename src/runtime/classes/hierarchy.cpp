// What a class knows of its subtypes, for the compiler: its subclasses, overridden methods and sole implementor.
#include "runtime/classes/records.h"

namespace dewar {

void join_hierarchy(Class& klass) {
  Class* super = klass.super;
  if (super == nullptr || klass.is(kInterface)) return;
  klass.next_sibling = super->first_subclass;
  store_release(super->first_subclass, &klass);
  for (uint32_t slot = 0; slot < super->vtable_length; ++slot) {
    if (klass.vtable()[slot] != super->vtable()[slot]) store_relaxed(super->vtable()[slot]->is_overridden, true);
  }
  // The inherited interfaces come first.
  for (uint32_t position = super->all_interfaces.size(); position < klass.all_interfaces.size(); ++position) {
    Class* interface = klass.all_interfaces[position];
    store_release(interface->implementor, interface->implementor == nullptr ? &klass : interface);
  }
}

void forget_dead_subtypes(Class& klass) {
  for (Near<Class>* link = &klass.first_subclass; *link != nullptr;) {
    if (is_dead((*link)->owner)) {
      *link = (*link)->next_sibling;
    } else {
      link = &(*link)->next_sibling;
    }
  }
  if (klass.implementor != nullptr && is_dead(klass.implementor->owner)) klass.implementor = nullptr;
}

}  // namespace dewar
