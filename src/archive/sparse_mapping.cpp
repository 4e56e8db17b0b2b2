// Linux has no advice for this, but it maps no neighbours in a range that is registered for write protection. No page
// is ever protected, and the asynchronous mode needs no handler, so that is the registration's only effect.
#include "archive/sparse_mapping.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/files.h"
#include "base/sizes.h"

namespace dewar {
namespace {

constexpr uint64_t kAsynchronousProtection = 1 << 15;  // UFFD_FEATURE_WP_ASYNC, which older headers lack.

// Negative on failure. Closing it would end the registrations.
int open_registry() {
  Descriptor registry(static_cast<int>(syscall(SYS_userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY)));
  uffdio_api handshake{.api = UFFD_API, .features = kAsynchronousProtection};
  return registry && ioctl(registry.number(), UFFDIO_API, &handshake) == 0 ? registry.release() : -1;
}

}  // namespace

void map_only_touched_pages(const void* start, size_t size) {
  if (size == 0) return;
  static const int registry = open_registry();
  madvise(const_cast<void*>(start), size, MADV_NOHUGEPAGE);
  uffdio_register request{.range = {address_of(start), align_up(size, kPageSize)}, .mode = UFFDIO_REGISTER_MODE_WP};
  if (registry >= 0) ioctl(registry, UFFDIO_REGISTER, &request);
}

}  // namespace dewar
