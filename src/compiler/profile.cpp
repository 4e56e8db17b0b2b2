// Keeping, updating and reading tallies.
#include "compiler/profile.h"

#include <algorithm>
#include <map>

#include "base/mutex.h"
#include "compiler/history.h"

namespace dewar::compiler {
namespace {

struct Profiles {
  Mutex lock;
  std::multimap<const Method*, std::vector<Tally>> parts GUARDED_BY(lock);
};

Profiles& profiles() {
  static auto& table = *new Profiles;
  return table;
}

uint32_t mix(uint32_t seed, uint64_t value) {
  return static_cast<uint32_t>((((uint64_t{seed} << 32 | seed) ^ (value + 1)) * 0x9e37'79b9'7f4a'7c15) >> 32);
}

float read(const uint32_t& counter) { return static_cast<float>(load_relaxed(counter)); }
void add(uint32_t& counter, uint32_t amount) { store_relaxed(counter, load_relaxed(counter) + amount); }

}  // namespace

Context Context::inside(uint32_t call_pc, const Method& callee) const {
  return {mix(mix(hash, call_pc), address_of(&callee))};
}

// The subject is in the low bits, so that no collision takes one kind of tally for another.
uint32_t Context::key(Tally::Subject subject, uint32_t pc) const {
  return (mix(hash, pc) << 2) | static_cast<uint32_t>(subject);
}

Tally* add_to_profile(Method& method, std::span<const Tally> tallies) {
  Profiles& table = profiles();
  const Locked locked(table.lock);
  add_trait(method, kHasProfile);
  return table.parts.emplace(&method, std::vector(tallies.begin(), tallies.end()))->second.data();
}

void forget_profiles(FunctionRef<bool(const Class&)> is_dead) {
  Profiles& table = profiles();
  const Locked locked(table.lock);
  std::erase_if(table.parts, [&](const auto& part) { return is_dead(*part.first->holder); });
}

void count_class(Tally* tallies, const Object* object) {
  if (object == nullptr) return;
  const ClassId id = object->class_id();
  Tally* rarest = &tallies[1];
  for (Tally& row : std::span(tallies + 1, Tally::kClassRows)) {
    if (load_relaxed(row.first) == id) return add(row.second, 1);
    if (load_relaxed(row.second) < load_relaxed(rarest->second)) rarest = &row;
  }
  // A class that came early but seldom gives up its row.
  const uint32_t objects = load_relaxed(rarest->second);
  if (objects * 16 > load_relaxed(tallies->first)) return add(tallies->first, 1);
  add(tallies->first, objects);
  store_relaxed(rarest->first, id);
  store_relaxed(rarest->second, 1);
}

Samples::Samples(const Method& method) : root_(&method) {
  if (!has_trait(method, kHasProfile)) return;
  List<const Tally*> found;
  {
    Profiles& table = profiles();
    const Locked locked(table.lock);
    for (auto [part, end] = table.parts.equal_range(&method); part != end; ++part) {
      for (const Tally& tally : part->second) {
        const auto subject = static_cast<Tally::Subject>(tally.key & 3);
        if (subject == Tally::Subject::Block) busiest_ = std::max(busiest_, read(tally.first));
        if (subject == Tally::Subject::Classes || (subject < Tally::Subject::Classes && read(tally.first) != 0)) {
          found.push_back(&tally);
        }
      }
    }
  }
  std::ranges::sort(found, {}, &Tally::key);
  by_key_ = copy_of(found);
}

Samples Samples::inside(uint32_t call_pc, const Method& callee) const {
  Samples inner = *this;
  inner.context_ = context_.inside(call_pc, callee);
  return inner;
}

std::span<const Tally* const> Samples::find(Tally::Subject subject, uint32_t pc) const {
  return std::ranges::equal_range(by_key_, context_.key(subject, pc), {}, &Tally::key);
}

Samples::BlockCounts Samples::sum(Tally::Subject subject, uint32_t pc) const {
  BlockCounts counts;
  for (const Tally* tally : find(subject, pc)) {
    counts.executions += read(tally->first);
    counts.taken += read(tally->second);
  }
  return counts;
}

Samples::Classes Samples::classes(uint32_t pc) const {
  Classes seen;
  for (const Tally* tallies : find(Tally::Subject::Classes, pc)) {
    seen.total += read(tallies->first);
    seen.is_complete &= read(tallies->first) == 0;
    for (const Tally& row : std::span(tallies + 1, Tally::kClassRows)) {
      const ClassCount count{load_relaxed(row.first), read(row.second)};
      if (count.objects == 0) continue;
      seen.total += count.objects;
      const auto same = std::ranges::find(seen.rows, count.id, &ClassCount::id);
      if (same != seen.rows.end()) {
        same->objects += count.objects;
      } else {
        seen.rows.push_back(count);
      }
    }
  }
  std::ranges::sort(seen.rows, std::greater(), &ClassCount::objects);
  return seen;
}

}  // namespace dewar::compiler
