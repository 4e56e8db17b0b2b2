// Reads boot classes from folders, and from jars through the JDK's libzip.
#include "runtime/classes/boot_class_path.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/arguments.h"
#include "base/check.h"
#include "base/files.h"
#include "base/mutex.h"
#include "base/text.h"

namespace dewar {
namespace {

struct ZipLibrary {
  void* (*open)(const char* path, char** message);
  void* (*find_entry)(void* zip, const char* name, int32_t* size, int32_t* name_length);
  uint8_t (*read_entry)(void* zip, void* entry, uint8_t* contents, char* name);  // Also frees the entry.
};

struct PathEntry {
  std::string module;  // Empty on the appended path.
  std::string path;
  void* jar = nullptr;  // Null for a folder.
};

ZipLibrary zip;
// Readers take no lock, so an addition makes a new list, and the old one stays.
const std::vector<PathEntry>* entries = nullptr;
Mutex addition_lock;

void load_zip_library(const std::string& java_home) {
  if (zip.open != nullptr) return;
  void* library = dlopen((java_home + "/lib/libzip.so").c_str(), RTLD_LAZY);
  if (library == nullptr) fatal("the boot class path has a jar, and libzip.so cannot be loaded");
  zip = {reinterpret_cast<decltype(zip.open)>(dlsym(library, "ZIP_Open")),
         reinterpret_cast<decltype(zip.find_entry)>(dlsym(library, "ZIP_FindEntry")),
         reinterpret_cast<decltype(zip.read_entry)>(dlsym(library, "ZIP_ReadEntry"))};
}

// As on any class path, an entry that cannot be opened is skipped.
void add_entries(std::vector<PathEntry>& list, const std::string& java_home, const std::string& module,
                 std::string_view paths) {
  while (!paths.empty()) {
    PathEntry entry{module, std::string(take_until(paths, ':'))};
    struct stat status{};
    if (stat(entry.path.c_str(), &status) != 0) continue;
    if (!S_ISDIR(status.st_mode)) {
      load_zip_library(java_home);
      char* message = nullptr;
      entry.jar = zip.open(entry.path.c_str(), &message);
      if (entry.jar == nullptr) continue;
    }
    list.push_back(std::move(entry));
  }
}

std::optional<FileContents> read_from_jar(void* jar, const std::string& name) {
  int32_t size = 0;
  int32_t name_length = 0;
  void* entry = zip.find_entry(jar, name.c_str(), &size, &name_length);
  if (entry == nullptr || size < 0) return {};
  FileContents contents(size);
  std::string entry_name(name_length + 1, '\0');
  if (zip.read_entry(jar, entry, contents.data(), entry_name.data()) == 0) return {};
  return contents;
}

std::optional<FileContents> read_file(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > INT32_MAX) return {};
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  FileContents contents(status.st_size);
  if (!file || !read_fully_at(file.number(), 0, contents.data(), contents.size())) return {};
  return contents;
}

}  // namespace

bool open_boot_class_path(const std::string& java_home) {
  auto& list = *new std::vector<PathEntry>;
  entries = &list;
  for (const PatchedModule& patch : vm_arguments.patched_modules)
    add_entries(list, java_home, patch.module, patch.path);
  add_entries(list, java_home, "", vm_arguments.boot_class_path_append);
  return open_module_image(java_home);
}

bool append_to_boot_class_path(const std::string& java_home, std::string_view path) {
  const Locked locked(addition_lock);
  std::vector<PathEntry> list = *entries;
  add_entries(list, java_home, "", path);
  if (list.size() == entries->size()) return false;
  store_release(entries, new std::vector<PathEntry>(std::move(list)));
  return true;
}

std::optional<BootClassFile> find_boot_class_file(std::string_view module, std::string_view class_name) {
  for (const PathEntry& entry : *load_acquire(entries)) {
    if (entry.module != module) continue;
    const std::string name = std::string(class_name) + ".class";
    auto contents = entry.jar != nullptr ? read_from_jar(entry.jar, name) : read_file(entry.path + "/" + name);
    if (contents) return BootClassFile{std::move(*contents), entry.path.c_str()};
  }
  return {};
}

}  // namespace dewar
