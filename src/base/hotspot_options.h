// What becomes of the -XX options of HotSpot 17 that are not rows of options.def.
#pragma once

#include "base/option_table.h"

namespace dewar {

// Empty if HotSpot has no such option either.
std::optional<OptionType> hotspot_option_type(std::string_view name);

// Checks the syntax, then warns about the option, refuses it, or (if it only tunes HotSpot) ignores it.
OptionResult accept_hotspot_option(const OptionSetting& setting, OptionType type);

// The refusal of an unknown option, with the nearest known name if one is near.
std::string describe_unknown_option(const OptionSetting& setting);

}  // namespace dewar
