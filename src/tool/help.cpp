#include "tool/help.h"

#include <algorithm>

#include "base/format.h"
#include "base/text.h"

namespace dewar::tool {
namespace {

std::string spelling(const Option& option) {
  return format("{}{}{}{}{}", option.alias, option.alias.empty() ? "" : ", ", option.name,
                option.value.empty() ? "" : " ", option.value);
}

std::string synopsis(const Command& command) {
  return format("{}{}{}", command.options.empty() ? "" : " [OPTIONS]", command.operands.empty() ? "" : " ",
                command.operands);
}

// Lines of text. The mark before each keeps one that starts with a dot from being a request.
std::string roff(std::string_view text) {
  std::string lines;
  while (!text.empty()) {
    const std::string_view line = take_until(text, '\n');
    const std::string escaped =
        replaced(replaced(replaced(replaced(line, '\\', "\\e"), '-', "\\-"), '`', "\\(ga"), '\'', "\\(aq");
    lines += line.empty() ? ".PP\n" : format("\\&{}\n", escaped);
  }
  return lines;
}

std::string manual_body(const Command& command) {
  std::string text = roff(command.summary);
  if (!command.details.empty()) text += ".PP\n" + roff(command.details);
  for (const Option& option : command.options)
    text += format(".TP\n.B {}{}", roff(spelling(option)), roff(option.summary));
  return text;
}

// The cases of the script below, for a command and its parts.
std::string completion_cases(const Command& command, const std::string& path) {
  std::string parts, options = "--help", with_values;
  for (const Command& part : command.parts) parts += format(" {}", part.name);
  for (const Option& option : command.options) {
    const std::string names = format(" {} {}", option.name, option.alias);
    options += names;
    if (option.kind != Option::Kind::Switch) with_values += names;
  }
  std::string cases =
      format("      '{}') parts='{} ' options='{}' with_values='{} ' ;;\n", path, parts, options, with_values);
  for (const Command& part : command.parts) cases += completion_cases(part, format("{} {}", path, part.name));
  return cases;
}

// Where it offers nothing, bash completes the names of files.
constexpr std::string_view kCompletion = R"sh(# Completes the commands and options of dewar. Made by `dewar completion`.
_dewar() {{
  local command=dewar index=1 parts options with_values word=${{COMP_WORDS[COMP_CWORD]}}
  COMPREPLY=()
  while :; do
    case $command in
{}    esac
    if ((index >= COMP_CWORD)) || [[ $parts != *" ${{COMP_WORDS[index]}} "* ]]; then break; fi
    command+=" ${{COMP_WORDS[index++]}}"
  done
  [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " != *" -- "* && $with_values != *" ${{COMP_WORDS[COMP_CWORD - 1]}} "* ]] || return 0
  [[ $word == -* ]] || options=$parts
  # shellcheck disable=SC2207
  COMPREPLY=($(compgen -W "$options" -- "$word"))
}}
complete -o default -F _dewar dewar
)sh";

}  // namespace

std::string help_for(const Command& command, const std::string& path) {
  std::string text = format("Usage: {}{}\n{}\n", path, synopsis(command), command.summary);
  size_t width = 0;
  for (const Option& option : command.options) width = std::max(width, spelling(option).size());
  if (!command.options.empty()) text += "\nOptions:\n";
  for (const Option& option : command.options) text += format("  {:{}}  {}\n", spelling(option), width, option.summary);
  if (!command.details.empty()) text += format("\n{}", command.details);
  if (command.parts.empty()) return text;
  text += "\nCommands:\n";
  for (const Command& part : command.parts) text += format("  {:10} {}\n", part.name, part.summary);
  return text + format("\n`{} COMMAND --help` says more.\n", path);
}

std::string manual_page(const Command& command, const std::string& path) {
  const std::string name = replaced(path, ' ', "\\-");
  std::string text = format(
      ".TH {0} 1 \"\" Dewar \"User Commands\"\n.nh\n.ad l\n.SH NAME\n{0} \\- {1}\n.SH SYNOPSIS\n.B {2}\n{3}.SH "
      "DESCRIPTION\n{4}",
      name, command.summary, path, roff(synopsis(command).erase(0, 1)), manual_body(command));
  const bool is_root = command.name.empty();
  if (!command.parts.empty()) text += ".SH COMMANDS\n";
  for (const Command& part : command.parts) {
    text += is_root ? format(".TP\n.BR dewar\\-{} (1)\n{}", replaced(part.name, '-', "\\-"), roff(part.summary))
                    : format(".SS {}{}", roff(format("{} {}{}", path, part.name, synopsis(part))), manual_body(part));
  }
  return text + format(".SH SEE ALSO\n.BR {} (1)\n", is_root ? "java" : "dewar");
}

std::string bash_completion(const Command& root) { return format(kCompletion, completion_cases(root, "dewar")); }

}  // namespace dewar::tool
