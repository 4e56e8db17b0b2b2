// Gives each of the VM's arguments its meaning. docs/options.md is the user's view of this file.
#include "base/arguments.h"

#include <algorithm>

#include "base/argument_sources.h"
#include "base/check.h"
#include "base/format.h"
#include "base/hotspot_options.h"
#include "base/log_options.h"
#include "base/option_table.h"
#include "base/options.h"
#include "base/text.h"

namespace dewar {

[[clang::no_destroy]] Arguments vm_arguments;

namespace {

// Arguments that stand for others, separated by spaces. One that stands for nothing only tunes HotSpot.
struct Synonym {
  std::string_view argument;
  std::string_view meaning;
};
constexpr Synonym kSynonyms[] = {
    {"-Xint", "-XX:-UseCompiler -XX:+UseInterpreter"},
    {"-Xmixed", "-XX:+UseCompiler -XX:+UseInterpreter"},
    {"-Xcomp", "-XX:+UseCompiler -XX:-UseInterpreter -XX:-BackgroundCompilation"},
    {"-Xbatch", "-XX:-BackgroundCompilation"},
    {"-Xnoclassgc", "-XX:-ClassUnloading"},
    {"-Xrs", "-XX:+ReduceSignalUsage"},
    {"-Xcheck:jni", "-XX:+CheckJNICalls"},
    {"--enable-preview", "-XX:+EnablePreview"},
    {"-Xverify:none", "-XX:-BytecodeVerificationLocal -XX:-BytecodeVerificationRemote"},
    {"-Xverify:remote", "-XX:-BytecodeVerificationLocal -XX:+BytecodeVerificationRemote"},
    {"-Xverify:all", "-XX:+BytecodeVerificationLocal -XX:+BytecodeVerificationRemote"},
    {"-Xverify", "-Xverify:all"},
    {"-Xfuture", "-Xverify:all"},
    {"-Xlog", "-Xlog:all"},
    {"-verbose", "-verbose:class"},
    {"-verbose:class", "-Xlog:class+load,class+unload"},
    {"-verbose:gc", "-XX:+PrintGC"},
    {"-verbose:jni", "-Xlog:jni+resolve=debug"},
    {"-verbose:module", "-Xlog:module+load"},
    {"-XX:+VerifyAfterGC", "-XX:+VerifyHeap"},
    {"-XX:+VerifyBeforeGC", "-XX:+VerifyHeap"},
    {"-XX:+DumpPerfMapAtExit", "-XX:+WritePerfMap"},
    {"-XX:TieredStopAtLevel=0", "-Xint"},
    {"-XX:StartFlightRecording", "-XX:StartFlightRecording=settings=default"},
    {"-Xshare:auto", "-XX:+UseSharedSpaces -XX:-RequireSharedSpaces"},
    {"-Xshare:off", "-XX:-UseSharedSpaces -XX:-RequireSharedSpaces"},
    {"-Xshare:on", "-XX:+UseSharedSpaces -XX:+RequireSharedSpaces"},
    {"-Xdebug", ""},
    {"-Xnoagent", ""},
};

// The same, for the start of an argument.
constexpr Synonym kPrefixSynonyms[] = {
    {"-XX:PermSize=", "-XX:MetaspaceSize="},
    {"-XX:MaxPermSize=", "-XX:MaxMetaspaceSize="},
    {"-XX:DefaultMaxRAMFraction=", "-XX:MaxRAMFraction="},
    {"-XX:AutoBoxCacheMax=", "-Djava.lang.Integer.IntegerCache.high="},
    {"-XX:StartFlightRecording:", "-XX:StartFlightRecording="},
    {"-XX:FlightRecorderOptions:", "-XX:FlightRecorderOptions="},
    {"-Xloggc:", "-XX:GCLogFile="},
    {"-Xmaxjitcodesize", "-XX:ReservedCodeCacheSize="},
    {"-enableassertions", "-ea"},
    {"-disableassertions", "-da"},
    {"-enablesystemassertions", "-esa"},
    {"-disablesystemassertions", "-dsa"},
};

struct HeapArgument {
  std::string_view prefix;
  std::string_view option_names;
  std::string_view description;
  size_t least;
};
constexpr HeapArgument kHeapArguments[] = {
    {"-Xmx", "MaxHeapSize", "maximum heap", 1},
    {"-XX:MaxHeapSize=", "MaxHeapSize", "maximum heap", 1},
    {"-Xms", "InitialHeapSize", "initial heap", 0},
    {"-Xmn", "NewSize MaxNewSize", "initial young generation", 1},
};

// The class library reads module options from properties; those that may be repeated are numbered from 0.
struct ModuleArgument {
  std::string_view prefix;
  std::string_view property;
  bool is_numbered;
};
constexpr ModuleArgument kModuleArguments[] = {
    {"--module-path=", "jdk.module.path", false},
    {"--upgrade-module-path=", "jdk.module.upgrade.path", false},
    {"--limit-modules=", "jdk.module.limitmods", false},
    {"--add-modules=", "jdk.module.addmods", true},
    {"--add-reads=", "jdk.module.addreads", true},
    {"--add-exports=", "jdk.module.addexports", true},
    {"--add-opens=", "jdk.module.addopens", true},
    {"--patch-module=", "jdk.module.patch", true},
    {"--enable-native-access=", "jdk.module.enable.native.access", true},
};

constexpr std::string_view kUnimplementedPrefixes[] = {
    "-agentlib:jdwp",
    "-Xrun",
    "-Xshare:dump",
    "-Xinternalversion",
};
// How the launcher tells the VM what to run. They are not the user's arguments.
constexpr std::string_view kLauncherPrefixes[] = {"-Djava.class.path", "-Dsun.java.command", "-Dsun.java.launcher"};

constexpr size_t kSmallestStackKiB = 136;

bool starts_with_any(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

void set_property(std::string_view key, std::string_view value) {
  auto& properties = vm_arguments.properties;
  const auto found = std::ranges::find(properties, key, &Property::key);
  (found != properties.end() ? *found : properties.emplace_back(std::string(key), "")).value = value;
}

OptionResult define_property(std::string_view definition) {
  const std::string_view key = take_until(definition, '=');
  if ((key == "java.ext.dirs" || key == "java.endorsed.dirs") && !definition.empty()) {
    return std::unexpected(format("-D{}={} is not supported. Use the class path or modules instead.", key, definition));
  }
  const bool is_reserved = std::ranges::any_of(kModuleArguments, [&](const ModuleArgument& module) {
    std::string_view rest = key;
    return take_prefix(rest, module.property) && (rest.empty() || rest.starts_with('.'));
  });
  if (is_reserved) {
    warn_about_option(format("Ignoring -D{}: the name is reserved for the module options", key));
  } else {
    set_property(key, definition);
  }
  return {};
}

OptionResult patch_module(std::string_view patch) {
  if (!patch.contains('=')) return std::unexpected("Missing '=' in --patch-module specification");
  const std::string_view module = take_until(patch, '=');
  vm_arguments.patched_modules.push_back({std::string(module), std::string(patch)});
  return {};
}

// `scope` is empty, ":CLASS" or ":PACKAGE...".
void set_assertions(std::string_view scope, bool enabled) {
  if (!take_prefix(scope, ":")) {
    vm_arguments.user_assertions = enabled;
    return;
  }
  const bool is_package = scope.ends_with("...");
  if (is_package) scope.remove_suffix(3);
  vm_arguments.assertion_rules.push_back({.name = std::string(scope), .is_package = is_package, .enabled = enabled});
}

class Parser {
 public:
  explicit Parser(bool ignore_unrecognized) : ignore_unrecognized_(ignore_unrecognized) {}

  OptionResult parse(const Argument& argument) {
    origin_ = argument.origin;
    if (!starts_with_any(argument.text, kLauncherPrefixes)) vm_arguments.given.push_back(argument.text);
    return apply(argument.text);
  }

 private:
  OptionResult apply(std::string_view argument) {
    if (starts_with_any(argument, kUnimplementedPrefixes)) return not_implemented(argument);
    std::string_view rest = argument;
    if (take_prefix(rest, "-D")) return define_property(rest);
    // Agents are loaded from `given`.
    if (argument.starts_with("-javaagent:")) return apply("--add-modules=java.instrument");
    if (argument.starts_with("-agentlib:") || argument.starts_with("-agentpath:")) return {};
    for (const Synonym& synonym : kSynonyms) {
      if (argument == synonym.argument) return apply_each(synonym.meaning);
    }
    for (const Synonym& synonym : kPrefixSynonyms) {
      if (take_prefix(rest, synonym.argument)) return apply(format("{}{}", synonym.meaning, rest));
    }
    for (const HeapArgument& heap : kHeapArguments) {
      if (take_prefix(rest, heap.prefix)) return set_heap_size(heap, rest);
    }
    for (size_t kind = 0; kind < std::size(kModuleArguments); ++kind) {
      if (take_prefix(rest, kModuleArguments[kind].prefix)) return add_module_argument(kind, rest);
    }
    if (take_prefix(rest, "-XX:")) return set_option(OptionSetting(rest));
    if (take_prefix(rest, "-Xlog:")) return configure_log(rest);
    if (take_prefix(rest, "-Xss")) return set_stack_size(rest);
    return apply_rare(argument);
  }

  OptionResult apply_each(std::string_view arguments) {
    OptionResult result;
    while (result && !arguments.empty()) result = apply(take_until(arguments, ' '));
    return result;
  }

  OptionResult apply_rare(std::string_view argument) {
    std::string_view rest = argument;
    if (argument == "-esa" || argument == "-dsa") {
      vm_arguments.system_assertions = argument == "-esa";
    } else if (argument == "-ea" || argument == "-da" || argument.starts_with("-ea:") || argument.starts_with("-da:")) {
      set_assertions(argument.substr(3), argument.starts_with("-ea"));
    } else if (take_prefix(rest, "-Xbootclasspath/a:")) {
      std::string& path = vm_arguments.boot_class_path_append;
      path.append(path.empty() ? "" : ":").append(rest);
    } else if (argument.starts_with("-Xbootclasspath:") || argument.starts_with("-Xbootclasspath/p:")) {
      return std::unexpected(format("{} is no longer a supported option.", take_until(rest, ':')));
    } else if (take_prefix(rest, "-Xminf") || take_prefix(rest, "-Xmaxf")) {
      const double share = parse_decimal(rest).value_or(-1);
      if (share < 0 || share > 1) return std::unexpected(format("Bad heap free percentage size: {}", argument));
      return apply(format("-XX:M{}HeapFreeRatio={:.0f}", argument.substr(3, 2), 100 * share));
    } else if (argument.starts_with("--illegal-access=")) {
      warn_about_option(format("Ignoring option {}; support was removed in 17.0", argument));
    } else if (argument.starts_with("-verbose:")) {
      warn_about_option(format("Ignoring {}; the choices are class, gc, jni and module", argument));
    } else if (!ignore_unrecognized_) {
      const bool is_verify = argument.starts_with("-Xverify");
      return std::unexpected(format("Unrecognized {}option: {}", is_verify ? "verification " : "", argument));
    }
    return {};
  }

  OptionResult set_option(const OptionSetting& setting) {
    if (is_own_option(setting.name)) return set_own_option(setting, origin_);
    if (setting.name == "MaxRAMFraction" || setting.name == "MinRAMFraction") {
      const auto fraction = static_cast<double>(parse_size(setting.value.value_or("")).value_or(0));
      if (fraction != 0) return apply(format("-XX:{}RAMPercentage={}", setting.name.substr(0, 3), 100 / fraction));
    }
    if (const auto type = hotspot_option_type(setting.name)) return accept_hotspot_option(setting, *type);
    if (ignore_unrecognized_) return {};
    return std::unexpected(describe_unknown_option(setting));
  }

  [[nodiscard]] OptionResult set_heap_size(const HeapArgument& heap, std::string_view size) const {
    const auto bytes = parse_size(size);
    if (!bytes || *bytes < heap.least) {
      return std::unexpected(format("Invalid {} size: {}{}", heap.description, heap.prefix, size));
    }
    OptionResult result;
    for (std::string_view names = heap.option_names; result && !names.empty();) {
      result = set_own_option(OptionSetting(format("{}={}", take_until(names, ' '), *bytes)), origin_);
    }
    return result;
  }

  OptionResult set_stack_size(std::string_view size) {
    const auto bytes = parse_size(size);
    if (!bytes) return std::unexpected(format("Invalid thread stack size: -Xss{}", size));
    if (*bytes > kGiB) {
      return std::unexpected(format(
          "Invalid thread stack size: -Xss{}\nThe specified size exceeds the maximum representable size.", size));
    }
    return apply(format("-XX:ThreadStackSize={}", align_up(*bytes, kKiB) / kKiB));
  }

  OptionResult add_module_argument(size_t kind, std::string_view value) {
    const ModuleArgument& module = kModuleArguments[kind];
    set_property(module.is_numbered ? format("{}.{}", module.property, module_counts_[kind]++) : module.property,
                 value);
    return module.prefix == "--patch-module=" ? patch_module(value) : OptionResult{};
  }

  bool ignore_unrecognized_;
  OptionOrigin origin_ = OptionOrigin::CommandLine;
  size_t module_counts_[std::size(kModuleArguments)] = {};
};

OptionResult settle_stack_size() {
  if (options.ThreadStackSize == 0) options.ThreadStackSize = Options{}.ThreadStackSize;
  if (static_cast<size_t>(options.ThreadStackSize) >= kSmallestStackKiB) return {};
  return std::unexpected(
      format("The Java thread stack size specified is too small. Specify at least {}k", kSmallestStackKiB));
}

}  // namespace

std::string_view given_property(std::string_view key) {
  const auto found = std::ranges::find(vm_arguments.properties, key, &Property::key);
  return found != vm_arguments.properties.end() ? std::string_view(found->value) : std::string_view();
}

std::expected<void, std::string> parse_arguments(std::span<const std::string_view> words, bool ignore_unrecognized) {
  const auto arguments = gather_arguments(words);
  if (!arguments) return std::unexpected(arguments.error());

  // This option covers the ones before it too.
  for (const Argument& argument : *arguments) {
    if (argument.text == "-XX:+IgnoreUnrecognizedVMOptions") ignore_unrecognized = true;
    if (argument.text == "-XX:-IgnoreUnrecognizedVMOptions") ignore_unrecognized = false;
  }
  // An earlier attempt to create the VM may have failed half-way.
  vm_arguments = {};
  reset_options();
  Parser parser(ignore_unrecognized);
  for (const Argument& argument : *arguments) {
    if (auto parsed = parser.parse(argument); !parsed) return parsed;
  }
  if (options.PrintGC && !wants_classic_gc_log()) CHECK(configure_log("gc").has_value());
  return settle_stack_size();
}

}  // namespace dewar
