// Frees the owners that a collection did not reach, once everything that survives has forgotten their classes.
#include <utility>

#include "runtime/classes/constraints.h"
#include "runtime/classes/records.h"
#include "runtime/classes/versions.h"
#include "runtime/upcalls.h"

namespace dewar {
namespace {

bool is_dead_class(const Class& klass) { return is_dead(klass.owner); }

void forget_dead_classes(Class& klass) {
  forget_dead_subtypes(klass);
  forget_answers(klass);
  for (Method& method : klass.methods) {
    if (method.code == nullptr) continue;
    forget_dead_receivers(method, [](ClassId id) {
      const Class* receiver = class_table()[id];
      return receiver != nullptr && is_dead_class(*receiver);
    });
  }
}

}  // namespace

void unload_classes(Owner* dead) {
  if (dead == nullptr) return;
  for (Owner* owner = dead; owner != nullptr; owner = owner->next) static_cast<OwnerRecord*>(owner)->is_dead = true;
  discard_code_of([](const Class& klass) { return is_dead_class(klass); });
  for_each_class([](Class& klass) {
    forget_dead_classes(klass);
    for_each_version(klass, [](Class& version) { forget_dead_classes(version); });
  });
  forget_dead_constraints();
  forget_dead_modules();
  for (const Owner* owner = dead; owner != nullptr; owner = owner->next) {
    for (Class* klass = owner->classes; klass != nullptr; klass = klass->next_in_owner) free_class(*klass);
  }
  while (dead != nullptr) std::exchange(dead, dead->next.get())->arena.release();
}

}  // namespace dewar
