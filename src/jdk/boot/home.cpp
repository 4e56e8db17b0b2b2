// Finds the JDK home and opens its libjava.
#include "jdk/boot/home.h"

#include <dlfcn.h>

#include <climits>
#include <cstdlib>

#include "base/files.h"
#include "base/format.h"
#include "base/text.h"
#include "classfile/modified_utf8.h"
#include "jdk/entry.h"
#include "jdk/library_objects.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

void* libjava = nullptr;

std::string find_java_home() {
  Dl_info library{};
  char resolved[PATH_MAX];
  if (dladdr(static_cast<const void*>(&libjava), &library) == 0 || realpath(library.dli_fname, resolved) == nullptr)
    return {};
  std::string_view path = resolved;
  for (int level = 0; level < 3; ++level) path = path.substr(0, path.rfind('/'));
  return std::string(path);
}

}  // namespace

const std::string& java_home() {
  static const auto& home = *new std::string(find_java_home());
  return home;
}

std::expected<void, std::string> check_library_version() {
  constexpr std::string_view kSupported = "17";
  const std::string release = read_text_file(java_home() + "/release").value_or("");
  for (std::string_view lines = release; !lines.empty();) {
    std::string_view line = take_until(lines, '\n');
    if (!take_prefix(line, "JAVA_VERSION=\"")) continue;
    const std::string_view version = take_until(line, '"');
    if (version.substr(0, version.find_first_of(".+-")) == kSupported) break;
    return std::unexpected(format("{} holds JDK {}, and Dewar supports only JDK {}. `dewar use-jdk` chooses another.",
                                  java_home(), version, kSupported));
  }
  return {};
}

std::expected<void, std::string> load_libjava() {
  libjava = dlopen((java_home() + "/lib/libjava.so").c_str(), RTLD_LAZY);
  if (libjava == nullptr) return std::unexpected(std::string("Unable to load native library: ") + dlerror());
  return {};
}

void* find_in_libjava(const char* symbol) { return dlsym(libjava, symbol); }

Throws<Object*> new_platform_string(Thread& thread, const std::string& text) {
  if (is_ascii(text)) return new_string(thread, text);
  const LocalFrame frame(thread);
  jstring string = nullptr;
  {
    const SafeRegion safe(thread);
    auto* decode = reinterpret_cast<jstring (*)(JNIEnv*, const char*)>(find_in_libjava("JNU_NewStringPlatform"));
    CHECK(decode != nullptr);
    string = decode(env_of(thread), text.c_str());
  }
  if (thread.pending_exception != nullptr) return Thrown{};
  return object_of(string);
}

Throws<Array*> new_platform_strings(Thread& thread, std::span<const std::string> texts) {
  return generate_array(thread, known(KnownClass::String), texts.size(),
                        [&](size_t index) { return new_platform_string(thread, texts[index]); });
}

}  // namespace dewar
