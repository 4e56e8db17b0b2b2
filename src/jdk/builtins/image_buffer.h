// The builtins that keep the library from loading libjimage.
#pragma once

namespace dewar {

void register_image_buffer_builtins();

}  // namespace dewar
