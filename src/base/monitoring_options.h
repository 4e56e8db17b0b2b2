#pragma once

#include "base/options.h"

namespace dewar {

// Unlike `options`, some of these change while the VM runs: inside a pause, through change_option().
struct MonitoringOptions {
#define OPTION(type, name, initial, help) Options::type name = (initial);
#include "base/monitoring_options.def"
#undef OPTION
};

extern MonitoringOptions monitoring_options;

}  // namespace dewar
