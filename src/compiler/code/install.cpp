// From an artefact to running code.
#include <algorithm>

#include "base/options.h"
#include "compiler/backend/machine.h"
#include "compiler/code/code_cache.h"
#include "compiler/code/handle.h"
#include "compiler/code/registry.h"
#include "compiler/code/routines.h"
#include "compiler/history.h"
#include "gc/roots.h"

namespace dewar::compiler {
namespace {

Root* take_spare_root(const Class& keeper) {
  Registry& registry = Registry::instance();
  {
    const Locked locked(registry.lock);
    if (const auto spare = registry.spare_roots.extract(&keeper)) return spare.mapped();
  }
  return add_root(*keeper.owner, nullptr);
}

// Gives symbols their values in this run.
class Linker {
 public:
  Root* root_of(Handle* handle) {
    if (handle->root == nullptr) {
      handle->root = take_spare_root(*handle->keeper);
      set_root(*handle->root, handle->link.object);
      own_roots.emplace_back(handle->root, handle->keeper);
    }
    return handle->root;
  }

  uint32_t value_of(Symbol symbol) {
    switch (symbol.kind) {
      case Symbol::Kind::Record: return symbol.subject;
      case Symbol::Kind::ClassId: return pointer_to<Class>(symbol.subject)->id;
      case Symbol::Kind::Header: return pointer_to<Class>(symbol.subject)->fresh_status();
      case Symbol::Kind::Root: return address_of(root_of(pointer_to<Handle>(symbol.subject)));
      case Symbol::Kind::Stub: return address_of_stub(static_cast<Stub>(symbol.subject));
      case Symbol::Kind::Routine: return word_of(static_cast<Routine>(symbol.subject));
      case Symbol::Kind::Builtin: return word_of_builtin(pointer_to<Method>(symbol.subject)->native_index);
      default: return address_of(&stress_counter());
    }
  }

  List<OwnRoot> own_roots;
};
static_assert(offsetof(Root, object) == 0);

bool is_fixed_for_the_run(const Assumption& assumption) {
  return assumption.kind == Assumption::Kind::Initialized || assumption.kind == Assumption::Kind::Processor;
}

Dependency dependency_for(const Assumption& assumption, Linker& linker) {
  if (assumption.kind != Assumption::Kind::CallSiteTarget) {
    return {.kind = assumption.kind, .klass = assumption.klass, .method = assumption.method};
  }
  return {.kind = assumption.kind,
          .call_site = linker.root_of(assumption.call_site),
          .target = linker.root_of(assumption.target)};
}

template <typename T, typename Range>
void copy_after(uintptr_t& top, NearSpan<T>& array, const Range& elements) {
  array = {pointer_to<T>(top), static_cast<uint32_t>(elements.size())};
  std::uninitialized_copy(elements.begin(), elements.end(), array.begin());
  top += elements.size() * sizeof(T);
}

void place_code(const Artefact& artefact, std::span<const uint32_t> values, CompiledCode& code) {
  std::ranges::copy(artefact.code, pointer_to<uint8_t>(code.start));
  for (size_t index = 0; index < values.size(); ++index) {
    const Relocation& relocation = artefact.relocations[index];
    apply_relocation(code.start + relocation.offset, relocation.symbol.kind, values[index]);
  }
  for (uintptr_t at = code.start; at < code.start + code.code_bytes; at += kCodeGranule) index_entry(at) = &code;
}

void publish(Registry& registry, CompiledCode& code) REQUIRES(registry.lock) {
  for (Dependency& dependency : code.dependencies) {
    dependency.code = &code;
    if (dependency.call_site != nullptr)
      dependency.call_site_list = registry.list_number_of(dependency.call_site->object);
    dependency.next =
        Near<Dependency>::from_bits(std::exchange(registry.list_of(dependency), Near(&dependency).bits()));
  }
  code.position = registry.all.size();
  registry.all.push_back(&code);
  Method& method = *code.method;
  if (CompiledCode* previous = registry.find(method, code.entry_pc)) {
    registry.retire(*previous, CompiledCode::State::Superseded);
  }
  if (code.effort == Effort::Profiling) store_relaxed(method.heat, 0);
  if (code.entry_pc != kMethodEntry) {
    registry.replacements[{&method, code.entry_pc}] = &code;
    return add_trait(method, kHasReplacement);
  }
  // Releases: whoever finds the code by any of these sees all of it.
  store_release(method.entry, code.start);
  store_release(method.compiled, &code);
  store_release(method.countdown, 0);
}

}  // namespace

bool holds_now(const Assumption& assumption) {
  if (assumption.kind == Assumption::Kind::Initialized) return assumption.klass->is_initialized();
  if (assumption.kind == Assumption::Kind::Processor) return processor_has(assumption.feature);
  return still_holds({.kind = assumption.kind, .klass = assumption.klass, .method = assumption.method});
}

std::expected<CompiledCode*, InstallFailure> install(const Artefact& artefact) {
  const auto is_false = [](const Assumption& each) { return is_fixed_for_the_run(each) && !holds_now(each); };
  if (std::ranges::any_of(artefact.assumptions, is_false)) return std::unexpected(InstallFailure::Outdated);
  Linker linker;
  List<Dependency> dependencies;
  for (const Assumption& assumption : artefact.assumptions) {
    if (!is_fixed_for_the_run(assumption)) dependencies.push_back(dependency_for(assumption, linker));
  }
  List<uint32_t> values;
  List<uint32_t> map_symbols;
  values.reserve(artefact.relocations.size());
  for (const Relocation& relocation : artefact.relocations) values.push_back(linker.value_of(relocation.symbol));
  for (const Symbol& symbol : artefact.map_symbols) map_symbols.push_back(linker.value_of(symbol));
  const size_t words = map_symbols.size() + artefact.mortal_classes.size();
  const size_t record_bytes = sizeof(CompiledCode) + std::span(artefact.exits).size_bytes() +
                              std::span(dependencies).size_bytes() + std::span(linker.own_roots).size_bytes() +
                              (words * sizeof(uint32_t)) + artefact.maps.size();

  Registry& registry = Registry::instance();
  const Locked locked(registry.lock);
  const auto fail = [&](InstallFailure failure) REQUIRES(registry.lock) {
    registry.release_roots(linker.own_roots);
    if (failure == InstallFailure::NoRoom) store_relaxed(registry.has_overflowed, true);
    return std::unexpected(failure);
  };
  if (!std::ranges::all_of(dependencies, still_holds)) return fail(InstallFailure::Outdated);
  const size_t used = registry.machine_code.used_bytes() + registry.records.used_bytes();
  if (used + artefact.code.size() + record_bytes > options.ReservedCodeCacheSize) return fail(InstallFailure::NoRoom);
  const uintptr_t start = registry.machine_code.allocate(artefact.code.size());
  uintptr_t top = start != 0 ? registry.records.allocate(record_bytes) : 0;
  if (top == 0) {
    if (start != 0) registry.machine_code.release(start, artefact.code.size());
    return fail(InstallFailure::NoRoom);
  }
  auto& code = *new (pointer_to<void>(top)) CompiledCode{.method = artefact.method,
                                                         .entry_pc = artefact.entry_pc,
                                                         .start = static_cast<uint32_t>(start),
                                                         .code_bytes = static_cast<uint32_t>(artefact.code.size()),
                                                         .record_bytes = static_cast<uint32_t>(record_bytes),
                                                         .frame_bytes = artefact.frame_bytes,
                                                         .effort = artefact.effort};
  top += sizeof code;
  copy_after(top, code.exits, artefact.exits);
  copy_after(top, code.map_symbols, map_symbols);
  copy_after(top, code.dependencies, dependencies);
  copy_after(top, code.mortal_classes, artefact.mortal_classes);
  copy_after(top, code.own_roots, linker.own_roots);
  code.maps = artefact.stored_maps != nullptr ? artefact.stored_maps : pointer_to<uint8_t>(top);
  std::ranges::copy(artefact.maps, pointer_to<uint8_t>(top));
  place_code(artefact, values, code);
  publish(registry, code);
  return &code;
}

}  // namespace dewar::compiler
