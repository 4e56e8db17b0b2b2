// The owners of class metadata, each of which is unloaded whole, and which of them keep which alive.
#pragma once

#include "base/mutex.h"
#include "model/class.h"
#include "runtime/classes/name_table.h"

namespace dewar {

// Guards every change to dictionaries, packages, modules, constraints, the hierarchy and owners' lists.
extern Mutex class_lock;

struct OwnerDependency;

// Every Owner is one of these. It lies in its own arena.
struct OwnerRecord : Owner {
  NameTable<OwnerDependency> dependencies;  // The owners whose holders are among `roots`.
  bool is_dead = false;                     // Only while unload_classes() runs.
};

inline bool is_dead(const Owner* owner) { return static_cast<const OwnerRecord*>(owner)->is_dead; }

template <typename Record>
Record* make_owner() {
  RecordArena arena;
  auto* owner = arena.make<Record>();
  owner->arena = arena;
  return owner;
}
// Shows the owner to the collector.
void publish_owner(Owner& owner, Object* holder);

// With either, `target` will live at least as long as `from`. No safepoint.
void add_dependency(Owner& from, Owner& target) REQUIRES(class_lock);
void keep_alive(const Class* from, const Class* target);

}  // namespace dewar
