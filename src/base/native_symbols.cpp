// Looks addresses up in a library's full ELF symbol table, since dladdr() knows only the exported functions.
#include "base/native_symbols.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <span>

#include "base/address_plan.h"
#include "base/files.h"
#include "base/format.h"

namespace dewar {
namespace {

std::string describe_symbol(const char* mangled, uintptr_t offset) {
  char* readable = abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr);
  std::string text = format("{}+{:#x}", readable != nullptr ? readable : mangled, offset);
  free(readable);
  return text;
}

// The file is one that the dynamic linker has accepted.
std::string search_symbols(uintptr_t file, uintptr_t address) {
  const auto& header = *pointer_to<const Elf64_Ehdr>(file);
  const std::span sections(pointer_to<const Elf64_Shdr>(file + header.e_shoff), header.e_shnum);
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM) continue;
    const char* names = pointer_to<const char>(file + sections[section.sh_link].sh_offset);
    for (const Elf64_Sym& symbol :
         std::span(pointer_to<const Elf64_Sym>(file + section.sh_offset), section.sh_size / sizeof(Elf64_Sym))) {
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && address - symbol.st_value < symbol.st_size) {
        return describe_symbol(names + symbol.st_name, address - symbol.st_value);
      }
    }
  }
  return {};
}

std::string find_function(const char* path, uintptr_t address) {
  const Descriptor descriptor(open(path, O_RDONLY | O_CLOEXEC));
  if (!descriptor) return {};
  const auto size = static_cast<size_t>(lseek(descriptor.number(), 0, SEEK_END));
  void* file = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor.number(), 0);
  if (file == MAP_FAILED) return {};
  std::string function = search_symbols(address_of(file), address);
  munmap(file, size);
  return function;
}

}  // namespace

std::string describe_code_address(uintptr_t address) {
  if (kCodeRegion.contains(address)) return format("[{:#x}] generated code", address);
  Dl_info info{};
  void* extra = nullptr;
  if (dladdr1(pointer_to<void>(address), &info, &extra, RTLD_DL_LINKMAP) == 0) return format("[{:#x}]", address);
  const auto& library = *static_cast<const link_map*>(extra);
  const std::string_view path = info.dli_fname;
  const uintptr_t offset = address - library.l_addr;
  return format("[{}+{:#x}] {}", path.substr(path.rfind('/') + 1), offset,
                find_function(*library.l_name != '\0' ? library.l_name : "/proc/self/exe", offset));
}

}  // namespace dewar
