// The count of class ids and of metadata, and the limits on both.
#include <algorithm>
#include <vector>

#include "base/log.h"
#include "base/options.h"
#include "base/persistent.h"
#include "runtime/classes/class_cache.h"
#include "runtime/classes/records.h"
#include "runtime/classes/versions.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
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

}  // namespace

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

void free_class(Class& klass) {
  class_table()[klass.id] = nullptr;
  free_class_ids().push_back(klass.id);
  --live_class_count;
  if (klass.image == nullptr) return;
  LOG(Info, ClassUnload, "unloading class {}", external_name(klass));
  ++unloaded_total;
  image_bytes -= klass.image->total_size;
  unloadable_bytes -= klass.image->total_size + kRecordEstimate;
  surviving_bytes = std::min(surviving_bytes, unloadable_bytes);
  free_versions(klass);
  release_image(klass.image);
}

uint64_t loaded_class_total() { return load_relaxed(loaded_total); }
uint64_t unloaded_class_total() { return load_relaxed(unloaded_total); }

}  // namespace dewar
