// Gathers the VM's arguments from the environment, the creator of the VM and the files that those name.
#include "base/argument_sources.h"

#include <algorithm>
#include <cstdlib>

#include "base/files.h"
#include "base/format.h"
#include "base/option_table.h"
#include "base/system.h"
#include "base/text.h"

namespace dewar {
namespace {

constexpr std::string_view kOptionsFile = "-XX:VMOptionsFile=";

std::expected<std::vector<std::string>, std::string> words_of(std::string_view text, std::string_view source) {
  auto words = split_quoted_words(text);
  if (!words) return std::unexpected(format("Unmatched quote in {}", source));
  return std::move(*words);
}

// Without the byte order mark that Windows editors write, and with any line ending as a line feed.
std::optional<std::string> read_options(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  auto text = read_text_file(path);
  if (!text) return text;
  if (text->starts_with(kByteOrderMark)) text->erase(0, kByteOrderMark.size());
  std::ranges::replace(*text, '\r', '\n');
  return text;
}

class Gatherer {
 public:
  OptionResult add(std::string_view word, OptionOrigin origin) {
    if (take_prefix(word, kOptionsFile)) return add_options_file(std::string(word), origin);
    if (take_prefix(word, "-XX:Flags=")) {
      settings_file_ = word;
    } else {
      arguments_.push_back({std::string(word), origin});
    }
    return {};
  }

  OptionResult add_variable(const char* name) {
    // A set-user-id program must not take options from whoever starts it.
    const char* text = secure_getenv(name);
    if (text == nullptr || *text == '\0') return {};
    write_error(format("Picked up {}: {}\n", name, text));
    const auto words = words_of(text, name);
    if (!words) return std::unexpected(words.error());
    for (const std::string& word : *words) {
      if (auto added = add(word, OptionOrigin::Environment); !added) return added;
    }
    return {};
  }

  // A settings file holds -XX options without that prefix; a line that starts with # is a comment.
  OptionResult prepend_settings_file() {
    if (!settings_file_) return {};
    const auto text = read_options(*settings_file_);
    if (!text) return std::unexpected(format("Could not open settings file {}", *settings_file_));
    std::vector<Argument> settings;
    for (std::string_view lines = *text; !lines.empty();) {
      const std::string_view line = take_until(lines, '\n');
      if (line.find_first_not_of(" \t") == line.find('#')) continue;
      const auto words = words_of(line, *settings_file_);
      if (!words) return std::unexpected(words.error());
      for (const std::string& word : *words) {
        if (word.starts_with('#')) break;
        settings.push_back({"-XX:" + word, OptionOrigin::CommandLine});
      }
    }
    arguments_.insert(arguments_.begin(), settings.begin(), settings.end());
    return {};
  }

  std::vector<Argument> take() { return std::move(arguments_); }

 private:
  OptionResult add_options_file(const std::string& path, OptionOrigin origin) {
    const auto text = read_options(path);
    if (!text) return std::unexpected(format("Could not open options file '{}'", path));
    const auto words = words_of(*text, path);
    if (!words) return std::unexpected(words.error());
    for (const std::string& word : *words) {
      if (word.starts_with(kOptionsFile)) {
        return std::unexpected(format("The options file '{}' may not name another: {}", path, word));
      }
      if (auto added = add(word, origin); !added) return added;
    }
    return {};
  }

  std::vector<Argument> arguments_;
  std::optional<std::string> settings_file_;
};

}  // namespace

std::expected<std::vector<Argument>, std::string> gather_arguments(std::span<const std::string_view> words) {
  Gatherer gatherer;
  OptionResult result = gatherer.add_variable("JAVA_TOOL_OPTIONS");
  for (const std::string_view word : words) {
    if (result) result = gatherer.add(word, OptionOrigin::CommandLine);
  }
  if (result) result = gatherer.add_variable("_JAVA_OPTIONS");
  if (result) result = gatherer.prepend_settings_file();
  if (!result) return std::unexpected(result.error());
  return gatherer.take();
}

}  // namespace dewar
