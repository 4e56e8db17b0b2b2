// Names and versions.
#include "services/identity.h"

#include "base/arguments.h"
#include "base/format.h"
#include "base/options.h"
#include "base/system.h"
#include "runtime/classes/named_fields.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/crash_report.h"

namespace dewar {
namespace {

std::string library_constant(std::string_view name) {
  return text_of(get_static(loaded_boot_class(kLibraryVersionClass), name));
}

}  // namespace

std::string library_version() { return library_constant("VERSION_NUMBER"); }

std::string vm_version() {
  return format("{}+{}-dewar-{}", library_version(), library_constant("VERSION_BUILD"), dewar_version());
}

std::string_view execution_mode() {
  if (!options.UseCompiler) return "interpreted mode";
  return options.UseInterpreter ? "mixed mode" : "compiled mode";
}

std::string joined_vm_arguments() {
  std::string text;
  for (const std::string& argument : vm_arguments.given) text.append(text.empty() ? "" : " ").append(argument);
  return text;
}

int64_t start_time_milliseconds() {
  static const int64_t start = (wall_clock_nanoseconds() - uptime_nanoseconds()) / 1'000'000;
  return start;
}

}  // namespace dewar
