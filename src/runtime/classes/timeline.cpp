// A counter of events, and each loader's table of the classes that it got from others.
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

  [[nodiscard]] std::string_view name() const { return klass->name(); }
};

Moment current_moment() { return load_relaxed(event_count); }
Moment next_moment() { return fetch_add(event_count, 1) + 1; }

void note_initiation(Loader& loader, Class& klass) {
  auto* added = loader.arena.make<Initiation>();
  *added = {&klass, next_moment()};
  loader.initiations.add(loader.arena, added);
}

Moment initiation_of(const Loader& loader, const Class& klass) {
  if (klass.loader == &loader) return klass.defined_at;
  const Initiation* found = loader.initiations.find(klass.name());
  return found != nullptr && found->klass == &klass ? found->moment : kNever;
}

}  // namespace dewar
