// What a tool that has attached can ask for.
#pragma once

#include <array>
#include <string>

#include "runtime/threads/thread.h"

namespace dewar {

struct AttachRequest {
  std::string operation;
  std::array<std::string, 3> arguments;
};

// The text of the reply.
Throws<std::string> perform(Thread& thread, const AttachRequest& request);

// The JDK interface defines this.
Throws<std::string> attach_agent(Thread& thread, std::string_view library, bool is_path, std::string_view options);

}  // namespace dewar
