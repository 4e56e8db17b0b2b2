// What the VM tells the library and tools about itself.
#pragma once

#include <string>
#include <string_view>

namespace dewar {

inline constexpr std::string_view kVmName = "Dewar 64-Bit Server VM";
inline constexpr std::string_view kVmVendor = "The Dewar Project";
inline constexpr std::string_view kLibraryVersionClass = "java/lang/VersionProps";

// These two are called Running, once kLibraryVersionClass is initialised. They allocate no object.
std::string library_version();
// Programs read the feature release from it, often with Runtime.Version.parse(), so it is the class library's version
// with ours as the optional part: "17.0.21+9-dewar-0.1.0".
std::string vm_version();

std::string_view execution_mode();
std::string joined_vm_arguments();
int64_t start_time_milliseconds();  // On the wall clock.

}  // namespace dewar
