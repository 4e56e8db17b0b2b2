// A method's history word, and the table of the places where code has deoptimised.
#include "compiler/history.h"

#include <map>

#include "base/mutex.h"

namespace dewar::compiler {
namespace {

struct Traps {
  Mutex lock;
  std::map<std::pair<const Method*, uint32_t>, uint32_t> masks GUARDED_BY(lock);
  // The same, by the method whose code trapped as well.
  std::map<std::tuple<const Method*, uint32_t, const Method*>, uint32_t> own_masks GUARDED_BY(lock);
};

Traps& traps() {
  static auto& table = *new Traps;
  return table;
}

uint32_t bit_of(Trap trap) { return 1U << static_cast<int>(trap); }

}  // namespace

void add_trait(Method& method, Trait trait) {
  if (!has_trait(method, trait)) __atomic_fetch_or(&method.compiler_history, trait, __ATOMIC_RELAXED);
}

Effort wanted_effort(const Method& method) {
  if (!has_trait(method, kWantsProfile)) return Effort::Quick;
  return has_trait(method, kWantsFullEffort) && has_trait(method, kHasProfile) ? Effort::Full : Effort::Profiling;
}

void want_effort(Method& method, Effort effort) {
  if (effort != Effort::Quick) add_trait(method, kWantsProfile);
  if (effort == Effort::Full) return add_trait(method, kWantsFullEffort);
  const uint32_t unwanted = kWantsFullEffort | (effort == Effort::Quick ? kWantsProfile : 0U);
  __atomic_fetch_and(&method.compiler_history, ~unwanted, __ATOMIC_RELAXED);
}

uint32_t increment(Method& method, Count count) {
  const int shift = static_cast<int>(count);
  uint32_t word = load_relaxed(method.compiler_history);
  while (((word >> shift) & 0xff) != 0xff && !compare_exchange(method.compiler_history, word, word + (1U << shift))) {
  }
  return count_of(method, count);
}

void clear(Method& method, Count count) {
  __atomic_fetch_and(&method.compiler_history, ~(0xffU << static_cast<int>(count)), __ATOMIC_RELAXED);
}

void record_trap(const Method& root, Method& method, uint32_t pc, Trap trap) {
  record_traps(method, pc, bit_of(trap));
  Traps& table = traps();
  const Locked locked(table.lock);
  table.own_masks[{&method, pc, &root}] |= bit_of(trap);
}

void record_traps(Method& method, uint32_t pc, uint32_t mask) {
  Traps& table = traps();
  const Locked locked(table.lock);
  table.masks[{&method, pc}] |= mask;
  add_trait(method, kHasTraps);
}

void for_each_trap(const Method& method, FunctionRef<void(uint32_t pc, uint32_t mask)> visit) {
  Traps& table = traps();
  const Locked locked(table.lock);
  for (auto entry = table.masks.lower_bound({&method, 0}); entry != table.masks.end() && entry->first.first == &method;
       ++entry) {
    visit(entry->first.second, entry->second);
  }
}

bool has_trapped(const Method& method, uint32_t pc, Trap trap) {
  if (!has_trait(method, kHasTraps)) return false;
  Traps& table = traps();
  const Locked locked(table.lock);
  const auto found = table.masks.find({&method, pc});
  return found != table.masks.end() && (found->second & bit_of(trap)) != 0;
}

bool has_trapped_within(const Method& root, const Method& method, uint32_t pc, Trap trap) {
  if (!has_trait(method, kHasTraps)) return false;
  Traps& table = traps();
  const Locked locked(table.lock);
  const auto found = table.own_masks.find({&method, pc, &root});
  return found != table.own_masks.end() && (found->second & bit_of(trap)) != 0;
}

void forget_traps(FunctionRef<bool(const Class&)> is_dead) {
  Traps& table = traps();
  const Locked locked(table.lock);
  const auto is_of_dead_class = [&](const auto& entry) { return is_dead(*std::get<0>(entry.first)->holder); };
  std::erase_if(table.masks, is_of_dead_class);
  std::erase_if(table.own_masks, [&](const auto& entry) {
    return is_of_dead_class(entry) || is_dead(*std::get<2>(entry.first)->holder);
  });
}

}  // namespace dewar::compiler
