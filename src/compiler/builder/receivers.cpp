// Guessing the class of an object from those that were seen in its place. Each guess is checked.
#include <algorithm>

#include "compiler/builder/builder.h"
#include "compiler/policy.h"

namespace dewar::compiler {
namespace {

constexpr float kLeastShare = 0.1F;

bool can_receive(Class* klass, const Method& resolved, const SiteFacts& site) {
  return klass != nullptr && klass->is_subtype_of(resolved.holder) &&
         (site.named_interface == nullptr || klass->is_subtype_of(site.named_interface));
}

}  // namespace

// These two return whether the guesses cover every class that was seen.
bool Builder::guess_from_site(Method* resolved, const SiteFacts& site, Node* receiver, List<Guess>& guesses) {
  const auto consider = [&](Class* klass, bool is_exact, float share) {
    Method* target = can_receive(klass, *resolved, site) ? program.only_target({klass, is_exact}, resolved) : nullptr;
    if (target == nullptr || (!has_intrinsic(*target) && !reason_not_to_inline(*target, share).empty())) return false;
    guesses.push_back({is_instance(receiver, klass, is_exact ? kExactClass : 0), target, share});
    return true;
  };
  constexpr float kMost = 0.99F;
  if (site.seen[0] != nullptr && site.seen[1] == nullptr) return consider(site.seen[0], true, kMost);
  if (resolved->holder->is(kInterface) && consider(program.likely_implementor(resolved->holder), false, kMost)) {
    return true;
  }
  // Even where the method has seen many classes, this caller may use one of them, and the profile should follow it.
  if (site.has_seen_more && graph.effort != Effort::Profiling) return false;
  const bool has_first = consider(site.seen[0], true, kMost / 2);
  return consider(site.seen[1], true, kMost / 2) && has_first && !site.has_seen_more;
}

std::optional<bool> Builder::guess_from_profile(Method* resolved, const SiteFacts& site, Node* receiver,
                                                List<Guess>& guesses) {
  if (samples() == nullptr) return std::nullopt;
  const Samples::Classes seen = samples()->classes(scope_->step->instruction.pc());
  if (seen.total == 0) return std::nullopt;
  bool is_complete = seen.is_complete && seen.total >= conclusive_chances() / 4;
  for (const auto& [id, objects] : seen.rows) {
    Class* klass = program.sampled_class(id);
    Method* target = can_receive(klass, *resolved, site) ? program.only_target({klass, true}, resolved) : nullptr;
    if (target == nullptr) {
      is_complete = false;
      continue;
    }
    // Classes that inherit one method share a guess.
    const auto same = std::ranges::find(guesses, target, &Guess::target);
    if (same != guesses.end() && can_receive(target->holder, *resolved, site) &&
        program.only_target({target->holder}, resolved) == target) {
      *same = {is_instance(receiver, target->holder), target, same->share + (objects / seen.total)};
    } else {
      guesses.push_back({is_instance(receiver, klass, kExactClass), target, objects / seen.total});
    }
  }
  // Without inlining, a guess pays only by sparing a dispatch altogether.
  const bool is_only = is_complete && guesses.size() == 1;
  const size_t dropped = std::erase_if(guesses, [&](const Guess& guess) {
    if (is_only || has_intrinsic(*guess.target)) return false;
    return (guess.share < kLeastShare && !is_complete) || !reason_not_to_inline(*guess.target, guess.share).empty();
  });
  return is_complete && dropped == 0;
}

// Returns false, in the block for all other classes, if those need a real dispatch.
bool Builder::speculate_on_receiver(Method* resolved, const SiteFacts& site, Arguments arguments, List<Edge>& results) {
  count_class(arguments[0]);
  List<Guess> guesses;
  std::optional<bool> is_complete = guess_from_profile(resolved, site, arguments[0], guesses);
  if (!is_complete) is_complete = guess_from_site(resolved, site, arguments[0], guesses);
  const bool deoptimizes = *is_complete && graph.effort != Effort::Profiling && may_speculate(Trap::Speculation);
  float remaining = 1;
  for (const Guess& guess : guesses) {
    Block* otherwise = &nowhere_;
    if (deoptimizes && &guess == &guesses.back()) {
      guard(guess.check, Trap::Speculation);
    } else {
      const Fork ways = fork(!guess.check, remaining > guess.share ? 1 - (guess.share / remaining) : 0);
      block = ways.no;
      otherwise = ways.yes;
      remaining -= guess.share;
    }
    leave(results, call_exactly(guess.target, arguments));
    block = otherwise;
  }
  return is_dead();
}

// Before a type test. Comparing with the one class seen here is quicker, and tells more.
void Builder::speculate_on_operand(Node* object, Class* wanted, const SiteFacts& site) {
  count_class(object);
  if (graph.effort == Effort::Profiling || !may_speculate(Trap::Speculation)) return;
  Class* only = wanted->depth == Class::kDisplaySize && site.seen[1] == nullptr ? site.seen[0] : nullptr;
  if (samples() != nullptr) {
    const Samples::Classes seen = samples()->classes(scope_->step->instruction.pc());
    const bool is_single = seen.rows.size() == 1 && seen.is_complete && seen.total >= conclusive_chances();
    if (is_single) only = program.sampled_class(seen.rows[0].id);
  }
  if (only == nullptr || (wanted->depth < Class::kDisplaySize && !only->is_subtype_of(wanted))) return;
  guard({Predicate::Castable, object, graph.record(only), kExactClass}, Trap::Speculation);
}

}  // namespace dewar::compiler
