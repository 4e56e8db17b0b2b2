// What the writer and the reader of stored code must agree on.
#include "compiler/stored/format.h"

#include "base/arguments.h"
#include "base/format.h"
#include "base/options.h"
#include "gc/access.h"

namespace dewar::compiler {

StoredMethod::StoredMethod(const uint8_t* at) {
  MapReader reader(at);
  revisions = reader.number();
  delays = reader.number();
  is_lukewarm = reader.number() != 0;
  profile = reader.run();
  version_count = reader.number();
  for (Bytes& version : std::span(versions, version_count)) version = reader.run();
}

void StoredMethod::write(ByteWriter& out) const {
  out.number(revisions);
  out.number(delays);
  out.number(is_lukewarm ? 1 : 0);
  out.run(profile);
  out.number(version_count);
  for (const Bytes version : std::span(versions, version_count)) out.run(version);
}

// The build and the JDK are the archive's concern; the processor's features are assumptions.
uint32_t compilation_context() {
  static const uint32_t context = [] {
    std::string text = format("{} {} {} {} {} {}", std::to_underlying(barrier_kind()), options.UseBiasedLocking,
                              options.Inline, options.UseIntrinsics, options.UseFullEffort, options.OptimizeThreshold);
    for (const PatchedModule& patch : vm_arguments.patched_modules) text += patch.module;
    return std::hash<std::string_view>{}(text);
  }();
  return context;
}

Class* supertype_at(const Class& klass, uint32_t position) {
  for (Class* super = klass.super; super != nullptr; super = super->super) {
    if (position-- == 0) return super;
  }
  return position < klass.all_interfaces.size() ? klass.all_interfaces[position].get() : nullptr;
}

}  // namespace dewar::compiler
