// Looks classes and methods up in synchronization.def.
#include "runtime/probes/library_rules.h"

#include <algorithm>

#include "base/arguments.h"
#include "base/text.h"
#include "runtime/classes/records.h"

namespace dewar {
namespace {

enum class RuleKind : uint8_t { Class, Method, Call, Site };

// The names are patterns; one that the kind has no use for is empty.
struct Rule {
  RuleKind kind{};
  std::string_view holder, method, callee;
  ProbeEffect effect = ProbeEffect::None;
  SyncTrait trait = SyncTrait::Plain;
};

constexpr Rule kRules[] = {
#define CLASS_RULE(holder, trait) {RuleKind::Class, holder, "", "", ProbeEffect::None, SyncTrait::trait},
#define METHOD_RULE(holder, name, effect) {RuleKind::Method, holder, name, "", ProbeEffect::effect},
#define CALL_RULE(holder, name, effect) {RuleKind::Call, holder, name, "", ProbeEffect::effect},
#define SITE_RULE(holder, name, callee, effect) {RuleKind::Site, holder, name, callee, ProbeEffect::effect},
#include "model/jdk17/synchronization.def"
};

bool matches(std::string_view pattern, std::string_view name) {
  if (!pattern.ends_with('*')) return name == pattern;
  pattern.remove_suffix(1);
  return take_prefix(name, pattern) && !name.contains('/');
}

// The first that applies, or else one that does nothing.
Rule rule_for(RuleKind kind, std::string_view holder, std::string_view method = {}, std::string_view callee = {}) {
  const Rule* found = std::ranges::find_if(kRules, [&](const Rule& rule) {
    return rule.kind == kind && matches(rule.holder, holder) && matches(rule.method, method) &&
           matches(rule.callee, callee);
  });
  return found != std::end(kRules) ? *found : Rule{};
}

}  // namespace

SyncTrait sync_trait_of(const Class& klass) { return rule_for(RuleKind::Class, klass.name()).trait; }

ProbeEffect effect_of_entering(const Method& method) {
  return rule_for(RuleKind::Method, method.holder->name(), method.name()).effect;
}

ProbeEffect effect_of_calling(std::string_view class_name, std::string_view method_name) {
  return rule_for(RuleKind::Call, class_name, method_name).effect;
}

ProbeEffect effect_before_call(const Method& caller, std::string_view callee_name) {
  return rule_for(RuleKind::Site, caller.holder->name(), caller.name(), callee_name).effect;
}

bool is_programs_own(const Class& klass) {
  if (klass.image == nullptr || klass.is_hidden || klass.loader->kind == Loader::Kind::Reflection) return false;
  const Module& module = *klass.package->module;
  if (!module.is_of_jdk()) return !klass.loader->is_privileged();
  // A source file is run by way of the compiler's module.
  static const bool runs_source = given_property("sun.java.command").contains("/com.sun.tools.javac.launcher.Main");
  return !runs_source && module.name() == given_property("jdk.module.main");
}

}  // namespace dewar
