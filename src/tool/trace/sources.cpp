#include "tool/trace/sources.h"

#include <algorithm>
#include <cstdlib>

#include "base/files.h"
#include "base/text.h"

namespace dewar::tool {
namespace {

using std::filesystem::path;

// A class file may name any file at all as its source, and the page may be passed on to others.
bool may_be_source(const path& name) {
  return name.is_relative() && std::ranges::count(name, path("..")) == 0 &&
         list_contains(".java .kt .scala .groovy .clj", ' ', name.extension().string());
}

std::optional<std::string> read_if_regular(const path& file) {
  std::error_code absent;
  return std::filesystem::is_regular_file(file, absent) ? read_text_file(file) : std::nullopt;
}

}  // namespace

SourceFinder::SourceFinder(std::string_view path, Words java_arguments) {
  while (!path.empty()) folders_.emplace_back(take_until(path, ':'));
  std::string_view previous;
  for (std::string_view word : java_arguments) {
    const bool is_path =
        list_contains("-cp -classpath --class-path -jar -p --module-path", ' ', std::exchange(previous, word));
    if (is_path || take_prefix(word, "--class-path=")) add_folders(word);
    if (word.ends_with(".java")) files_.emplace_back(word);
  }
  if (const char* class_path = secure_getenv("CLASSPATH")) add_folders(class_path);
  add_folders(".");
}

// Classes are mostly compiled to a folder one or two below the project's.
void SourceFinder::add_folders(std::string_view path) {
  while (!path.empty()) {
    std::filesystem::path project = std::filesystem::path(take_until(path, ':')) / "";
    const int levels = project == "./" ? 1 : 3;
    for (int level = 0; level < levels; ++level, project = (project / "..").lexically_normal()) {
      for (const char* folder : {"", "src", "src/main/java", "src/test/java"}) folders_.push_back(project / folder);
    }
  }
}

std::optional<std::string> SourceFinder::find(const path& name) const {
  if (!may_be_source(name)) return std::nullopt;
  const auto given = std::ranges::find(files_, name.filename(), [](const path& file) { return file.filename(); });
  if (given != files_.end()) return read_if_regular(*given);
  for (const path& folder : folders_) {
    if (auto text = read_if_regular(folder / name)) return text;
  }
  return std::nullopt;
}

}  // namespace dewar::tool
