// Roots outside the heap: owners' lists, the pools of global roots, and the list of those that may be young.
#include <algorithm>

#include "base/options.h"
#include "gc/access.h"
#include "gc/root_set.h"
#include "gc/young.h"

namespace dewar {
namespace {

// A page of global roots. Such a root is on no owner's list, so `next_in_owner` chains the free ones, and names itself
// in a weak one.
struct RootChunk {
  static constexpr size_t kCapacity = 255;
  Near<RootChunk> next;
  Near<RootChunk> previous;
  Near<Root> free;
  uint16_t in_use;
  bool is_for_snapshot;
  Root roots[kCapacity];
};
static_assert(sizeof(RootChunk) == kPageSize);

class ChunkList {
 public:
  [[nodiscard]] RootChunk* first() const { return first_; }
  void add(RootChunk& chunk) {
    chunk.previous = nullptr;
    chunk.next = first_;
    if (first_ != nullptr) first_->previous = &chunk;
    first_ = &chunk;
  }
  void remove(const RootChunk& chunk) {
    if (chunk.next != nullptr) chunk.next->previous = chunk.previous;
    (chunk.previous != nullptr ? chunk.previous->next : first_) = chunk.next;
  }

 private:
  Near<RootChunk> first_;
};

struct RootPool {
  ChunkList with_room;
  ChunkList full;
};

// Guards what follows, and every owner's list. A pause needs no lock, since no thread stops while it holds one.
constinit Mutex roots_lock;
constinit RootPool pools[2];
constinit ChunkList empty_chunks;      // One spare, and those that have roots on the remembered list.
constinit Root* remembered = nullptr;  // The last one names itself, so a null link means "not on the list".

RootPool& pool_of(Strength strength) { return pools[static_cast<size_t>(strength)]; }
Strength strength_of(const Root& root) { return root.next_in_owner == &root ? Strength::Weak : Strength::Strong; }
Root* next_remembered(const Root& root) { return root.next_remembered == &root ? nullptr : root.next_remembered.get(); }

void remember_if_young(Root& root) {
  if (!gc::is_young(load_relaxed(root.object)) || gc::is_remembered(root)) return;
  store_relaxed(root.next_remembered, remembered != nullptr ? remembered : &root);
  remembered = &root;
}

RootChunk& chunk_of(const Root& root) { return *pointer_to<RootChunk>(align_down(address_of(&root), kPageSize)); }

RootChunk& take_empty_chunk() {
  if (RootChunk* spare = empty_chunks.first()) {
    empty_chunks.remove(*spare);
    return *spare;
  }
  auto& chunk = *new (RecordArena::take_page()) RootChunk{};
  chunk.is_for_snapshot = !options.DumpSnapshot.empty();
  for (Root& root : chunk.roots) root.next_in_owner = std::exchange(chunk.free, &root);
  return chunk;
}

// False if it is the spare, or the remembered list still passes through it.
bool try_release(RootChunk& empty) {
  if (empty.next == nullptr || std::ranges::any_of(empty.roots, gc::is_remembered)) return false;
  empty_chunks.remove(empty);
  RecordArena::give_back_page(&empty);
  return true;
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
  if (pool.with_room.first() == nullptr) pool.with_room.add(take_empty_chunk());
  RootChunk& chunk = *pool.with_room.first();
  Root* root = std::exchange(chunk.free, chunk.free->next_in_owner);
  if (++chunk.in_use == RootChunk::kCapacity) {
    pool.with_room.remove(chunk);
    pool.full.add(chunk);
  }
  root->next_in_owner = strength == Strength::Weak ? root : nullptr;
  root->object = value;
  remember_if_young(*root);
  return root;
}

void delete_global_root(Root* root, Strength strength) {
  const Locked locked(roots_lock);
  DCHECK(strength_of(*root) == strength);
  store_relaxed(root->object, nullptr);
  RootChunk& chunk = chunk_of(*root);
  // The snapshot's chunks are in no pool of a later run, so no collection would find a root that was made in one.
  if (chunk.is_for_snapshot && options.DumpSnapshot.empty()) return;
  root->next_in_owner = std::exchange(chunk.free, root);
  RootPool& pool = pool_of(strength);
  if (chunk.in_use-- == RootChunk::kCapacity) {
    pool.full.remove(chunk);
    pool.with_room.add(chunk);
  } else if (chunk.in_use == 0) {
    pool.with_room.remove(chunk);
    empty_chunks.add(chunk);
    try_release(chunk);
  }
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

void release_empty_root_chunks(bool all) {
  constexpr size_t kMostAtOnce = 128;  // Each takes a system call.
  for (size_t count = 0; (all || count < kMostAtOnce) && empty_chunks.first() != nullptr; ++count) {
    if (!try_release(*empty_chunks.first())) return;
  }
}

void for_each_global_root(Strength strength, FunctionRef<void(Root&)> visit) {
  for (const ChunkList& list : {pool_of(strength).with_room, pool_of(strength).full}) {
    for (RootChunk* chunk = list.first(); chunk != nullptr; chunk = chunk->next) {
      for (Root& root : chunk->roots) {
        if (root.object != nullptr) visit(root);
      }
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
