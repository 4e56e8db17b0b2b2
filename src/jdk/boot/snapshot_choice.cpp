// Decides whether this run can use a boot snapshot, and which.
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>

#include "archive/cache/cache.h"
#include "archive/cache/location.h"
#include "archive/cache/writer.h"
#include "base/format.h"
#include "base/options.h"
#include "gc/heap.h"
#include "jdk/boot/home.h"
#include "jdk/boot/snapshot.h"
#include "jdk/boot/snapshot_state.h"
#include "jdk/jvmti/agents.h"

namespace dewar {
namespace {

bool enables_library_assertions(const AssertionRule& rule) {
  return rule.enabled && has_fixed_assertion_status(rule.name);
}

// The snapshot's classes are the JDK's own, unverified, translated, and initialised with assertions off.
const char* objection_of_options() {
  if (!options.UseSharedSpaces) return "-Xshare:off was given";
  if (jvmti::has_startup_agents()) return "an agent is to see the JDK's classes being loaded";
  if (options.BytecodeVerificationLocal) return "the JDK's classes are to be verified";
  if (!options.PrintRegisterForm.empty()) return "register forms are to be printed";
  if (vm_arguments.system_assertions || std::ranges::any_of(vm_arguments.assertion_rules, enables_library_assertions)) {
    return "assertions are enabled in the JDK's classes";
  }
  if (std::ranges::count(vm_arguments.patched_modules, "java.base", &PatchedModule::module) != 0) {
    return "java.base is patched";
  }
  return nullptr;
}

void make_snapshot_in_background(const std::string& path) {
  std::string words[] = {java_home() + "/bin/java", "-Xshare:off", "-XX:DumpSnapshot=" + path,
                         format("-XX:ObjectAlignmentInBytes={}", heap::alignment())};
  run_in_background_writer([&] {
    umask(S_IRWXG | S_IRWXO);
    char* const arguments[] = {words[0].data(), words[1].data(), words[2].data(), words[3].data(), nullptr};
    char* const no_environment[] = {nullptr};
    // The writer stays, since it holds the folder's lock.
    pid_t dumper = 0;
    if (posix_spawn(&dumper, arguments[0], nullptr, nullptr, arguments, no_environment) == 0)
      waitpid(dumper, nullptr, 0);
  });
}

std::expected<SnapshotFile, std::string> open_snapshot() {
  using enum SnapshotFile::Fault;
  const std::string shipped_path = java_home() + "/lib/server/boot.snapshot";
  auto shipped = SnapshotFile::open(shipped_path, SnapshotFile::Place::JdkHome);
  if (shipped) return std::move(*shipped);
  if (shipped.error() == Missing) return std::unexpected(shipped_path + " cannot be opened");

  if (const auto folder = user_cache_folder(FolderUse::Write)) {
    const std::string path = format("{}/{:016x}.snapshot", *folder, this_build().words[0]);
    if (auto own = SnapshotFile::open(path, SnapshotFile::Place::UserCache)) return std::move(*own);
    make_snapshot_in_background(path);
  }
  return std::unexpected(shipped_path +
                         (shipped.error() == Damaged ? " is damaged" : " was made for another JDK or build"));
}

}  // namespace

std::expected<SnapshotFile, std::string> find_snapshot() {
  if (const char* objection = objection_of_options()) return std::unexpected(objection);
  auto snapshot = open_snapshot();
  if (!snapshot) return snapshot;
  for (const Property& property : vm_arguments.properties) {
    if (!is_module_option(property) && snapshot->depends_on_property(property.key)) {
      return std::unexpected(format("it was made without the property {}", property.key));
    }
  }
  return snapshot;
}

}  // namespace dewar
