// What training runs used of java.base, so that the snapshot can hold it loaded, linked and translated.
//
// As text: a line with each class's name, then, for each method that ran, a space, its number, a space and a 0 or 1 for
// each site. An empty line ends a run. The first run is a program that does nothing, and each later one does more.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

std::string describe_usage();

// In a run of the snapshot: undoes Usage::postpone_attention() if the options need each first call to be seen.
void restore_attention_if_needed();

class Usage {
 public:
  // Loads, links and translates, before any Java code runs. Classes, code and sites each lie together, in the order of
  // the runs, so that a program touches few pages and copies fewer. What this JDK lacks is skipped, since the text may
  // come from an earlier update.
  Throws<void> lay_out(Thread& thread, std::string_view text);
  // Runs the bootstrap methods of the call sites in these classes.
  void link_dynamic_calls(Thread& thread) const;
  // Links the other sites that ran, except those that still have a class to initialise.
  void link_sites(Thread& thread) const;
  // Once the records are frozen. Every run calls the first run's methods, but most of them only a few times, so their
  // first calls are not shown to the compiler, which would install stored code for each.
  void postpone_attention() const;

  [[nodiscard]] const std::vector<Class*>& classes() const { return classes_; }
  // The records that every run writes to.
  [[nodiscard]] std::span<const Region> hot_records() const { return hot_records_; }

 private:
  struct UsedMethod {
    Method* method;
    std::string_view sites_run;
  };

  Throws<void> load_classes_that_ran(Thread& thread, std::string_view run);
  void translate_methods();

  std::vector<Class*> classes_;
  std::vector<UsedMethod> methods_;
  size_t first_run_count_ = 0;  // Of `methods_`.
  std::vector<Region> hot_records_;
};

}  // namespace dewar
