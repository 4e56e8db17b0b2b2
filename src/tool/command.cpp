#include "tool/command.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/files.h"
#include "base/format.h"
#include "base/system.h"
#include "base/text.h"

namespace dewar::tool {
namespace {

std::nullopt_t refuse(std::string_view problem, const std::string& path) {
  complain(format("{}; try `{} --help`", problem, path));
  return std::nullopt;
}

// What is wrong with the number of operands, if anything.
std::optional<std::string> check_count(std::string_view pattern, Words operands) {
  size_t index = 0;
  for (std::string_view rest = pattern; !rest.empty();) {
    std::string name(take_until(rest, ' '));
    if (name == "[--]") continue;
    if (index++ >= operands.size() && !name.starts_with('[')) {
      std::erase(name, '.');
      for (char& letter : name) letter = letter == '_' ? ' ' : static_cast<char>(tolower(letter));
      return format("this needs a {}", name);
    }
  }
  if (index >= operands.size() || pattern.contains("...")) return std::nullopt;
  return format("unexpected argument `{}`", operands[index]);
}

}  // namespace

std::optional<Arguments> Arguments::parse(const Command& command, const std::string& path, Words words) {
  Arguments arguments;
  auto next = words.begin();
  for (; next != words.end(); ++next) {
    std::string_view value = *next;
    if (value == "--") {
      ++next;
      break;
    }
    if (!value.starts_with('-') || value == "-") {
      if (command.operands.contains("[--]")) break;
      arguments.operands_.push_back(*next);
      continue;
    }
    const bool is_joined = value.contains('=');
    const std::string_view name = take_until(value, '=');
    const auto option = std::ranges::find_if(
        command.options, [&](const Option& each) { return each.name == name || each.alias == name; });
    if (option == command.options.end() || (is_joined && option->kind == Option::Kind::Switch)) {
      return refuse(format("unexpected argument `{}`", *next), path);
    }
    if (option->kind != Option::Kind::Switch) {
      if (!is_joined && next + 1 != words.end()) value = *++next;
      const bool is_number = option->kind == Option::Kind::Number;
      if (is_number ? !parse_size(value) : value.empty()) {
        return refuse(format("{} needs a {}", name, is_number ? "number" : "value"), path);
      }
    }
    arguments.values_.emplace_back(option->name, value);
  }
  arguments.operands_.insert(arguments.operands_.end(), next, words.end());
  arguments.operands_.push_back(nullptr);
  if (const auto problem = check_count(command.operands, arguments.operands())) return refuse(*problem, path);
  return arguments;
}

std::optional<std::string> Arguments::text(std::string_view option) const {
  std::optional<std::string> last;
  for (const auto& [name, value] : values_) {
    if (name == option) last = value;
  }
  return last;
}

std::optional<uint64_t> Arguments::number(std::string_view option) const { return text(option).and_then(parse_size); }

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter != '\n' && iscntrl(letter) != 0; }, '?');
  return text;
}

int write_file(const std::string& path, std::string_view text) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file && write_fully(file.number(), text)) return 0;
  return complain(format("cannot write {}: {}", path, std::strerror(errno)));
}

std::string replaced(std::string_view text, char letter, std::string_view replacement) {
  std::string result;
  result.reserve(text.size());
  for (size_t end = 0; (end = text.find(letter)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    result.append(text.substr(0, end)).append(replacement);
  }
  return result.append(text);
}

int complain(std::string_view message, int status) {
  write_error(printable(format("dewar: {}\n", message)));
  return status;
}

}  // namespace dewar::tool
