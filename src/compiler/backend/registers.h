// The one place that picks the processor.
#pragma once

#include "compiler/x64/registers.h"  // IWYU pragma: export
