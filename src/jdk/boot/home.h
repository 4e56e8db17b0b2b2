// The JDK home that this library lies in, and its libjava.
#pragma once

#include <expected>
#include <string>

#include "runtime/threads/thread.h"

namespace dewar {

// Three levels above lib/server/libjvm.so, with symbolic links resolved.
const std::string& java_home();

// Whether the home holds the class library that the VM knows. A boot snapshot that suits it has shown that already.
std::expected<void, std::string> check_library_version();

std::expected<void, std::string> load_libjava();
void* find_in_libjava(const char* symbol);  // Null if it has none.

// For text from the command line or the environment, which is in the locale's encoding. libjava learns that encoding
// at the start of System.initPhase1.
Throws<Object*> new_platform_string(Thread& thread, const std::string& text);
Throws<Array*> new_platform_strings(Thread& thread, std::span<const std::string> texts);  // String[]

}  // namespace dewar
