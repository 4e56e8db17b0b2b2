// The optimisations, one to a file. Each takes a graph whose control flow is analysed, and leaves it so.
#pragma once

#include "compiler/ir/graph.h"
#include "compiler/program.h"

namespace dewar::compiler {

struct Compilation {
  Method& method;
  Graph& graph;
  Program& program;
};

void remove_redundant_phis(const Compilation& compilation);
void remove_dead_values(const Compilation& compilation);
void thread_jumps(const Compilation& compilation);
void simplify_control_flow(const Compilation& compilation);
void number_values(const Compilation& compilation);
void remove_allocations(const Compilation& compilation);
void remove_checkpoints(const Compilation& compilation);
void merge_locks(const Compilation& compilation);
void expand_boxes(const Compilation& compilation);
void remove_branches(const Compilation& compilation);
void nest_loops(const Compilation& compilation);
void hoist_invariants(const Compilation& compilation);
void unswitch_loops(const Compilation& compilation);
void peel_loops(const Compilation& compilation);
void remove_range_checks(const Compilation& compilation);
// No pass that folds or numbers values may follow these two.
void vectorize_loops(const Compilation& compilation);
void unroll_loops(const Compilation& compilation);
void remove_zero_stores(const Compilation& compilation);
void remove_card_marks(const Compilation& compilation);
void fold_null_checks(const Compilation& compilation);

// Runs them all, as the options say.
void optimize(const Compilation& compilation);

}  // namespace dewar::compiler
