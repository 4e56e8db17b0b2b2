// The `dewar` program is a tree of commands. Each has a row in its parent's table, from which come the checking of its
// arguments, its help, its manual page and its shell completion.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace dewar::tool {

using Words = std::span<char* const>;  // A null follows the last.

struct Option {
  enum class Kind : uint8_t { Switch, Number, Text, File };

  std::string_view name;  // Such as "--output".
  std::string_view alias;
  Kind kind = Kind::Switch;
  std::string_view value;  // What the help calls it.
  std::string_view summary;
};

class Arguments;

struct Command {
  std::string_view name;
  std::string_view operands;  // "A [B]" is one or two. "A..." is one or more, and "[--] A..." ends the options too.
  std::string_view summary;
  int (*run)(const Arguments& arguments) = nullptr;  // Gives the exit status. Null for a group.
  std::span<const Option> options;
  std::span<const Command> parts;
  std::string_view details;  // Paragraphs, with an empty line between them.
};

// A command line that suits its command. Options are asked for by their long names, and the last value counts.
class Arguments {
 public:
  // Complains if the words do not suit.
  static std::optional<Arguments> parse(const Command& command, const std::string& path, Words words);

  [[nodiscard]] Words operands() const { return Words(operands_).first(operands_.size() - 1); }
  [[nodiscard]] bool has(std::string_view option) const { return text(option).has_value(); }
  [[nodiscard]] std::optional<std::string> text(std::string_view option) const;
  [[nodiscard]] std::optional<uint64_t> number(std::string_view option) const;  // Understands k, m and g.

 private:
  std::vector<char*> operands_;
  std::vector<std::pair<std::string_view, std::string_view>> values_;
};

inline constexpr int kFailure = 1, kWrongUsage = 2;

// Prints the message to standard error, and returns the status.
int complain(std::string_view message, int status = kFailure);

// A user's text as it may go to a terminal: with no control character but line breaks.
std::string printable(std::string text);
std::string replaced(std::string_view text, char letter, std::string_view replacement);
// Gives the exit status, having complained if the file cannot be written.
int write_file(const std::string& path, std::string_view text);

const Command& root_command();
extern const Command kUseJdkCommand, kManualCommand, kCompletionCommand;
extern const Command kCacheCommand;
extern const Command kGcViewCommand;
extern const Command kLayoutCommand;
extern const Command kTraceCommand;

}  // namespace dewar::tool
