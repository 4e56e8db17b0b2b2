// A method's history word, and the table of the places where code has deoptimised.
#include "compiler/history.h"

#include <map>

#include "base/mutex.h"

namespace dewar::compiler {
namespace {

struct Place {
  const Method* method;
  const Method* root;  // The method whose code trapped; null for that of any.
  uint32_t pc;

  auto operator<=>(const Place&) const = default;
};

struct Traps {
  Mutex lock;
  std::map<Place, uint32_t> masks GUARDED_BY(lock);
};

Traps& traps() {
  static auto& table = *new Traps;
  return table;
}

uint32_t bit_of(Trap trap) { return 1U << static_cast<int>(trap); }

void add_traps(const Place& place, uint32_t mask) {
  Traps& table = traps();
  const Locked locked(table.lock);
  table.masks[place] |= mask;
}

bool has_trap(const Place& place, Trap trap) {
  if (!has_trait(*place.method, kHasTraps)) return false;
  Traps& table = traps();
  const Locked locked(table.lock);
  const auto found = table.masks.find(place);
  return found != table.masks.end() && (found->second & bit_of(trap)) != 0;
}

}  // namespace

void add_trait(Method& method, Trait trait) {
  if (!has_trait(method, trait)) fetch_or(method.compiler_history, trait);
}

Effort wanted_effort(const Method& method) {
  if (!has_trait(method, kWantsProfile) || has_trait(method, kStaysQuick)) return Effort::Quick;
  return has_trait(method, kWantsFullEffort) && has_trait(method, kHasProfile) ? Effort::Full : Effort::Profiling;
}

void want_effort(Method& method, Effort effort) {
  if (effort != Effort::Quick) add_trait(method, kWantsProfile);
  if (effort == Effort::Full) return add_trait(method, kWantsFullEffort);
  const uint32_t unwanted = kWantsFullEffort | (effort == Effort::Quick ? kWantsProfile : 0U);
  fetch_and(method.compiler_history, ~unwanted);
}

uint32_t increment(Method& method, Count count) {
  const int shift = static_cast<int>(count);
  uint32_t word = load_relaxed(method.compiler_history);
  const uint32_t mask = 0xffU << shift;
  while ((word & mask) != mask && !compare_exchange(method.compiler_history, word, word + (1U << shift))) {
  }
  return count_of(method, count);
}

void clear(Method& method, Count count) { fetch_and(method.compiler_history, ~(0xffU << static_cast<int>(count))); }

void record_trap(const Method& root, Method& method, uint32_t pc, Trap trap) {
  record_traps(method, pc, bit_of(trap));
  add_traps({&method, &root, pc}, bit_of(trap));
}

void record_traps(Method& method, uint32_t pc, uint32_t mask) {
  add_traps({&method, nullptr, pc}, mask);
  add_trait(method, kHasTraps);
}

void for_each_trap(const Method& method, FunctionRef<void(uint32_t pc, uint32_t mask)> visit) {
  Traps& table = traps();
  const Locked locked(table.lock);
  const auto end = table.masks.upper_bound({&method, nullptr, UINT32_MAX});
  for (auto entry = table.masks.lower_bound({&method, nullptr, 0}); entry != end; ++entry) {
    visit(entry->first.pc, entry->second);
  }
}

bool has_trapped(const Method& method, uint32_t pc, Trap trap) { return has_trap({&method, nullptr, pc}, trap); }

bool has_trapped_within(const Method& root, const Method& method, uint32_t pc, Trap trap) {
  return has_trap({&method, &root, pc}, trap);
}

void forget_traps(FunctionRef<bool(const Class&)> is_dead) {
  Traps& table = traps();
  const Locked locked(table.lock);
  std::erase_if(table.masks, [&](const auto& entry) {
    const Place& place = entry.first;
    return is_dead(*place.method->holder) || (place.root != nullptr && is_dead(*place.root->holder));
  });
}

}  // namespace dewar::compiler
