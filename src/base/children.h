// Running other programs.
#pragma once

#include <sys/types.h>

#include <expected>
#include <optional>
#include <string>
#include <vector>

namespace dewar {

using Texts = std::vector<std::string>;

// A first word with no slash is looked for on the PATH. By default the child inherits the environment. The error is an
// errno.
std::expected<pid_t, int> start_child(Texts words, std::optional<Texts> environment = std::nullopt);
// Its status as a shell would give it, or 127 if that is lost.
int await_child(pid_t child);

}  // namespace dewar
