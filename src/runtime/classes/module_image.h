// The JDK's lib/modules. It is read piecemeal and never mapped, so none of its pages counts as resident.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/sizes.h"

namespace dewar {

using FileContents = std::vector<uint8_t>;

// False if the file is missing or is no module image of a version that we know.
bool open_module_image(const std::string& java_home);
// Any thread may call it.
std::optional<FileContents> read_class_from_image(std::string_view module, std::string_view class_name);

}  // namespace dewar
