// The state that installation and invalidation share. Checking an assumption and listing its dependency happen under
// one lock, which whoever breaks an assumption takes afterwards; so one of the two always sees the other.
#pragma once

#include <array>

#include "base/mutex.h"
#include "compiler/code/compiled_code.h"

namespace dewar::compiler {

struct Registry {
  static Registry& instance();

  // Stops new frames from entering it.
  void retire(CompiledCode& code, CompiledCode::State state) REQUIRES(lock);
  uint32_t& list_of(const Dependency& dependency) REQUIRES(lock) {
    return dependency.klass != nullptr ? dependency.klass->dependents : call_site_dependents[dependency.call_site_list];
  }
  uint16_t list_number_of(Object* call_site) REQUIRES(lock);
  void release_roots(std::span<const OwnRoot> roots) REQUIRES(lock);
  CompiledCode* find(const Method& method, uint32_t entry_pc) REQUIRES(lock);

  Mutex lock;
  CodeHeap machine_code GUARDED_BY(lock){kMachineCodeRegion, kCodeGranule};
  CodeHeap records GUARDED_BY(lock){kCodeDataRegion, 16};
  std::vector<CompiledCode*> all GUARDED_BY(lock);
  std::vector<CompiledCode*> retired GUARDED_BY(lock);
  std::map<std::pair<const Method*, uint32_t>, CompiledCode*> replacements GUARDED_BY(lock);
  // A call site keeps the number of its list, from when code first depends on it. List 0 stays empty.
  std::array<uint32_t, 1024> call_site_dependents GUARDED_BY(lock) = {};
  uint32_t listed_call_sites GUARDED_BY(lock) = 0;
  // By their keeper. An arena frees nothing, so those of freed code serve the next.
  std::multimap<const Class*, Root*> spare_roots GUARDED_BY(lock);
  bool has_overflowed = false;
};

bool still_holds(const Dependency& dependency);

}  // namespace dewar::compiler
