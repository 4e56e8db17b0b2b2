// Where the bootstrap loader looks: --patch-module, the module image, and -Xbootclasspath/a.
#pragma once

#include "runtime/classes/module_image.h"

namespace dewar {

struct BootClassFile {
  FileContents contents;
  const char* path;  // Of the folder or jar, for good.
};

bool open_boot_class_path(const std::string& java_home);
// For agents, on any thread. False if it is neither a folder nor a jar.
bool append_to_boot_class_path(const std::string& java_home, std::string_view path);
// Searches the module's patches, or the appended path if `module` is empty. Any thread may call it.
std::optional<BootClassFile> find_boot_class_file(std::string_view module, std::string_view class_name);

}  // namespace dewar
