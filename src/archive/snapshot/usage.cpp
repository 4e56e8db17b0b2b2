// Listing what a run used, and preparing the same without running it.
#include "archive/snapshot/usage.h"

#include <algorithm>
#include <cstring>

#include "base/options.h"
#include "base/text.h"
#include "classfile/bytecodes.h"
#include "interpreter/site.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/modules.h"
#include "runtime/classes/records.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

constexpr int32_t kUnattendedCalls = 100;

size_t size_of(const RegisterCode& code) {
  return address_of(code.positions().data() + code.position_count) - address_of(&code);
}

// An operand can look the same, and then a method is translated in vain.
bool may_have_dynamic_call(const Method& method) {
  if (method.is(kAbstract) || method.is(kNative)) return false;
  const Bytes bytecode = method.holder->image->code(method.image()).bytecode;
  return std::ranges::count(bytecode, static_cast<uint8_t>(Bytecode::Invokedynamic)) != 0;
}

// Resolves what the site names. It links the site too, unless that takes a class's initialiser or a bootstrap method.
Throws<void> prepare_site(Thread& thread, Method& method, uint32_t pc, const Site& site) {
  Class* from = method.holder;
  switch (from->image->tag(site.constant_index)) {
    case ConstantTag::Class: TRY(resolve_class(thread, from, site.constant_index)); break;
    case ConstantTag::Field: TRY(resolve_field(thread, from, site.constant_index)); break;
    case ConstantTag::Method:
    case ConstantTag::InterfaceMethod: TRY(resolve_method(thread, from, site.constant_index)); break;
    case ConstantTag::String:
    case ConstantTag::Unusable: break;
    default: return {};
  }
  const Op op = Instruction(method, pc).op();
  if (op == Op::InvokeLinked) return {};
  if (const Site linked = peek_site(method, pc); linked.link != 0) {
    const Class* needed = class_to_initialize(op, linked);
    if (needed != nullptr && !needed->is_initialized()) return {};
  } else if (op != Op::LoadConstant && op != Op::NewArray) {
    return {};
  }
  TRY(link_site(thread, method, pc));
  return {};
}

// `sites_run` is empty for all.
void for_each_site_run(Method& method, std::string_view sites_run, FunctionRef<void(uint32_t, Site&)> visit) {
  if (method.is(kAbstract) || translate(method) == nullptr) return;
  for_each_site(method, [&](uint32_t pc, Site& site) {
    const auto position = static_cast<size_t>(&site - method.sites.get());
    if (position >= sites_run.size() || sites_run[position] == '1') visit(pc, site);
  });
}

}  // namespace

std::string describe_usage() {
  std::vector<const Class*> classes;
  for_each_class([&](const Class& klass) {
    if (klass.image != nullptr && !klass.is_hidden && module_name_of(klass) == "java.base") classes.push_back(&klass);
  });
  std::ranges::sort(classes, {}, &Class::id);
  std::string usage;
  for (const Class* klass : classes) {
    usage += format("{}\n", klass->name());
    for (const Method& method : klass->methods) {
      if (!method.has_run) continue;
      usage += format(" {} ", method.index());
      for (const Site& site : std::span(method.sites.get(), method.code->site_count)) {
        // An initialiser's sites stay unlinked where they name its own class, though they ran.
        usage += site.link != 0 || method.name() == "<clinit>" ? '1' : '0';
      }
      usage += '\n';
    }
  }
  return usage + '\n';
}

Throws<void> Usage::load_classes_that_ran(Thread& thread, std::string_view run) {
  std::string_view name;
  while (!run.empty()) {
    std::string_view line = take_until(run, '\n');
    if (!take_prefix(line, " ")) {
      name = line;
    } else if (Class* klass = TRY(try_load_class(thread, bootstrap_loader(), name))) {
      const uint64_t number = parse_size(take_until(line, ' ')).value_or(UINT64_MAX);
      if (number < klass->methods.size()) methods_.push_back({&klass->methods[number], line});
    }
  }
  return {};
}

// The translator puts each method's sites next to its code, so it works in an arena that is then given up.
void Usage::translate_methods() {
  RecordArena& arena = bootstrap_loader()->arena;
  const RecordArena lasting = std::exchange(arena, {});
  std::vector<Method*> translated;
  size_t code_bytes = 0;
  size_t site_count = 0;
  size_t hot_site_count = 0;
  for (size_t index = 0; index < methods_.size(); ++index) {
    Method& method = *methods_[index].method;
    if (method.code != nullptr || method.is(kAbstract) || translate(method) == nullptr) continue;
    translated.push_back(&method);
    code_bytes += size_of(*method.code);
    site_count += method.code->site_count;
    if (index < first_run_count_) hot_site_count = site_count;
  }
  RecordArena scratch = std::exchange(arena, lasting);

  Site* sites = arena.make_span<Site>(site_count).begin();
  auto* code = static_cast<std::byte*>(arena.allocate(code_bytes));
  hot_records_.push_back({address_of(sites), hot_site_count * sizeof(Site)});
  for (Method* method : translated) {
    const size_t count = method->code->site_count;
    const size_t size = size_of(*method->code);
    std::copy_n(method->sites.get(), count, sites);
    std::memcpy(code, method->code, size);
    method->sites = std::exchange(sites, sites + count);
    method->code = reinterpret_cast<const RegisterCode*>(std::exchange(code, code + size));
  }
  scratch.release();
}

Throws<void> Usage::lay_out(Thread& thread, std::string_view text) {
  const size_t first_end = std::min(text.find("\n\n"), text.size());
  TRY(load_classes_that_ran(thread, text.substr(0, first_end)));
  first_run_count_ = methods_.size();
  hot_records_.push_back({kRecordRegion.start, RecordArena::region_extent()});
  TRY(load_classes_that_ran(thread, text.substr(first_end)));
  while (!text.empty()) {
    const std::string_view line = take_until(text, '\n');
    if (!line.empty() && !line.starts_with(' ')) TRY(try_load_class(thread, bootstrap_loader(), line));
  }
  for_each_class([&](Class& klass) {
    if (klass.image != nullptr) classes_.push_back(&klass);
  });
  std::ranges::sort(classes_, {}, &Class::id);
  // Linking allocates what few runs touch, so it comes after all the loading.
  for (Class* klass : classes_) TRY(link_class(thread, klass));
  translate_methods();
  return {};
}

void Usage::link_dynamic_calls(Thread& thread) const {
  const auto link = [&](Method& method, std::string_view sites_run) {
    for_each_site_run(method, sites_run, [&](uint32_t pc, const Site& /*site*/) {
      if (Instruction(method, pc).op() == Op::InvokeLinked && !link_site(thread, method, pc).ok())
        take_exception(thread);
    });
  };
  for (const UsedMethod& used : methods_) link(*used.method, used.sites_run);
  // Linking a lambda costs as much as a thousand calls, so here no training is trusted to have found them all.
  for (Class* klass : classes_) {
    if (!klass->name().starts_with("java/util/") && !klass->name().starts_with("java/time/")) continue;
    for (Method& method : klass->methods) {
      if (may_have_dynamic_call(method)) link(method, {});
    }
  }
}

void Usage::postpone_attention() const {
  for (const UsedMethod& used : std::span(methods_).first(first_run_count_)) {
    if (used.method->code != nullptr) used.method->countdown = kUnattendedCalls;
  }
}

void restore_attention_if_needed() {
  const bool compiles_early =
      !options.UseInterpreter || options.StressDeopt || options.CompileThreshold <= kUnattendedCalls;
  if (!compiles_early && options.RecordUsage.empty()) return;
  for_each_class([](Class& klass) {
    for (Method& method : klass.methods) {
      if (method.countdown != 0) method.countdown = 0;  // A store would copy the page.
    }
  });
}

void Usage::link_sites(Thread& thread) const {
  const auto link = [&](Method& method, std::string_view sites_run) {
    // An initialiser that has run will not run again.
    if (method.holder->is_initialized() && method.name() == "<clinit>") return;
    for_each_site_run(method, sites_run, [&](uint32_t pc, const Site& site) {
      if (!prepare_site(thread, method, pc, site).ok()) take_exception(thread);
    });
  };
  for (const UsedMethod& used : methods_) link(*used.method, used.sites_run);
}

}  // namespace dewar
