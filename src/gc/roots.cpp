// Roots outside the heap: owners' lists, the pools of global roots, and the list of those that may be young.
#include "gc/access.h"
#include "gc/root_set.h"
#include "gc/young.h"

namespace dewar {
namespace {

// A global root is on no owner's list, so `next_in_owner` chains the free ones, and names itself in a weak one.
struct RootChunk {
  static constexpr size_t kCapacity = 63;
  RootChunk* next;
  Root roots[kCapacity];
};

struct RootPool {
  RootChunk* chunks = nullptr;
  Root* free = nullptr;
};

// Guards what follows, and every owner's list. A pause needs no lock, since no thread stops while it holds one.
constinit Mutex roots_lock;
constinit RecordArena global_arena;
constinit RootPool pools[2];
constinit Root* remembered = nullptr;  // The last one names itself, so a null link means "not on the list".

RootPool& pool_of(Strength strength) { return pools[static_cast<size_t>(strength)]; }
Strength strength_of(const Root& root) { return root.next_in_owner == &root ? Strength::Weak : Strength::Strong; }
Root* next_remembered(const Root& root) { return root.next_remembered == &root ? nullptr : root.next_remembered.get(); }

void remember_if_young(Root& root) {
  if (!gc::is_young(load_relaxed(root.object)) || gc::is_remembered(root)) return;
  store_relaxed(root.next_remembered, remembered != nullptr ? remembered : &root);
  remembered = &root;
}

void free_root(RootPool& pool, Root& root) {
  store_relaxed(root.object, nullptr);
  root.next_in_owner = pool.free;
  pool.free = &root;
}

}  // namespace

void set_root(Root& root, Object* value) {
  strengthen(load_relaxed(root.object));  // A snapshot's marker may not have come to its owner yet.
  // Release, as in store_reference: roots are read without a lock.
  store_release(root.object, value);
  if (!gc::is_young(value) || gc::is_remembered(root)) return;
  const Locked locked(roots_lock);
  remember_if_young(root);
}

void adopt_root(Owner& owner, Root& root) {
  const Locked locked(roots_lock);
  root.next_in_owner = owner.roots;
  store_release(owner.roots, &root);  // A concurrent marker takes no lock.
  remember_if_young(root);
}

Root* add_root(Owner& owner, Object* value) {
  Root* root = owner.arena.make<Root>();
  root->object = value;
  adopt_root(owner, *root);
  return root;
}

Root* new_global_root(Object* value, Strength strength) {
  const Locked locked(roots_lock);
  RootPool& pool = pool_of(strength);
  if (pool.free == nullptr) {
    auto* chunk = global_arena.make<RootChunk>();
    chunk->next = std::exchange(pool.chunks, chunk);
    for (Root& root : chunk->roots) free_root(pool, root);
  }
  Root* root = std::exchange(pool.free, pool.free->next_in_owner.get());
  root->next_in_owner = strength == Strength::Weak ? root : nullptr;
  root->object = value;
  remember_if_young(*root);
  return root;
}

void delete_global_root(Root* root, Strength strength) {
  const Locked locked(roots_lock);
  DCHECK(strength_of(*root) == strength);
  free_root(pool_of(strength), *root);
}

namespace gc {

bool is_remembered(const Root& root) { return load_relaxed(root.next_remembered) != nullptr; }

void visit_remembered_roots(Strength strength, RootVisitor visit) {
  for (Root* root = remembered; root != nullptr; root = next_remembered(*root)) {
    if (strength_of(*root) == strength) visit(root->object);
  }
}

void prune_remembered_roots() {
  for (Root* next = std::exchange(remembered, nullptr); next != nullptr;) {
    Root& root = *std::exchange(next, next_remembered(*next));
    root.next_remembered = nullptr;
    remember_if_young(root);
  }
}

void for_each_global_root(Strength strength, FunctionRef<void(Root&)> visit) {
  for (RootChunk* chunk = pool_of(strength).chunks; chunk != nullptr; chunk = chunk->next) {
    for (Root& root : chunk->roots) {
      if (root.object != nullptr) visit(root);
    }
  }
}

void for_each_root_of(Owner& owner, FunctionRef<void(Root&)> visit) {
  visit(owner.holder);
  for (Root* root = load_acquire(owner.roots); root != nullptr; root = root->next_in_owner) visit(*root);
}

void for_each_root(FunctionRef<void(Root&)> visit) {
  for_each_global_root(Strength::Weak, visit);
  for_each_strong_root(visit);
}

void for_each_strong_root(FunctionRef<void(Root&)> visit) {
  for_each_global_root(Strength::Strong, visit);
  for (Owner* owner = all_owners; owner != nullptr; owner = owner->next) for_each_root_of(*owner, visit);
}

void unmark_owners() {
  for (Owner* owner = all_owners; owner != nullptr; owner = owner->next) owner->is_marked = false;
}

Owner* take_unmarked_owners() {
  Owner* dead = nullptr;
  for (Near<Owner>* link = &all_owners; *link != nullptr;) {
    Owner& owner = **link;
    if (std::exchange(owner.is_marked, false)) {
      link = &owner.next;
    } else {
      *link = owner.next;
      owner.next = std::exchange(dead, &owner);
      for_each_root_of(owner, [](Root& root) { root.object = nullptr; });
    }
  }
  return dead;
}

}  // namespace gc
}  // namespace dewar
