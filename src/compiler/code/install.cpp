// From an artefact to running code.
#include <algorithm>

#include "base/options.h"
#include "compiler/backend/machine.h"
#include "compiler/code/code_cache.h"
#include "compiler/code/registry.h"
#include "compiler/code/routines.h"
#include "compiler/history.h"
#include "compiler/program.h"
#include "gc/roots.h"

namespace dewar::compiler {
namespace {

// Gives symbols their values in this run.
class Linker {
 public:
  Root* root_of(Handle* handle) {
    if (handle->root == nullptr) {
      handle->root = add_root(*handle->keeper->owner, handle->link.object);
      own_roots.emplace_back(handle->root);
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

  void release_roots() {
    for (Root* root : own_roots) set_root(*root, nullptr);
  }

  List<Near<Root>> own_roots;
};
static_assert(offsetof(Root, object) == 0);

// False if an assumption that no run can break does not hold in this one.
bool gather_dependencies(const Artefact& artefact, Linker& linker, List<Dependency>& dependencies) {
  for (const Assumption& assumption : artefact.assumptions) {
    if (assumption.kind == Assumption::Kind::Initialized || assumption.kind == Assumption::Kind::Processor) {
      if (!holds_now(assumption)) return false;
    } else if (assumption.kind == Assumption::Kind::CallSiteTarget) {
      dependencies.push_back({.kind = assumption.kind,
                              .call_site = linker.root_of(assumption.call_site),
                              .target = linker.root_of(assumption.target)});
    } else {
      dependencies.push_back({.kind = assumption.kind, .klass = assumption.klass, .method = assumption.method});
    }
  }
  return true;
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
    const uint32_t field = code.start + relocation.offset;
    const uint32_t value = values[index] - (relocation.symbol.kind == Symbol::Kind::Stub ? field + 4 : 0);
    std::memcpy(pointer_to<void>(field), &value, sizeof value);
  }
  for (uintptr_t at = code.start; at < code.start + code.code_bytes; at += kCodeGranule) index_entry(at) = &code;
}

void publish(Registry& registry, CompiledCode& code) REQUIRES(registry.lock) {
  for (Dependency& dependency : code.dependencies) {
    dependency.code = &code;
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
  Linker linker;
  const auto fail = [&](InstallFailure failure) {
    linker.release_roots();
    return std::unexpected(failure);
  };
  List<Dependency> dependencies;
  if (!gather_dependencies(artefact, linker, dependencies)) return fail(InstallFailure::Outdated);
  List<uint32_t> values;
  List<uint32_t> map_symbols;
  values.reserve(artefact.relocations.size());
  for (const Relocation& relocation : artefact.relocations) values.push_back(linker.value_of(relocation.symbol));
  for (const Symbol& symbol : artefact.map_symbols) map_symbols.push_back(linker.value_of(symbol));
  const size_t words = map_symbols.size() + artefact.mortal_classes.size() + linker.own_roots.size();
  const size_t record_bytes = sizeof(CompiledCode) + std::span(artefact.exits).size_bytes() +
                              std::span(dependencies).size_bytes() + (words * sizeof(uint32_t)) + artefact.maps.size();

  Registry& registry = Registry::instance();
  const Locked locked(registry.lock);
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
