// Machine code as text, by Zydis, which is loaded only when it is wanted.
#include <Zydis/Disassembler.h>
#include <dlfcn.h>

#include "base/format.h"
#include "compiler/backend/machine.h"

namespace dewar::compiler {

std::string disassemble(std::span<const uint8_t> code) {
  constexpr const char* kLibrary = "libZydis.so.4.0";
  static void* const library = dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL);
  void* symbol = library != nullptr ? dlsym(library, "ZydisDisassembleIntel") : nullptr;
  if (symbol == nullptr) return format("Machine code cannot be printed without {}\n", kLibrary);
  const auto decode = reinterpret_cast<decltype(&ZydisDisassembleIntel)>(symbol);
  std::string text;
  while (!code.empty()) {
    const uintptr_t address = address_of(code.data());
    ZydisDisassembledInstruction instruction;
    const bool is_valid =
        ZYAN_SUCCESS(decode(ZYDIS_MACHINE_MODE_LONG_64, address, code.data(), code.size(), &instruction));
    text += format("  {:08X}  {}\n", address, is_valid ? instruction.text : format("db {:#04x}", code[0]));
    code = code.subspan(is_valid ? instruction.info.length : 1);
  }
  return text;
}

}  // namespace dewar::compiler
