// A counter of events, and each loader's list of the classes that it got from others.
#include "runtime/classes/timeline.h"

#include "base/persistent.h"
#include "runtime/classes/records.h"

namespace dewar {
namespace {

PERSISTENT Moment event_count = 1;

}  // namespace

struct Initiation {
  Near<Class> klass;
  Moment moment;
  Near<Initiation> earlier;
};

Moment current_moment() { return load_relaxed(event_count); }
Moment next_moment() { return fetch_add(event_count, 1) + 1; }

void note_initiation(Loader& loader, Class& klass) {
  auto* added = loader.arena.make<Initiation>();
  *added = {&klass, next_moment(), loader.initiations};
  store_release(loader.initiations, added);
}

Moment initiation_of(const Loader& loader, const Class& klass) {
  if (klass.loader == &loader) return klass.defined_at;
  for (const Initiation* each = load_acquire(loader.initiations); each != nullptr; each = each->earlier) {
    if (each->klass == &klass) return each->moment;
  }
  return kNever;
}

}  // namespace dewar
