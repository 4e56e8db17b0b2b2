// Finding code, invalidating it when an assumption breaks, and freeing it.
#include "compiler/code/registry.h"

#include <algorithm>

#include "base/log.h"
#include "base/options.h"
#include "compiler/backend/machine.h"
#include "compiler/code/code_cache.h"
#include "compiler/history.h"
#include "compiler/policy.h"
#include "gc/access.h"
#include "runtime/threads/threads.h"
#include "runtime/upcalls.h"

namespace dewar::compiler {
namespace {

using State = CompiledCode::State;

uint32_t redefinitions = 0;

size_t code_cache_capacity() { return std::min<size_t>(options.ReservedCodeCacheSize, kMachineCodeRegion.size); }

void free_code(Registry& registry, CompiledCode& code) REQUIRES(registry.lock) {
  for (const Dependency& dependency : code.dependencies) {
    uint32_t& head = registry.list_of(dependency);
    auto* earlier = pointer_to<Dependency>(head);
    if (earlier == &dependency) {
      head = dependency.next.bits();
      continue;
    }
    while (earlier->next != &dependency) earlier = earlier->next;
    earlier->next = dependency.next;
  }
  registry.release_roots({code.own_roots.begin(), code.own_roots.size()});
  registry.all[code.position] = registry.all.back();
  registry.all[code.position]->position = code.position;
  registry.all.pop_back();
  for (uintptr_t at = code.start; at < code.start + code.code_bytes; at += kCodeGranule) index_entry(at) = nullptr;
  registry.machine_code.release(code.start, code.code_bytes);
  registry.records.release(address_of(&code), code.record_bytes);
}

// Inside a pause, where every compiled frame is waiting for a call to return. Traps the returns into invalid code, and
// frees the retired code that has no frame.
void sweep(Registry& registry) REQUIRES(registry.lock) {
  if (registry.retired.empty()) return;
  for (CompiledCode* code : registry.retired) code->is_on_stack = false;
  for_each_thread([](Thread& thread) {
    walk_frames(
        thread, [](InterpreterFrame& /*frame*/) { return true; },
        [](CompiledFrame& frame) {
          frame.code->is_on_stack = true;
          if (frame.code->state == State::Invalid) trap_return(*pointer_to<uintptr_t>(frame.anchor));
          return true;
        });
  });
  std::vector<CompiledCode*> kept;
  // A perf map cannot say that an address has changed hands.
  const auto must_stay = [&](const CompiledCode* code) {
    return code->is_on_stack || (options.WritePerfMap && code->mortal_classes.size() == 0);
  };
  for (CompiledCode* code : registry.retired) must_stay(code) ? kept.push_back(code) : free_code(registry, *code);
  registry.retired = std::move(kept);
}

void invalidate(Registry& registry, CompiledCode& code) REQUIRES(registry.lock) {
  LOG(Debug, Deoptimization, "{}: invalidated", qualified_name(*code.method));
  registry.retire(code, State::Invalid);
}

// `for_each_list` gives the heads of the lists in which a dependency may have broken. Nothing changes before the pause,
// so a second thread that breaks the same assumption also waits until the code is harmless.
template <typename ForEachList>
void invalidate_broken(Thread& thread, const ForEachList& for_each_list) {
  Registry& registry = Registry::instance();
  const auto find_broken = [&] {
    std::vector<CompiledCode*> broken;
    for_each_list([&](uint32_t head) {
      for (const auto* dependency = pointer_to<Dependency>(head); dependency != nullptr;
           dependency = dependency->next) {
        if (dependency->code->state != State::Invalid && !still_holds(*dependency)) broken.push_back(dependency->code);
      }
    });
    return broken;
  };
  {
    const Locked locked(registry.lock);
    if (find_broken().empty()) return;
  }
  run_in_pause(thread, [&] {
    const Locked locked(registry.lock);
    for (CompiledCode* code : find_broken()) {
      if (code->state == State::Current) increment(*code->method, Count::Recompilations);
      invalidate(registry, *code);
    }
    sweep(registry);
  });
}

}  // namespace

Registry& Registry::instance() {
  static auto& registry = *new Registry;
  return registry;
}

uint16_t Registry::list_number_of(Object* call_site) {
  auto& number = field_of<uint32_t>(call_site, KnownField::CallSite_dependentsList);
  if (number == 0) number = 1 + (listed_call_sites++ % (call_site_dependents.size() - 1));
  return static_cast<uint16_t>(number);
}

void Registry::release_roots(std::span<const OwnRoot> roots) {
  for (const auto& [root, keeper] : roots) {
    root->object = nullptr;  // Null needs no barrier, and the root's owner may be dying.
    spare_roots.emplace(keeper, root);
  }
}

CompiledCode* Registry::find(const Method& method, uint32_t entry_pc) {
  if (entry_pc == kMethodEntry) return method.compiled;
  const auto found = replacements.find({&method, entry_pc});
  return found != replacements.end() ? found->second : nullptr;
}

void Registry::retire(CompiledCode& code, State state) {
  if (std::exchange(code.state, state) != State::Current) return;
  retired.push_back(&code);
  code.is_on_stack = false;
  Method& method = *code.method;
  if (code.entry_pc != kMethodEntry) {
    replacements.erase({&method, code.entry_pc});
  } else if (state == State::Invalid) {
    method.compiled = nullptr;
    method.entry = interpreter_entry;
    method.countdown = countdown_after_invalidation(method);
  }
}

bool still_holds(const Dependency& dependency) {
  switch (dependency.kind) {
    case Assumption::Kind::NotOverridden: return !load_relaxed(dependency.method->is_overridden);
    case Assumption::Kind::NoSubclass: return load_relaxed(dependency.klass->first_subclass) == nullptr;
    default:
      return get_reference(dependency.call_site->object, KnownField::CallSite_target) == dependency.target->object;
  }
}

CompiledCode* find_code(const Method& method, uint32_t entry_pc) {
  Registry& registry = Registry::instance();
  const Locked locked(registry.lock);
  return registry.find(method, entry_pc);
}

void invalidate_newest_frame(Thread& thread) {
  CompiledCode* newest = nullptr;
  walk_frames(
      thread, [](InterpreterFrame& /*frame*/) { return true; },
      [&](CompiledFrame& frame) {
        newest = frame.code;
        return false;
      });
  if (newest == nullptr) return;
  run_in_pause(thread, [&] {
    Registry& registry = Registry::instance();
    const Locked locked(registry.lock);
    invalidate(registry, *newest);
    sweep(registry);
  });
}

void sweep_code(Thread& thread, size_t least_bytes) {
  if (options.WritePerfMap) return;
  Registry& registry = Registry::instance();
  {
    const Locked locked(registry.lock);
    size_t bytes = 0;
    // Code that the last sweep found on a stack is likely still there.
    for (const CompiledCode* code : registry.retired) bytes += code->is_on_stack ? 0 : code->code_bytes;
    if (bytes < least_bytes) return;
  }
  run_in_pause(thread, [&] {
    const Locked locked(registry.lock);
    sweep(registry);
  });
}

// A frame keeps all of its code's classes alive, so the code that mentions a dead one has none.
void free_code_of(FunctionRef<bool(const Class&)> is_dead) {
  Registry& registry = Registry::instance();
  const Locked locked(registry.lock);
  for (CompiledCode* code : registry.all) {
    if (std::ranges::any_of(code->mortal_classes, [&](const Class* klass) { return is_dead(*klass); })) {
      registry.retire(*code, State::Invalid);
    }
  }
  sweep(registry);
  std::erase_if(registry.spare_roots, [&](const auto& spare) { return is_dead(*spare.first); });
}

// Code keeps no list of the methods that it has inlined, so all of it goes or none. Stored code leaves no trait, but
// none is installed after the first redefinition.
void invalidate_code_holding(std::span<Method* const> methods) {
  if (methods.empty()) return;
  const auto is_in_code = [](const Method* method) { return has_trait(*method, kIsInCode); };
  if (redefinitions++ != 0 && std::ranges::none_of(methods, is_in_code)) return;
  Registry& registry = Registry::instance();
  const Locked locked(registry.lock);
  for (CompiledCode* code : registry.all) registry.retire(*code, State::Invalid);
  sweep(registry);
}

uint32_t redefinition_count() { return redefinitions; }

bool is_code_cache_full() {
  bool& has_overflowed = Registry::instance().has_overflowed;
  if (!load_relaxed(has_overflowed)) return false;
  const bool is_full = used_code_bytes() > code_cache_capacity() / 8 * 7;
  if (!is_full) store_relaxed(has_overflowed, false);
  return is_full;
}

size_t used_code_bytes() {
  Registry& registry = Registry::instance();
  const Locked locked(registry.lock);
  return registry.machine_code.used_bytes() + registry.records.used_bytes();
}

size_t committed_code_bytes() {
  Registry& registry = Registry::instance();
  const Locked locked(registry.lock);
  return registry.machine_code.committed_bytes() + registry.records.committed_bytes();
}

void invalidate_for_subclass(Thread& thread, const Class& klass) {
  invalidate_broken(thread, [&](const auto& visit) {
    for (const Class* super = klass.super; super != nullptr; super = super->super) visit(super->dependents);
  });
}

void invalidate_for_target(Thread& thread, Object* call_site) {
  const Rooted<> rooted(thread, call_site);
  // invalidate_broken() holds the lock whenever it asks for the list.
  invalidate_broken(thread, [&](const auto& visit) __attribute__((no_thread_safety_analysis)) {
    visit(Registry::instance().call_site_dependents[field_of<uint32_t>(rooted, KnownField::CallSite_dependentsList)]);
  });
}

}  // namespace dewar::compiler
