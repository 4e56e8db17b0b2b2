// A digest of the linker's build id and of how the JDK's files begin.
#include "archive/build_identity.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "base/files.h"
#include "base/sizes.h"
#include "gc/heap.h"

// The linker's name for the start of this library.
extern "C" const Elf64_Ehdr own_elf_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

namespace dewar {
namespace {

// The linker's build id is among them.
void add_own_notes(Digester& digester) {
  const uintptr_t base = address_of(&own_elf_header);
  const std::span segments(pointer_to<const Elf64_Phdr>(base + own_elf_header.e_phoff), own_elf_header.e_phnum);
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_NOTE) digester.add({pointer_to<const uint8_t>(base + segment.p_vaddr), segment.p_memsz});
  }
}

void add_size_and_start(Digester& digester, const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  uint8_t start[2 * kKiB] = {};
  static_cast<void>(TEMP_FAILURE_RETRY(read(file.number(), start, sizeof start)));
  digester.add(start).add_value(lseek(file.number(), 0, SEEK_END));
}

}  // namespace

const Digest& build_identity(const std::string& java_home) {
  static const Digest identity = [&] {
    Digester digester;
    add_own_notes(digester);
    add_size_and_start(digester, java_home + "/lib/modules");
    add_size_and_start(digester, java_home + "/release");
    digester.add_value(heap::alignment());  // Layouts and compiled code depend on it.
    return digester.finish();
  }();
  return identity;
}

}  // namespace dewar
