// The unit of metadata lifetime: what a class loader, or one weakly held hidden class, has allocated.
#pragma once

#include "base/record_arena.h"
#include "model/object.h"

namespace dewar {

// A reference from outside the heap that outlives any frame. It lies in the record region and never moves, so compiled
// code and call sites name an object by its root. Write it through gc/roots.h.
struct Root {
  Object* object = nullptr;
  Near<Root> next_in_owner;
  Near<Root> next_remembered;  // The collector's list of roots that may refer to young objects.
};

// A full collection keeps an owner alive if it is permanent, or `holder` is reachable, or an instance or mirror of one
// of its classes is, or the host says so (running methods). Only then does it trace `roots`, and `holder` too.
struct Owner {
  RecordArena arena;
  Root holder;  // The loader, or the hidden class's mirror. Not on the `roots` list.
  Near<Root> roots;
  Near<Class> classes;  // Chained by Class::next_in_owner.
  Near<Owner> next;
  bool is_permanent = false;
  bool is_marked = false;  // The collector's own.
};

// Every owner, newest first. Pushed atomically; unlinked only at a safepoint.
extern Near<Owner> all_owners;

}  // namespace dewar
