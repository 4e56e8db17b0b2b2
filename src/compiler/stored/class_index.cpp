// A table of chains through the classes' records, newest first. It is a part of the boot snapshot.
#include "compiler/stored/class_index.h"

#include "base/persistent.h"
#include "base/text.h"
#include "compiler/stored_code.h"

namespace dewar::compiler {
namespace {

constexpr uint32_t kBucketCount = 2048;
// A program may define the same class in thousands of loaders.
constexpr int kMostCandidates = 256;

PERSISTENT NearSpan<Near<Class>> buckets;

}  // namespace

Identity identity_of(const Class& klass) { return klass.is_array() ? 0 : fingerprint_of(klass).words[0]; }

// Generators number their classes, and the name of a hidden class ends in a second number.
uint32_t key_of(const Class& klass) {
  const std::string_view name = klass.is_hidden ? klass.image->name() : klass.name();
  return std::hash<std::string_view>{}(without_trailing_digits(name));
}

void index_class(Class& klass) {
  // The first is the bootstrap loader's, and comes before any second thread.
  if (buckets.size() == 0) buckets = klass.owner->arena.make_span<Near<Class>>(kBucketCount);
  // A method handle's form has no instances, and a program may have many thousands.
  if (klass.is_hidden && klass.interfaces.size() == 0 && klass.super->super == nullptr &&
      klass.find_method("<init>") == nullptr) {
    return;
  }
  Near<Class>& bucket = buckets[key_of(klass) % kBucketCount];
  klass.next_in_index = load_relaxed(bucket);
  while (!compare_exchange(bucket, klass.next_in_index, &klass)) {
  }
}

Class* find_class_by_key(uint32_t key, Identity identity, const Loader* preferred) {
  Class* best = nullptr;
  Class* klass = load_acquire(buckets[key % kBucketCount]);
  for (int count = 0; klass != nullptr && count < kMostCandidates; ++count, klass = klass->next_in_index) {
    if (key_of(*klass) != key || identity_of(*klass) != identity) continue;
    if (klass->loader == preferred && !klass->is_hidden) return klass;
    if (klass->loader == preferred || best == nullptr) best = klass;
  }
  return best;
}

void unindex_classes(FunctionRef<bool(const Class&)> is_dead) {
  for (Near<Class>& bucket : buckets) {
    for (Near<Class>* link = &bucket; *link != nullptr;) {
      if (is_dead(**link)) {
        *link = (*link)->next_in_index;
      } else {
        link = &(*link)->next_in_index;
      }
    }
  }
}

}  // namespace dewar::compiler
