// The list of owners, and the roots by which one keeps another alive.
#include "runtime/classes/owners.h"

#include "gc/access.h"
#include "gc/roots.h"
#include "runtime/classes/loaders.h"

namespace dewar {

Mutex class_lock;

// A loader may have one for each of its call sites, so they are hashed: the target's address serves as the name.
struct OwnerDependency {
  Near<Owner> target;

  [[nodiscard]] std::string_view name() const { return {reinterpret_cast<const char*>(&target), sizeof target}; }
};

void publish_owner(Owner& owner, Object* holder) {
  if (holder != nullptr) set_root(owner.holder, holder);
  owner.next = load_relaxed(all_owners);
  while (!compare_exchange(all_owners, owner.next, &owner)) {
  }
}

void add_dependency(Owner& from, Owner& target) {
  if (&from == &target || target.is_permanent) return;
  auto& dependencies = static_cast<OwnerRecord&>(from).dependencies;
  const OwnerDependency wanted{&target};
  if (dependencies.find(wanted.name()) != nullptr) return;
  auto* added = from.arena.make<OwnerDependency>();
  *added = wanted;
  dependencies.add(from.arena, added);
  add_root(from, target.holder.object);
}

void keep_alive(const Class* from, const Class* target) {
  if (target->owner->is_permanent) return;
  const Locked locked(class_lock);
  add_dependency(*from->owner, *target->owner);
}

void for_each_class(FunctionRef<void(Class&)> visit) {
  for (const Owner* owner = load_acquire(all_owners); owner != nullptr; owner = owner->next) {
    for (Class* klass = load_acquire(owner->classes); klass != nullptr; klass = klass->next_in_owner) {
      // The caller may keep a class that was dead when a snapshot was taken.
      if (strengthen(mirror_of(klass)) != nullptr) visit(*klass);
    }
  }
}

}  // namespace dewar
