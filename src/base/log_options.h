// The -Xlog option.
#pragma once

#include "base/option_table.h"

namespace dewar {

// Acts on what follows "-Xlog:": `disable`, `help` or SELECTIONS[:OUTPUT[:DECORATORS[:OUTPUT_OPTIONS]]].
OptionResult configure_log(std::string_view specification);

}  // namespace dewar
