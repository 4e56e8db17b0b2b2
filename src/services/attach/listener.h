// The socket through which jcmd, jstack, jmap and jinfo reach a running VM. For the Signal Dispatcher's thread.
#pragma once

namespace dewar {

struct Thread;

// Whether a tool of this user has left the file that makes SIGQUIT mean "listen".
bool is_attach_requested(Thread& thread);
// False if the options forbid it, or no thread could be started. If it listens already, it renews a lost socket.
bool start_attach_listener(Thread& thread);
// One that a killed process with our id left behind would keep tools from ever sending the signal.
void remove_stale_attach_socket(Thread& thread);

}  // namespace dewar
