// The lifetime of class metadata: owners, class ids, the hierarchy, limits, and unloading.
#include <algorithm>
#include <vector>

#include "base/log.h"
#include "base/options.h"
#include "base/persistent.h"
#include "gc/access.h"
#include "gc/roots.h"
#include "runtime/classes/class_cache.h"
#include "runtime/classes/constraints.h"
#include "runtime/classes/records.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/versions.h"
#include "runtime/objects/exceptions.h"
#include "runtime/service_hooks.h"
#include "runtime/upcalls.h"

namespace dewar {

Mutex class_lock;

namespace {

constexpr size_t kDefaultThreshold = 8 * kMiB;
// What a small class's records and loader add to its image.
constexpr size_t kRecordEstimate = 2 * kKiB;
// The rest of the region, and of the ids, is for what loaded classes need later: sites, caches and array classes.
constexpr size_t kRecordLimit = kRecordRegion.size / 4 * 3;
constexpr ClassId kDefinedClassLimit = kClassIdLimit / 4 * 3;

// These change under class_lock or inside a pause.
PERSISTENT ClassId next_class_id = 1;
PERSISTENT size_t live_class_count = 0;
size_t image_bytes = 0;
size_t unloadable_bytes = 0;
size_t surviving_bytes = 0;  // `unloadable_bytes` after the last collection that it caused.
PERSISTENT uint64_t loaded_total = 0;
uint64_t unloaded_total = 0;

std::vector<ClassId>& free_class_ids() {
  static auto& ids = *new std::vector<ClassId>;
  return ids;
}

ClassId take_class_id() {
  auto& ids = free_class_ids();
  if (ids.empty()) {
    if (next_class_id == kClassIdLimit) fatal("too many array classes");
    return next_class_id++;
  }
  const ClassId id = ids.back();
  ids.pop_back();
  return id;
}

bool is_exhausted(size_t wanted) {
  return (options.MaxMetaspaceSize != 0 && metadata_bytes() + wanted > options.MaxMetaspaceSize) ||
         RecordArena::total_held_bytes() + wanted > kRecordLimit ||
         load_relaxed(live_class_count) >= kDefinedClassLimit;
}

bool is_dead_class(const Class& klass) { return is_dead(klass.owner); }

void forget_dead_classes(Class& klass) {
  for (Near<Class>* link = &klass.first_subclass; *link != nullptr;) {
    if (is_dead_class(**link)) {
      *link = (*link)->next_sibling;
    } else {
      link = &(*link)->next_sibling;
    }
  }
  if (klass.implementor != nullptr && is_dead_class(*klass.implementor)) klass.implementor = nullptr;
  forget_answers(klass);
  for (Method& method : klass.methods) {
    if (method.code == nullptr) continue;
    forget_dead_receivers(method, [](ClassId id) {
      const Class* receiver = class_table()[id];
      return receiver != nullptr && is_dead_class(*receiver);
    });
  }
}

void free_class(Class& klass) {
  class_table()[klass.id] = nullptr;
  free_class_ids().push_back(klass.id);
  --live_class_count;
  if (klass.image == nullptr) return;
  LOG(Info, ClassUnload, "unloading class {}", external_name(klass));
  ++unloaded_total;
  image_bytes -= klass.image->total_size;
  unloadable_bytes -= klass.image->total_size + kRecordEstimate;
  free_versions(klass);
  release_image(klass.image);
}

}  // namespace

void publish_owner(Owner& owner, Object* holder) {
  if (holder != nullptr) set_root(owner.holder, holder);
  owner.next = load_relaxed(all_owners);
  while (!compare_exchange(all_owners, owner.next, &owner)) {
  }
}

void add_dependency(Owner& from, Owner& target) {
  if (&from == &target || target.is_permanent) return;
  auto& dependencies = static_cast<OwnerRecord&>(from).dependencies;
  for (const OwnerRecord::Dependency* known = dependencies; known != nullptr; known = known->next) {
    if (known->target == &target) return;
  }
  auto* added = from.arena.make<OwnerRecord::Dependency>();
  *added = {&target, dependencies};
  dependencies = added;
  add_root(from, target.holder.object);
}

void keep_alive(const Class* from, const Class* target) {
  if (target->owner->is_permanent) return;
  const Locked locked(class_lock);
  add_dependency(*from->owner, *target->owner);
}

size_t metadata_bytes() { return RecordArena::total_held_bytes() + load_relaxed(image_bytes); }

Throws<void> reserve_metadata(Thread& thread, const ClassImage& image) {
  const size_t threshold = options.MetaspaceSize != 0 ? options.MetaspaceSize : kDefaultThreshold;
  if (load_relaxed(unloadable_bytes) > std::max(threshold, 2 * load_relaxed(surviving_bytes))) {
    heap::collect_concurrently(thread, CollectionCause::MetadataThreshold);
    store_relaxed(surviving_bytes, load_relaxed(unloadable_bytes));
  }
  const size_t wanted = image.total_size + kRecordEstimate;
  for (const CollectionCause cause : {CollectionCause::MetadataThreshold, CollectionCause::MetadataExhausted}) {
    if (!is_exhausted(wanted)) return {};
    heap::collect_fully(thread, cause);
  }
  if (is_exhausted(wanted)) return raise_out_of_memory(thread, Exhausted::Metaspace);
  return {};
}

void adopt_class(Class& klass) {
  klass.id = take_class_id();
  class_table()[klass.id] = &klass;
  ++live_class_count;
  if (klass.image != nullptr) {
    ++loaded_total;
    image_bytes += klass.image->total_size;
    if (!klass.owner->is_permanent) unloadable_bytes += klass.image->total_size + kRecordEstimate;
  }
  klass.next_in_owner = klass.owner->classes;
  store_release(klass.owner->classes, &klass);  // for_each_class() takes no lock.
}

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

void for_each_class(FunctionRef<void(Class&)> visit) {
  for (const Owner* owner = load_acquire(all_owners); owner != nullptr; owner = owner->next) {
    for (Class* klass = load_acquire(owner->classes); klass != nullptr; klass = klass->next_in_owner) {
      // The caller may keep a class that was dead when a snapshot was taken.
      if (strengthen(mirror_of(klass)) != nullptr) visit(*klass);
    }
  }
}

uint64_t loaded_class_total() { return load_relaxed(loaded_total); }
uint64_t unloaded_class_total() { return load_relaxed(unloaded_total); }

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
  surviving_bytes = std::min(surviving_bytes, unloadable_bytes);
}

}  // namespace dewar
