// Gives fields their offsets.
#pragma once

#include "model/class.h"
#include "model/known.h"

namespace dewar {

// Also sets the instance size and the reference runs. `id` is KnownClass::Count for most classes.
void lay_out_instance_fields(Class& klass, KnownClass id);
// Once java.lang.Class has been laid out.
void lay_out_static_fields(Class& klass);

}  // namespace dewar
