// The files through which tools find this process. They must not outlive it.
#pragma once

#include <string>

#include "base/function_ref.h"

namespace dewar {

// Where tools look, whatever java.io.tmpdir says.
inline constexpr std::string_view kToolFolder = "/tmp";

// Runs `create` unless the VM is ending, and removes the file at the end if that succeeded. Called Safe.
bool publish_file(const std::string& path, FunctionRef<bool()> create);
void withdraw_published_files();

}  // namespace dewar
