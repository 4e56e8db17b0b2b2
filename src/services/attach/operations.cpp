// The operations that jstack, jmap and jinfo send. Most are older spellings of a diagnostic command.
#include "services/attach/operations.h"

#include <fcntl.h>

#include <cerrno>
#include <cstring>

#include "base/files.h"
#include "base/options.h"
#include "runtime/objects/exceptions.h"
#include "services/class_histogram.h"
#include "services/commands/commands.h"
#include "services/settings.h"
#include "services/thread_dump.h"

namespace dewar {
namespace {

using Text = Throws<std::string>;

Text dump_heap_to(Thread& thread, const std::string& path, const std::string& scope, const std::string& level) {
  CommandArguments arguments;
  arguments.set("filename", path);
  if (scope == "-all") arguments.set("-all", "true");
  if (!level.empty()) arguments.set("-gz", level);
  return TRY(find_command(thread, "GC.heap_dump", CommandSource::Attach))->run(thread, arguments);
}

Text inspect_heap(Thread& thread, const std::string& scope, const std::string& path) {
  std::string histogram = class_histogram(thread, scope != "-all");
  if (path.empty()) return histogram;
  const SafeRegion safe(thread);
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (file && write_fully(file.number(), histogram)) return format("Heap inspection file created: {}\n", path);
  return format("Unable to create {}: {}\n", path, strerror(errno));
}

std::string print_flag(const std::string& name) {
  const OptionRow* row = find_option(name);
  return row != nullptr ? as_argument(*row) + '\n' : format("no such flag '{}'\n", name);
}

Text load_agent(Thread& thread, const std::string& library, const std::string& is_path,
                const std::string& agent_options) {
  if (!options.EnableDynamicAgentLoading) {
    return "Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM.\n";
  }
  return attach_agent(thread, library, is_path == "true", agent_options);
}

}  // namespace

Text perform(Thread& thread, const AttachRequest& request) {
  const std::string& operation = request.operation;
  const auto& [first, second, third] = request.arguments;
  if (operation == "jcmd") return run_command(thread, first, CommandSource::Attach);
  if (operation == "threaddump") {
    return dump_threads(thread, {.synchronizers = first.contains('l'), .allocation = first.contains('e')});
  }
  if (operation == "dumpheap") return dump_heap_to(thread, first, second, third);
  if (operation == "inspectheap") return inspect_heap(thread, first, second);
  if (operation == "properties") return system_properties_text(thread);
  if (operation == "agentProperties") return agent_properties_text(thread);
  if (operation == "printflag") return print_flag(first);
  if (operation == "load") return load_agent(thread, first, second, third);
  if (operation == "setflag") {
    TRY(set_option(thread, first, second, OptionOrigin::Attach));
  } else if (operation == "datadump") {
    print_thread_dump(thread);
  } else {
    return raise(thread, KnownClass::IllegalArgumentException, "Operation {} not recognized!", operation);
  }
  return std::string();
}

}  // namespace dewar
