#include "tool/embedded.h"

#include <algorithm>

#include "base/check.h"

namespace dewar::tool {

std::string_view embedded_file(std::string_view name) {
  const auto file = std::ranges::find(kEmbeddedFiles, name, &EmbeddedFile::name);
  CHECK(file != kEmbeddedFiles.end());
  return {file->begin, file->end};
}

}  // namespace dewar::tool
