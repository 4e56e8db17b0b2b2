// What each diagnostic command does.
#include "services/commands/commands.h"

#include "base/arguments.h"
#include "base/calendar.h"
#include "base/files.h"
#include "base/system.h"
#include "gc/access.h"
#include "runtime/calls.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/named_fields.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "services/class_histogram.h"
#include "services/collection_history.h"
#include "services/heap_dump/heap_dump.h"
#include "services/identity.h"
#include "services/management_agent.h"
#include "services/memory_pools.h"
#include "services/settings.h"
#include "services/thread_dump.h"

namespace dewar {
namespace {

using Text = Throws<std::string>;
using enum CommandParameter::Use;
using Type = CommandParameter::Type;

Throws<Object*> call_library(Thread& thread, std::string_view holder, std::string_view name,
                             std::string_view descriptor) {
  Class* klass = TRY(load_class(thread, bootstrap_loader(), holder));
  return TRY(call_static(thread, klass, name, descriptor)).as<Object*>();
}

Text class_histogram_command(Thread& thread, const CommandArguments& arguments) {
  return class_histogram(thread, !arguments.flag("-all"));
}

Text finalizer_info(Thread& thread, const CommandArguments& /*arguments*/) {
  Array* entries = as_array(TRY(call_library(thread, "java/lang/ref/FinalizerHistogram", "getFinalizerHistogram",
                                             "()[Ljava/lang/ref/FinalizerHistogram$Entry;")));
  if (entries->length == 0) return "No instances waiting for finalization found\n";
  std::string text =
      "Unreachable instances waiting for finalization\n#instances  class name\n-----------------------\n";
  for (int32_t index = 0; index < entries->length; ++index) {
    Object* entry = get_element(entries, index);
    text += format("{:10}  {}\n", entry->field<int32_t>(offset_of(entry->klass(), "instanceCount")),
                   text_of(get_reference(entry, offset_of(entry->klass(), "className"))));
  }
  return text;
}

Text heap_dump(Thread& thread, const CommandArguments& arguments) {
  const uint64_t level = arguments.number("-gz");
  if (arguments.has("-gz") && (level < 1 || level > 9)) {
    return raise(thread, KnownClass::IllegalArgumentException, "Compression level out of range (1-9): {}", level);
  }
  const HeapDumpRequest request{arguments.text("filename"), !arguments.flag("-all"), static_cast<int>(level)};
  return announce_heap_dump(request) + describe_heap_dump(request, dump_heap(thread, request));
}

Text heap_info(Thread& /*thread*/, const CommandArguments& /*arguments*/) {
  std::string text;
  const auto add = [&](std::string_view indent, std::string_view name, const MemoryUsage& usage) {
    text += format("{}{:<22} total {}K, used {}K", indent, name, usage.committed / kKiB, usage.used / kKiB);
    text += usage.maximum != MemoryUsage::kUndefined ? format(", max {}K\n", usage.maximum / kKiB) : "\n";
  };
  add(" ", "heap", heap_usage());
  const std::vector<MemoryPool> pools = memory_pools();
  for (const bool of_heap : {true, false}) {
    for (const MemoryPool& pool : pools) {
      if (pool.is_heap() == of_heap) add(of_heap ? "  " : " ", pool.name, pool.current);
    }
  }
  return text;
}

Text collect(Thread& thread, const CommandArguments& /*arguments*/) {
  collect_for_tool(thread, "Diagnostic Command");
  return "Command executed successfully\n";
}

Text run_finalization(Thread& thread, const CommandArguments& /*arguments*/) {
  TRY(call_library(thread, "java/lang/System", "runFinalization", "()V"));
  return "Command executed successfully\n";
}

Text start_local_agent(Thread& thread, const CommandArguments& /*arguments*/) {
  TRY(start_local_management_agent(thread));
  return "Command executed successfully\n";
}

constexpr CommandParameter kRemoteAgent[] = {
    {"config.file", "A file of further settings", Type::Text},
    {"jmxremote.host", "The address to listen on; by default, every one", Type::Text},
    {"jmxremote.port", "The port of the RMI registry", Type::Text},
    {"jmxremote.rmi.port", "The port of the connector", Type::Text},
    {"jmxremote.authenticate", "Whether clients must log in; by default, true", Type::Text},
    {"jmxremote.password.file", "The users' passwords", Type::Text},
    {"jmxremote.access.file", "What each user may do", Type::Text},
    {"jmxremote.login.config", "A JAAS entry to use instead of the passwords", Type::Text},
    {"jmxremote.ssl", "Whether the connector uses TLS; by default, true", Type::Text},
    {"jmxremote.registry.ssl", "Whether the registry does", Type::Text},
    {"jmxremote.ssl.config.file", "A file of javax.net.ssl properties", Type::Text},
    {"jmxremote.ssl.enabled.cipher.suites", "The cipher suite", Type::Text},
    {"jmxremote.ssl.enabled.protocols", "The version of TLS", Type::Text},
    {"jmxremote.ssl.need.client.auth", "Whether clients need a certificate", Type::Text},
};

Text start_remote_agent(Thread& thread, const CommandArguments& arguments) {
  std::string settings;
  for (const CommandParameter& each : kRemoteAgent) {
    if (arguments.has(each.name)) settings += format("com.sun.management.{}={},", each.name, arguments.text(each.name));
  }
  TRY(start_remote_management_agent(thread, settings));
  return "Command executed successfully\n";
}

Text stop_remote_agent(Thread& thread, const CommandArguments& /*arguments*/) {
  TRY(stop_remote_management_agent(thread));
  return "Command executed successfully\n";
}

Text agent_status(Thread& thread, const CommandArguments& /*arguments*/) { return management_agent_status(thread); }

Text print_threads(Thread& thread, const CommandArguments& arguments) {
  return dump_threads(thread, {.synchronizers = arguments.flag("-l"), .allocation = arguments.flag("-e")});
}

Text command_line(Thread& /*thread*/, const CommandArguments& /*arguments*/) {
  const std::string arguments = joined_vm_arguments();
  const std::string_view launcher = given_property("sun.java.launcher");
  return format("VM Arguments:\n{}java_command: {}\njava_class_path (initial): {}\nLauncher Type: {}\n",
                arguments.empty() ? "" : format("jvm_args: {} \n", arguments), given_property("sun.java.command"),
                given_property("java.class.path"), launcher.empty() ? "generic" : launcher);
}

Text mappings(Thread& /*thread*/, const CommandArguments& /*arguments*/) {
  return "Dynamic libraries:\n" + read_text_file("/proc/self/maps").value_or("/proc/self/maps cannot be read\n");
}

Text flags(Thread& /*thread*/, const CommandArguments& arguments) {
  return arguments.flag("-all") ? table_of_all_options() : line_of_chosen_options();
}

Text set_flag(Thread& thread, const CommandArguments& arguments) {
  TRY(set_option(thread, arguments.text("flag name"), arguments.text("string value"), OptionOrigin::Attach));
  return "Command executed successfully\n";
}

Text properties(Thread& thread, const CommandArguments& /*arguments*/) { return system_properties_text(thread); }

Text uptime(Thread& /*thread*/, const CommandArguments& arguments) {
  return format("{}{:.3f} s\n", arguments.flag("-date") ? format_time(wall_clock_nanoseconds(), "%FT%T%z: ") : "",
                static_cast<double>(uptime_nanoseconds()) / 1e9);
}

Text version(Thread& /*thread*/, const CommandArguments& /*arguments*/) {
  return format("{} version {}\nJDK {}\n", kVmName, vm_version(), library_version());
}

Text help(Thread& thread, const CommandArguments& arguments) {
  if (arguments.has("command name")) {
    return describe_command(*TRY(find_command(thread, arguments.text("command name"), CommandSource::Attach)));
  }
  const bool is_long = arguments.flag("-all");
  std::string text = is_long ? "" : "The following commands are available:\n";
  for (const Command& command : all_commands()) {
    text += is_long ? format("{}\n\t{}\n\n", command.name, command.description) : format("{}\n", command.name);
  }
  return is_long ? text : text + "\nFor more information about a specific command use 'help <command>'.\n";
}

constexpr CommandParameter kAll{"-all", "Include unreachable objects, rather than collect first"};
constexpr CommandParameter kHistogram[] = {kAll, {"-parallel", "Ignored: one thread counts", Type::Integer}};
constexpr CommandParameter kHeapDump[] = {{"filename", "A file that does not exist yet", Type::Text, Required},
                                          kAll,
                                          {"-gz", "Compress, at a level from 1 to 9", Type::Integer}};
constexpr CommandParameter kThreads[] = {{"-l", "Show the locks of java.util.concurrent"},
                                         {"-e", "Show what each thread has allocated"}};
constexpr CommandParameter kFlags[] = {{"-all", "Show every option"}};
constexpr CommandParameter kSetFlag[] = {{"flag name", "A manageable option", Type::Text, Required},
                                         {"string value", "Its new value", Type::Text, Optional}};
constexpr CommandParameter kUptime[] = {{"-date", "Put the date first"}};
constexpr CommandParameter kHelp[] = {{"command name", "The command to describe", Type::Text, Optional},
                                      {"-all", "Describe every command"}};

constexpr const char* kLow = "Low";
constexpr const char* kWholeHeap = "High: stops the program for a time that grows with the heap";
using enum Command::Access;
constexpr Command kCommands[] = {
    {"GC.class_histogram", "Count objects by class.", kWholeHeap, Monitor, class_histogram_command, kHistogram},
    {"GC.finalizer_info", "Count the objects that wait for finalization.", "Medium", Monitor, finalizer_info},
    {"GC.heap_dump", "Write the heap to a file, in HPROF.", kWholeHeap, AttachOnly, heap_dump, kHeapDump},
    {"GC.heap_info", "Show the size and use of each memory pool.", kLow, Monitor, heap_info},
    {"GC.run", "Collect the whole heap.", kWholeHeap, Control, collect},
    {"GC.run_finalization", "Call System.runFinalization().", "Medium", Control, run_finalization},
    {"ManagementAgent.start", "Start JMX on a port.", kLow, AttachOnly, start_remote_agent, kRemoteAgent},
    {"ManagementAgent.start_local", "Start JMX for tools on this machine.", kLow, AttachOnly, start_local_agent},
    {"ManagementAgent.status", "Show where JMX listens.", kLow, Monitor, agent_status},
    {"ManagementAgent.stop", "Stop JMX on that port.", kLow, AttachOnly, stop_remote_agent},
    {"Thread.print", "Show every thread's stack and locks.", "Medium", Monitor, print_threads, kThreads},
    {"VM.command_line", "Show how the VM was started.", kLow, Monitor, command_line},
    {"VM.dynlibs", "Show the mappings of the process.", kLow, Monitor, mappings},
    {"VM.flags", "Show the options that were given or chosen.", kLow, Monitor, flags, kFlags},
    {"VM.set_flag", "Change a manageable option.", kLow, Control, set_flag, kSetFlag},
    {"VM.system_properties", "Show the system properties.", kLow, Control, properties},
    {"VM.uptime", "Show how long the VM has run.", kLow, Monitor, uptime, kUptime},
    {"VM.version", "Show the versions of the VM and the JDK.", kLow, Monitor, version},
    {"help", "List the commands, or describe one.", kLow, Monitor, help, kHelp},
};

}  // namespace

std::span<const Command> all_commands() { return kCommands; }

}  // namespace dewar
