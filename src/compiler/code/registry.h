// The state that installation and invalidation share. Checking an assumption and listing its dependency happen under
// one lock, which whoever breaks an assumption takes afterwards; so one of the two always sees the other.
#pragma once

#include "base/mutex.h"
#include "compiler/code/compiled_code.h"

namespace dewar::compiler {

struct Registry {
  static Registry& instance();

  // Stops new frames from entering it.
  void retire(CompiledCode& code, CompiledCode::State state) REQUIRES(lock);
  uint32_t& list_of(const Dependency& dependency) REQUIRES(lock) {
    return dependency.klass != nullptr ? dependency.klass->dependents : call_site_dependents;
  }
  CompiledCode* find(const Method& method, uint32_t entry_pc) REQUIRES(lock);

  Mutex lock;
  CodeHeap machine_code GUARDED_BY(lock){kMachineCodeRegion, kCodeGranule};
  CodeHeap records GUARDED_BY(lock){kCodeDataRegion, 16};
  std::vector<CompiledCode*> all GUARDED_BY(lock);
  std::vector<CompiledCode*> retired GUARDED_BY(lock);
  std::map<std::pair<const Method*, uint32_t>, CompiledCode*> replacements GUARDED_BY(lock);
  uint32_t call_site_dependents GUARDED_BY(lock) = 0;
};

bool still_holds(const Dependency& dependency);

}  // namespace dewar::compiler
