// The guard is a read lease, which the kernel breaks with a signal.
#include "archive/cache/mapping.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/atomics.h"
#include "base/sizes.h"

namespace dewar {
namespace {

constexpr int kNoFile = -1;

std::span<const uint8_t> guarded_bytes;
int guarded_file = kNoFile;

void give_up_lease(int file) {
  fcntl(file, F_SETLEASE, F_UNLCK);
  close(file);
}

// mremap() swaps the pages at once, so other threads may go on reading. They are shared ones, which keep their
// contents when they are released.
void copy_and_let_go(int /*signal*/) {
  const int file = exchange(guarded_file, kNoFile);
  if (file == kNoFile) return;
  const int interrupted_errno = errno;
  const size_t size = guarded_bytes.size();
  void* copy = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (copy != MAP_FAILED) {
    std::memcpy(copy, guarded_bytes.data(), size);
    mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, guarded_bytes.data());
  }
  give_up_lease(file);
  errno = interrupted_errno;
}

}  // namespace

Mapping::Mapping(const Descriptor& file, size_t size) {
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0);
  if (start != MAP_FAILED) bytes_ = {static_cast<const uint8_t*>(start), size};
}

Mapping::~Mapping() {
  if (!bytes_.empty()) munmap(const_cast<uint8_t*>(bytes_.data()), bytes_.size());
}

void Mapping::release_pages_from(size_t offset) const {
  const size_t start = align_up(offset, kPageSize);
  if (start < bytes_.size()) madvise(const_cast<uint8_t*>(&bytes_[start]), bytes_.size() - start, MADV_DONTNEED);
}

void guard_mapping(Descriptor file, const Mapping& mapping) {
  const int signal = SIGRTMAX - 3;  // The class library has the one above.
  struct sigaction action{};
  if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;  // A host program has it.
  action.sa_handler = copy_and_let_go;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  sigaction(signal, &action, nullptr);
  guarded_bytes = mapping.bytes();
  const int number = file.release();
  store_release(guarded_file, number);
  if (fcntl(number, F_SETOWN, getpid()) != 0 || fcntl(number, F_SETSIG, signal) != 0 ||
      fcntl(number, F_SETLEASE, F_RDLCK) != 0) {
    end_guard();
  }
}

void end_guard() {
  if (const int file = exchange(guarded_file, kNoFile); file != kNoFile) give_up_lease(file);
}

}  // namespace dewar
