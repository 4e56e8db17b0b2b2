// Finds the source files of a traced program.
#pragma once

#include <filesystem>

#include "tool/command.h"

namespace dewar::tool {

class SourceFinder {
 public:
  // It looks in the folders of `path`, then beside what the arguments name, then in the usual places of a project.
  SourceFinder(std::string_view path, Words java_arguments);

  // `name` is a package's folders and a file, as a class file gives them.
  [[nodiscard]] std::optional<std::string> find(const std::filesystem::path& name) const;

 private:
  void add_folders(std::string_view path);

  std::vector<std::filesystem::path> files_;  // Given to the source launcher, and so perhaps not in a package's folder.
  std::vector<std::filesystem::path> folders_;
};

}  // namespace dewar::tool
