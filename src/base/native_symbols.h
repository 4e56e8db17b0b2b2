// Names for addresses in native code.
#pragma once

#include <cstdint>
#include <string>

namespace dewar {

// "[libjvm.so+0x1234] dewar::function(int)+0x56", or as much of that as is known. It reads the library's file.
std::string describe_code_address(uintptr_t address);

}  // namespace dewar
