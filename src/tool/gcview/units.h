// Quantities as people read them.
#pragma once

#include <string>

namespace dewar::tool::gcview {

std::string describe_bytes(double bytes);
std::string describe_seconds(double seconds);

}  // namespace dewar::tool::gcview
