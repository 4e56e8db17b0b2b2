// Decides whether this run can use a boot snapshot, and which.
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "archive/cache/cache.h"
#include "archive/cache/folder.h"
#include "archive/cache/writer.h"
#include "archive/location.h"
#include "base/children.h"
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
  if (jvmti::has_agents_that_watch_startup()) return "an agent is to see the JDK's classes being loaded";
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

// The writer waits, since it holds the folder's lock.
bool run_to_success(Texts words, Texts environment) {
  const auto child = start_child(std::move(words), std::move(environment));
  return child && await_child(*child) == 0;
}

// Its training runs start from the snapshot in the same folder.
void make_base_cache(const std::string& folder, const std::string& alignment) {
  const std::string server = java_home() + "/lib/server";
  if (access((server + "/base.cache").c_str(), F_OK) != 0) return;
  const std::string path = remade_file(folder, kBaseSuffix);
  const std::string draft = path + std::string(kTemporarySuffix);
  if (run_to_success({"/bin/sh", server + "/training/make-base-cache", draft},
                     {"XDG_CACHE_HOME=" + folder.substr(0, folder.rfind('/')), "JAVA_TOOL_OPTIONS=" + alignment,
                      "LC_ALL=C.UTF-8", "PATH=/usr/bin:/bin"}) &&
      chmod(draft.c_str(), S_IRUSR | S_IWUSR) == 0) {
    static_cast<void>(std::rename(draft.c_str(), path.c_str()));
  }
}

void remake_in_background(const std::string& folder, bool with_base_cache) {
  run_in_background_writer([&] {
    umask(S_IRWXG | S_IRWXO);
    const std::string alignment = format("-XX:ObjectAlignmentInBytes={}", heap::alignment());
    const std::string dump = "-XX:DumpSnapshot=" + remade_file(folder, kSnapshotSuffix);
    if (run_to_success({java_home() + "/bin/java", "-Xshare:off", dump, alignment}, {}) && with_base_cache) {
      make_base_cache(folder, alignment);
    }
  });
}

std::expected<SnapshotFile, std::string> open_snapshot() {
  using enum SnapshotFile::Fault;
  const std::string shipped_path = java_home() + "/lib/server/boot.snapshot";
  auto shipped = SnapshotFile::open(shipped_path, SnapshotFile::Place::JdkHome);
  if (shipped) return std::move(*shipped);
  if (shipped.error() == Missing) return std::unexpected(shipped_path + " cannot be opened");

  if (const auto folder = user_cache_folder(FolderUse::Write)) {
    const std::string path = remade_file(*folder, kSnapshotSuffix);
    if (auto own = SnapshotFile::open(path, SnapshotFile::Place::UserCache)) return std::move(*own);
    remake_in_background(*folder, shipped.error() != Damaged);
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
