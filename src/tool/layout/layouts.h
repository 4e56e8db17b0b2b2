// Asks Dewar, started inside this process, how it lays out classes. They are loaded but not initialised.
#pragma once

#include <expected>
#include <string>
#include <vector>

#include "tool/command.h"

namespace dewar::tool::layout {

struct Part {
  std::string_view kind;  // "header", "field", "injected", "elements" or "padding"; "static".
  uint64_t offset = 0, size = 0;
  std::string holder, name, type;
};

struct Layout {
  std::string name;
  uint64_t size = 0, alignment = 0;  // 0 for an interface.
  std::vector<Part> parts;           // In order, and together the whole object.
  std::vector<Part> statics;

  [[nodiscard]] uint64_t bytes_of(std::string_view kind) const;
};

// A name is as in source code, with a length for an array: "java.util.Map.Entry", "int[10]".
std::expected<std::vector<Layout>, std::string> find_layouts(Words names, std::string_view class_path,
                                                             std::vector<std::string> vm_options);

}  // namespace dewar::tool::layout
