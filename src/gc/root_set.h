// The collectors' side of gc/roots.h. All of these are called inside a pause.
#pragma once

#include "gc/heap.h"
#include "gc/roots.h"

namespace dewar::gc {

void visit_remembered_roots(Strength strength, RootVisitor visit);
// Forgets the roots that no longer hold a young object.
void prune_remembered_roots();
bool is_remembered(const Root& root);
// Frees memory of deleted global roots that were still remembered then: all of it, or as much as takes little time.
void release_empty_root_chunks(bool all);

void for_each_global_root(Strength strength, FunctionRef<void(Root&)> visit);
// With its holder. Also outside a pause.
void for_each_root_of(Owner& owner, FunctionRef<void(Root&)> visit);
// Strong and weak, of every owner in `all_owners`.
void for_each_root(FunctionRef<void(Root&)> visit);
// All but the weak ones.
void for_each_strong_root(FunctionRef<void(Root&)> visit);

void unmark_owners();
// Unlinks the owners that are not marked, clears their roots and returns them; unmarks the rest.
Owner* take_unmarked_owners();

}  // namespace dewar::gc
