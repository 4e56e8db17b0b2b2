// Listing what a run used, and preparing the same without running it.
#include "archive/snapshot/usage.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "interpreter/site.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/modules.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

// Resolves what the site names. It links the site too, unless that would take a class's initialiser or a bootstrap
// method.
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
    if (const Class* needed = class_to_initialize(op, linked); needed != nullptr && !needed->is_initialized())
      return {};
  } else if (op != Op::LoadConstant && op != Op::NewArray) {
    return {};
  }
  TRY(link_site(thread, method, pc));
  return {};
}

void prepare_method(Thread& thread, Class& klass, std::string_view line) {
  const uint64_t number = parse_size(take_until(line, ' ')).value_or(UINT64_MAX);
  if (number >= klass.methods.size()) return;
  Method& method = klass.methods[number];
  // An initialiser that has run will not run again.
  if (method.is(kAbstract) || (klass.is_initialized() && method.name() == "<clinit>") || translate(method) == nullptr)
    return;
  for_each_site(method, [&](uint32_t pc, Site& site) {
    const auto position = static_cast<size_t>(&site - method.sites.get());
    if (position < line.size() && line[position] == '1' && !prepare_site(thread, method, pc, site).ok())
      take_exception(thread);
  });
}

}  // namespace

std::string describe_usage() {
  std::vector<const Class*> classes;
  for_each_class([&](const Class& klass) {
    if (klass.image != nullptr && !klass.is_hidden && module_name_of(klass) == "java.base") classes.push_back(&klass);
  });
  // In the order of loading, which puts what most programs need on the same pages.
  std::ranges::reverse(classes);
  std::string usage;
  for (const Class* klass : classes) {
    usage += format("{}\n", klass->name());
    for (const Method& method : klass->methods) {
      if (method.code == nullptr) continue;
      usage += format(" {} ", method.index());
      for (const Site& site : std::span(method.sites.get(), method.code->site_count)) {
        // An initialiser's sites stay unlinked where they name its own class, though they ran.
        usage += site.link != 0 || method.name() == "<clinit>" ? '1' : '0';
      }
      usage += '\n';
    }
  }
  return usage;
}

Throws<void> prepare_usage(Thread& thread, std::string_view usage) {
  Class* klass = nullptr;
  while (!usage.empty()) {
    std::string_view line = take_until(usage, '\n');
    if (!take_prefix(line, " ")) {
      klass = TRY(try_load_class(thread, bootstrap_loader(), line));
      if (klass != nullptr) TRY(link_class(thread, klass));
    } else if (klass != nullptr) {
      prepare_method(thread, *klass, line);
    }
  }
  return {};
}

}  // namespace dewar
