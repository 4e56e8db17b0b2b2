// Opens the program's cache, serves compiled code from it, and decides when to save.
#include "archive/cache/cache.h"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <climits>
#include <unordered_map>

#include "archive/cache/store.h"
#include "archive/cache/writer.h"
#include "base/arguments.h"
#include "base/log.h"
#include "base/options.h"
#include "compiler/stored_code.h"

namespace dewar {
namespace {

const std::string* jdk_home = nullptr;
Store* store = nullptr;
Mutex code_lock;

Digest key_of(const Class& klass) { return std::bit_cast<Digest>(fingerprint_of(klass)); }

void write(Thread& thread, unsigned mode) {
  store->reopen();
  save_code(thread, [](const Class& klass, Bytes code) {
    store->add(key_of(klass), EntryKind::Code, {code.begin(), code.end()});
  });
  if (!store->save(options.MaxCacheSize / 2, mode)) _exit(1);
}

}  // namespace

void open_cache(const std::string& java_home) {
  jdk_home = &java_home;
  if (!options.UseSharedSpaces) return;
  if (!options.CacheFile.empty()) {
    store = new Store(std::string(options.CacheFile), "", this_build());
  } else {
    const auto folder = user_cache_folder(FolderUse::Write);
    const auto command = std::ranges::find(vm_arguments.properties, "sun.java.command", &Property::key);
    const std::string program =
        command != vm_arguments.properties.end() ? command->value.substr(0, command->value.find(' ')) : "";
    const uint64_t name = Digester().add(program).add_value(this_build()).finish().words[0];
    store = new Store(folder ? format("{}/{:016x}.cache", *folder, name) : "", java_home + "/lib/server/base.cache",
                      this_build());
  }
  start_keeping_code();
}

const Digest& this_build() { return build_identity(*jdk_home); }

Bytes stored_code_of(const Class& klass) {
  if (store == nullptr) return {};
  static auto& fetched = *new std::unordered_map<Digest, std::vector<uint8_t>, DigestHash>;
  const Digest key = key_of(klass);
  const Locked locked(code_lock);
  const auto [found, is_new] = fetched.try_emplace(key);
  if (is_new) found->second = store->read(key).value_or(std::vector<uint8_t>());
  return found->second;
}

void close_cache(Thread& thread) {
  if (store == nullptr) return;
  if (!options.CacheFile.empty()) {
    if (!run_in_awaited_writer([&] { write(thread, 0644); }))
      LOG(Warning, Cache, "Could not write {}", options.CacheFile);
  } else if (unsaved_code_weight() > 0) {
    run_in_background_writer([&] { write(thread, 0600); });
  }
}

}  // namespace dewar
