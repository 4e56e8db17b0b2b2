// Files that the build puts inside this program; see cmake/Tool.cmake.
#pragma once

#include <span>
#include <string_view>

namespace dewar::tool {

struct EmbeddedFile {
  std::string_view name;  // The path from src/tool; for a library's file, its name alone.
  const char* begin;
  const char* end;
};

extern const std::span<const EmbeddedFile> kEmbeddedFiles;

// The file must be one of them.
std::string_view embedded_file(std::string_view name);

}  // namespace dewar::tool
