// Dates and times of day, as text.
#pragma once

#include <cstdint>
#include <string>

namespace dewar {

// As strftime would print it.
std::string format_time(int64_t wall_nanoseconds, const char* pattern, bool utc = false);
// Now, to the millisecond, with the zone.
std::string iso_time(bool utc);

}  // namespace dewar
