// What the files that dump, choose and thaw a snapshot share.
#pragma once

#include "base/arguments.h"
#include "model/members.h"
#include "model/owner.h"
#include "runtime/threads/thread.h"

namespace dewar {

struct SnapshotState {
  Root* main_thread;
  // The `registerNatives`, `initIDs` and their like of the classes that stay initialised. They set state in C
  // libraries.
  NearSpan<Near<Method>> native_setups;
};

extern SnapshotState snapshot_state;

// The snapshot's boot layer is that of a run with none of these.
inline bool is_module_option(const Property& property) { return property.key.starts_with("jdk.module."); }

// Whether the snapshot may hold classes in this class or package initialised, and so with assertions off.
inline bool has_fixed_assertion_status(std::string_view dotted_name) {
  const std::string_view root = dotted_name.substr(0, dotted_name.find('.'));
  return root == "java" || root == "jdk" || root == "sun";
}

// While dumping: initialises those of the classes whose initialisers learn nothing about this process.
Throws<void> run_constant_initializers(Thread& thread, std::span<Class* const> classes);

}  // namespace dewar
