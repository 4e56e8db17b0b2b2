// What the archive knows of a loaded class.
#pragma once

#include "runtime/classes/class_cache.h"

namespace dewar {

// A digest that is made on first use. Threads that race store the same words.
class LazyDigest {
 public:
  void set(const Digest& digest) {
    store_relaxed(words_[1], digest.words[1]);
    store_release(words_[0], digest.words[0]);
  }
  template <typename Make>
  Digest get(const Make& make) {
    if (load_acquire(words_[0]) == 0) set(make());
    return {{load_relaxed(words_[0]), load_relaxed(words_[1])}};
  }

 private:
  uint64_t words_[2] = {};
};

struct ClassNote {
  LazyDigest content, fingerprint;
  NearSpan<char> source;     // If a file may hold it, and the cache has no image.
  NearSpan<uint8_t> checks;  // If `has_new_checks`.
  ClassSource origin = ClassSource::Generated;
  bool is_checked = false;
  bool has_new_image = false;
  bool has_new_checks = false;
  uint32_t padding = 0;  // The snapshot would save whatever lay here.
};

// Only a class that has an image has a note.
ClassNote& note_of(const Class& klass);
ClassNote& new_note_for(const Class& klass);  // Under class_lock.

// Equal only for equal class files.
Digest content_of(const Class& klass);
// False if no entry can be about this class, which spares a first run the digests of its classes.
bool may_be_stored(const Class& klass);

}  // namespace dewar
