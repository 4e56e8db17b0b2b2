// profile    traits; run with a bit for each site that has run; run of receivers; run of traps
// receivers  for each site that has any: its number; how many classes it saw, up to three; the first two as Receiver
// trap       pc; mask
#include "compiler/stored/stored_profile.h"

#include <algorithm>

#include "compiler/history.h"
#include "compiler/stored/class_index.h"
#include "compiler/stored/notes.h"

namespace dewar::compiler {
namespace {

constexpr uint32_t kStoredTraits = kCatches;
constexpr uint32_t kMany = 3;

struct [[gnu::packed]] Receiver {
  uint32_t key;
  Identity identity;

  bool operator==(const Receiver&) const = default;
};

struct Receivers {
  uint32_t count = 0;
  Receiver first[2] = {};

  [[nodiscard]] std::span<const Receiver> known() const { return {first, count == kMany ? 0 : count}; }
  void add(const Receiver& receiver) {
    if (count == kMany || std::ranges::find(known(), receiver) != known().end()) return;
    if (count < std::size(first)) first[count] = receiver;
    ++count;
  }
};

struct Profile {
  explicit Profile(const Method& method) {
    const Bytes bytes = is_storing_code ? stored_for(method).profile : Bytes();
    if (bytes.empty()) return;
    MapReader reader(bytes.data());
    traits = reader.number();
    sites = reader.run();
    receivers = reader.run();
    traps = reader.run();
  }

  [[nodiscard]] bool has_run(uint32_t site) const {
    return !sites.empty() && ((sites[site / 8] >> (site % 8)) & 1) != 0;
  }

  [[nodiscard]] Receivers receivers_at(uint32_t site) const {
    for (MapReader reader(receivers.data()); reader.position() != receivers.data() + receivers.size();) {
      const uint64_t number = reader.number();
      Receivers found{static_cast<uint32_t>(reader.number())};
      for (size_t index = 0; index < found.known().size(); ++index) found.first[index] = reader.fixed<Receiver>();
      if (number >= site) return number == site ? found : Receivers();
    }
    return {};
  }

  uint32_t traits = 0;
  Bytes sites;
  Bytes receivers;
  Bytes traps;
};

void add_live_receivers(const Site& site, Receivers& receivers) {
  if (site.has_third_class) receivers.count = kMany;
  for (const ClassId id : {site.cache, site.second_class}) {
    if (const Class* klass = id != 0 ? class_table()[id].get() : nullptr) {
      receivers.add({key_of(*klass), identity_of(*klass)});
    }
  }
}

}  // namespace

bool has_stored_profile(const Method& method) { return is_storing_code && !stored_for(method).profile.empty(); }

void recall_history(Method& method) {
  if (!is_storing_code || notes_of(*method.holder).stored == nullptr || notes_of(method).is_recalled) return;
  const Profile profile(method);
  for (MapReader reader(profile.traps.data()); reader.position() != profile.traps.data() + profile.traps.size();) {
    const uint32_t pc = reader.number();
    record_traps(method, pc, reader.number());
  }
  fetch_or(method.compiler_history, profile.traits);
  notes_of(method).is_recalled = true;
}

bool has_run_before(const Method& method, uint32_t site) { return Profile(method).has_run(site); }

void recall_receivers(const Method& method, uint32_t site, SiteFacts& facts) {
  const Receivers receivers = Profile(method).receivers_at(site);
  facts.has_seen_more |= receivers.count == kMany;
  for (const Receiver& receiver : receivers.known()) {
    Class* klass = find_class_by_key(receiver.key, receiver.identity, method.holder->loader);
    const auto is_alike = [&](const Class* seen) { return seen != nullptr && identity_of(*seen) == receiver.identity; };
    if (std::ranges::any_of(facts.seen, is_alike)) continue;
    // A class that is missing may be yet to come.
    if (klass == nullptr || facts.seen[1] != nullptr) {
      facts.has_seen_more = true;
    } else {
      facts.seen[facts.seen[0] != nullptr ? 1 : 0] = klass;
    }
  }
  if (facts.has_seen_more && facts.seen[1] == nullptr) facts.seen[0] = nullptr;
}

std::vector<uint8_t> encode_profile(Method& method) {
  recall_history(method);
  const Profile stored(method);
  std::vector<uint8_t> sites((method.code->site_count + 7) / 8);
  std::vector<bool> has_receivers(method.code->site_count);
  for_each_site(method, [&](uint32_t pc, Site& /*site*/) {
    const Instruction instruction(method, pc);
    has_receivers[instruction.site()] = notes_receivers(instruction.op());
  });
  ByteWriter all_receivers;
  for (uint32_t number = 0; number < method.code->site_count; ++number) {
    const Site& site = method.sites.get()[number];
    if (site.record != 0 || stored.has_run(number)) sites[number / 8] |= 1 << (number % 8);
    if (!has_receivers[number]) continue;
    Receivers receivers = stored.receivers_at(number);
    add_live_receivers(site, receivers);
    if (receivers.count == 0) continue;
    all_receivers.number(number);
    all_receivers.number(receivers.count);
    for (const Receiver& receiver : receivers.known()) all_receivers.fixed(receiver);
  }
  ByteWriter out;
  out.number(method.compiler_history & kStoredTraits);
  out.run(sites);
  out.run(all_receivers.bytes);
  ByteWriter traps;
  for_each_trap(method, [&](uint32_t pc, uint32_t mask) {
    traps.number(pc);
    traps.number(mask);
  });
  out.run(traps.bytes);
  return std::move(out.bytes);
}

}  // namespace dewar::compiler
