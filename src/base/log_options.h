// The -Xlog option.
#pragma once

#include "base/option_table.h"

namespace dewar {

// Acts on what follows "-Xlog:": `disable`, `help` or SELECTIONS[:OUTPUT[:DECORATORS[:OUTPUT_OPTIONS]]].
OptionResult configure_log(std::string_view specification);

// Whether an option asks for the log of collections to have JDK 8's form.
bool wants_classic_gc_log();
// A descriptor for a file that is never rotated. The name is expanded as for -Xlog.
std::expected<int, std::string> open_plain_log(std::string_view name);

}  // namespace dewar
