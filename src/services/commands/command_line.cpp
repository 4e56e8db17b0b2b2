// The syntax of diagnostic commands, and their help.
#include <algorithm>

#include "base/text.h"
#include "runtime/objects/exceptions.h"
#include "services/commands/commands.h"

namespace dewar {
namespace {

using Type = CommandParameter::Type;
using Use = CommandParameter::Use;

constexpr KnownClass kMistake = KnownClass::IllegalArgumentException;

bool has_type(std::string_view value, Type type) {
  if (type == Type::Boolean) return value == "true" || value == "false";
  return type == Type::Text || parse_size(value).has_value();
}

Throws<void> add_argument(Thread& thread, const Command& command, std::string_view word, CommandArguments& arguments) {
  std::string_view value = word;
  const std::string_view key = take_until(value, '=');
  auto parameter = std::ranges::find(command.parameters, key, &CommandParameter::name);
  if (parameter == command.parameters.end() || (parameter->use != Use::Option && key == word)) {
    value = word;
    parameter = std::ranges::find_if(command.parameters, [&](const CommandParameter& each) {
      return each.use != Use::Option && !arguments.has(each.name) && !word.starts_with('-');
    });
  } else if (key == word && parameter->type == Type::Boolean) {
    value = "true";
  }
  if (parameter == command.parameters.end()) {
    return raise(thread, kMistake, "Unknown argument '{}' in diagnostic command {}", key, command.name);
  }
  if (!has_type(value, parameter->type)) {
    return raise(thread, kMistake, "The argument '{}' takes a value of type {}, not '{}'", parameter->name,
                 parameter->type_name(), value);
  }
  arguments.set(parameter->name, value);
  return {};
}

}  // namespace

const char* CommandParameter::type_name() const {
  constexpr const char* kNames[] = {"BOOLEAN", "INT", "STRING"};
  return kNames[static_cast<size_t>(type)];
}

uint64_t CommandArguments::number(std::string_view name) const { return parse_size(text(name)).value_or(0); }

Throws<const Command*> find_command(Thread& thread, std::string_view name, CommandSource source) {
  const auto commands = all_commands();
  const auto found = std::ranges::find(commands, name, &Command::name);
  if (found == commands.end() || (source == CommandSource::Bean && found->access == Command::Access::AttachOnly)) {
    return raise(thread, kMistake, "Unknown diagnostic command: Dewar does not implement '{}'", name);
  }
  return &*found;
}

Throws<std::string> run_command(Thread& thread, std::string_view line, CommandSource source) {
  const auto words = split_quoted_words(line);
  if (!words) return raise(thread, kMistake, "A quote in the diagnostic command is not closed");
  if (words->empty()) return std::string();
  const Command* command = TRY(find_command(thread, words->front(), source));
  CommandArguments arguments;
  for (const std::string& word : std::span(*words).subspan(1)) TRY(add_argument(thread, *command, word, arguments));
  for (const CommandParameter& parameter : command->parameters) {
    if (parameter.use == Use::Required && !arguments.has(parameter.name)) {
      return raise(thread, kMistake, "The argument '{}' is mandatory.", parameter.name);
    }
  }
  return command->run(thread, arguments);
}

std::string describe_command(const Command& command) {
  std::string syntax, positional, named;
  for (const CommandParameter& parameter : command.parameters) {
    (parameter.use == Use::Option ? named : positional) +=
        format("\t{} : {}{} ({})\n", parameter.name, parameter.use == Use::Required ? "" : "[optional] ",
               parameter.description, parameter.type_name());
    if (parameter.use == Use::Required) syntax += format(" <{}>", parameter.name);
    if (parameter.use == Use::Optional) syntax += format(" [<{}>]", parameter.name);
  }
  return format("{0}\n{1}\n\nImpact: {2}\n\nSyntax : {0}{3}{4}\n{5}{6}{7}{8}", command.name, command.description,
                command.impact, named.empty() ? "" : " [options]", syntax, positional.empty() ? "" : "\nArguments:\n",
                positional, named.empty() ? "" : "\nOptions: (as <key> or <key>=<value>)\n", named);
}

}  // namespace dewar
