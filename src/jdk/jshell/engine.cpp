// cmake/JShell.cmake puts the files into the JDK home.
#include "jdk/jshell/engine.h"

#include "base/files.h"
#include "base/format.h"
#include "jdk/boot/home.h"

namespace dewar {

std::optional<std::string> replacement_for_jshell_engine(std::string_view class_name, std::string_view source) {
  if (source != "jrt:/jdk.jshell" || class_name != "jdk/jshell/execution/JdiDefaultExecutionControl") return {};
  return read_text_file(format("{}/lib/server/jshell/{}.class", java_home(), class_name));
}

bool is_jshell_runner(std::string_view jar) { return jar == java_home() + "/lib/server/jshell/runner.jar"; }

}  // namespace dewar
