// The attach protocol, version 1. A request is five strings that end in NUL: the version, an operation and three
// arguments. The reply is a status, a newline and text. One connection is served at a time.
#include "services/attach/listener.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/files.h"
#include "base/log.h"
#include "base/options.h"
#include "base/text.h"
#include "runtime/objects/exceptions.h"
#include "runtime/threads/details.h"
#include "runtime/threads/java_threads.h"
#include "services/attach/operations.h"
#include "services/published_files.h"

namespace dewar {
namespace {

constexpr int kSucceeded = 0, kFailed = -1, kWrongVersion = 101;
constexpr size_t kLongestRequest = 64 * kKiB;
constexpr timeval kPatience{.tv_sec = 30};  // A client that stalls must not shut out all others.

bool has_thread = false;
Mutex socket_lock;
[[clang::no_destroy]] Descriptor listening GUARDED_BY(socket_lock);
Event socket_wanted;

std::string socket_path() { return format("{}/.java_pid{}", kToolFolder, getpid()); }
bool is_trusted(uid_t user) { return user == geteuid() || user == 0; }

// It gets its name only once it is private and listening. Returns the descriptor, or -1.
int open_socket() {
  const std::string path = socket_path();
  sockaddr_un address{.sun_family = AF_UNIX};
  (path + ".tmp").copy(address.sun_path, sizeof address.sun_path - 1);
  Descriptor server(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const bool is_open = publish_file(path, [&] {
    unlink(address.sun_path);
    if (server && bind(server.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
        chmod(address.sun_path, S_IRUSR | S_IWUSR) == 0 && chown(address.sun_path, geteuid(), getegid()) == 0 &&
        listen(server.number(), SOMAXCONN) == 0 && rename(address.sun_path, path.c_str()) == 0) {
      return true;
    }
    LOG(Warning, Thread, "Could not listen for tools at {}: {}", path, strerror(errno));
    unlink(address.sun_path);
    return false;
  });
  const Locked locked(socket_lock);
  listening = is_open ? std::move(server) : Descriptor();
  return listening.number();
}

bool admit(int client) {
  ucred peer{};
  socklen_t size = sizeof peer;
  setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &kPatience, sizeof kPatience);
  setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &kPatience, sizeof kPatience);
  return getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && is_trusted(peer.uid);
}

void reply(int client, int status, std::string_view text) {
  // A client that has gone raises SIGPIPE, which the VM discards.
  if (write_fully(client, format("{}\n", status))) write_fully(client, text);
}

// Empty if there is nothing more to do for this client.
std::optional<AttachRequest> receive(int client) {
  constexpr ptrdiff_t kStrings = 2 + std::size(AttachRequest().arguments);
  std::string bytes;
  while (std::ranges::count(bytes, '\0') < kStrings) {
    char block[kPageSize];
    const ssize_t count = TEMP_FAILURE_RETRY(read(client, block, sizeof block));
    if (count <= 0) return {};
    bytes.append(block, count);
    if (bytes.size() > kLongestRequest) {
      reply(client, kFailed, "The request is too long\n");
      return {};
    }
  }
  std::string_view rest = bytes;
  if (take_until(rest, '\0') != "1") {
    reply(client, kWrongVersion, "");
    return {};
  }
  AttachRequest request{std::string(take_until(rest, '\0'))};
  for (std::string& argument : request.arguments) argument = take_until(rest, '\0');
  return request;
}

// Called Safe. Returns once the socket has been shut down.
void serve(Thread& thread, int server) {
  for (;;) {
    const Descriptor client(accept4(server, nullptr, nullptr, SOCK_CLOEXEC));
    if (!client && (errno == EINVAL || errno == EBADF || errno == ENOTSOCK)) return;
    if (!client) usleep(100'000);  // The process may be out of descriptors for a while.
    const auto request = client && admit(client.number()) ? receive(client.number()) : std::nullopt;
    if (!request) continue;
    thread.become_running();
    Throws<std::string> result = perform(thread, *request);
    const std::string text = result.ok() ? result.take() : describe_throwable(take_exception(thread)) + '\n';
    thread.become_safe();
    reply(client.number(), result.ok() ? kSucceeded : kFailed, text);
  }
}

void listen_for_ever(Thread& thread) {
  const BlockedRegion blocked(thread);
  for (;; socket_wanted.take(kNoDeadline)) {
    if (const int server = open_socket(); server >= 0) serve(thread, server);
  }
}

}  // namespace

bool is_attach_requested(Thread& thread) {
  const BlockedRegion blocked(thread);
  return std::ranges::any_of(std::initializer_list<std::string_view>{".", kToolFolder}, [](std::string_view folder) {
    struct stat status{};
    return lstat(format("{}/.attach_pid{}", folder, getpid()).c_str(), &status) == 0 && is_trusted(status.st_uid);
  });
}

bool start_attach_listener(Thread& thread) {
  if (options.DisableAttachMechanism) return false;
  if (!has_thread) {
    has_thread = start_service_thread(thread, "Attach Listener", listen_for_ever).ok();
    if (!has_thread)
      LOG(Warning, Thread, "Could not listen for tools: {}", describe_throwable(thread.pending_exception));
    take_exception(thread);
    return has_thread;
  }
  // Programs that tidy /tmp remove old sockets.
  const BlockedRegion blocked(thread);
  if (access(socket_path().c_str(), F_OK) == 0) return true;
  const Locked locked(socket_lock);
  if (listening) shutdown(listening.number(), SHUT_RDWR);
  socket_wanted.signal();
  return true;
}

void remove_stale_attach_socket(Thread& thread) {
  if (has_thread) return;
  const BlockedRegion blocked(thread);
  unlink(socket_path().c_str());
}

}  // namespace dewar
