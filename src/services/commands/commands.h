// Diagnostic commands: what jcmd and the DiagnosticCommand bean run.
#pragma once

#include <map>
#include <span>
#include <string>

#include "base/arguments.h"
#include "runtime/threads/thread.h"

namespace dewar {

// The texts end in NUL because the library's native code reads them.
struct CommandParameter {
  enum class Type : uint8_t { Boolean, Integer, Text };
  enum class Use : uint8_t { Option, Required, Optional };  // The last two are given by position.

  const char* name;
  const char* description;
  Type type = Type::Boolean;
  Use use = Use::Option;

  [[nodiscard]] const char* type_name() const;
};

// Their types have been checked. One that was not given is empty, false or 0.
class CommandArguments {
 public:
  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }
  [[nodiscard]] std::string text(std::string_view name) const { return has(name) ? values_.at(name) : ""; }
  [[nodiscard]] bool flag(std::string_view name) const { return text(name) == "true"; }
  [[nodiscard]] uint64_t number(std::string_view name) const;
  void set(std::string_view name, std::string_view value) { values_[name] = value; }

 private:
  std::map<std::string_view, std::string> values_;
};

struct Command {
  // What a caller of the bean needs: a ManagementPermission of that name. The bean does not offer the last kind.
  enum class Access : uint8_t { Monitor, Control, AttachOnly };

  const char* name;
  const char* description;
  const char* impact;
  Access access;
  Throws<std::string> (*run)(Thread&, const CommandArguments&);
  std::span<const CommandParameter> parameters;
};

enum class CommandSource : uint8_t { Attach, Bean };

std::span<const Command> all_commands();  // By name.
// These two raise IllegalArgumentException for a wrong name or argument.
Throws<const Command*> find_command(Thread& thread, std::string_view name, CommandSource source);
Throws<std::string> run_command(Thread& thread, std::string_view line, CommandSource source);
std::string describe_command(const Command& command);

}  // namespace dewar
