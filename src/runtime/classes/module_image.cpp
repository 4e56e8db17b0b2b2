// Finds classes in the module image, whose format jdk.internal.jimage defines: a header, a perfect hash table in two
// arrays, packed locations, strings, and then the contents. Only a compressed class needs the JDK's libjimage.
#include "runtime/classes/module_image.h"

#include <dlfcn.h>
#include <fcntl.h>

#include <array>
#include <utility>

#include "base/check.h"
#include "base/files.h"
#include "classfile/descriptor.h"

namespace dewar {
namespace {

struct Header {
  uint32_t magic, version, flags, resource_count, table_length, locations_size, strings_size;
};

constexpr uint32_t kMagic = 0xcafe'dada;
constexpr uint32_t kVersion = 0x1'0000;
constexpr uint32_t kHashMultiplier = 0x0100'0193;

enum Attribute : uint8_t {
  kEnd,
  kModuleName,
  kParent,
  kBase,
  kExtension,
  kOffset,
  kCompressedSize,
  kSize,
  kAttributes
};
using Location = std::array<uint64_t, kAttributes>;

struct Image {
  std::string library_folder;
  int file = -1;
  Header header{};

  [[nodiscard]] size_t offsets() const { return sizeof(Header) + (4 * size_t{header.table_length}); }
  [[nodiscard]] size_t locations() const { return offsets() + (4 * size_t{header.table_length}); }
  [[nodiscard]] size_t strings() const { return locations() + header.locations_size; }
  [[nodiscard]] size_t contents() const { return strings() + header.strings_size; }
};

Image* image = nullptr;

bool read_at(size_t position, void* to, size_t bytes) { return read_fully_at(image->file, position, to, bytes); }

size_t position_for(std::string_view path, uint32_t seed) {
  for (const char letter : path) seed = (seed * kHashMultiplier) ^ static_cast<uint8_t>(letter);
  return (seed & INT32_MAX) % image->header.table_length;
}

// The only resource that can have this path.
std::optional<Location> candidate_for(std::string_view path) {
  int32_t redirect = 0;
  if (!read_at(sizeof(Header) + (4 * position_for(path, kHashMultiplier)), &redirect, 4) || redirect == 0) return {};
  const size_t position = redirect < 0 ? -1 - redirect : position_for(path, redirect);
  uint32_t offset = 0;
  std::array<uint8_t, size_t{9} * kAttributes> packed{};
  if (!read_at(image->offsets() + (4 * position), &offset, 4)) return {};
  if (!read_at(image->locations() + offset, packed.data(), packed.size())) return {};

  // Each attribute is a byte of kind and length, then a big-endian value.
  Location location{};
  for (size_t at = 0; at + 9 <= packed.size();) {
    const int kind = packed[at] >> 3;
    const int length = (packed[at++] & 7) + 1;
    if (kind == kEnd || kind >= kAttributes) break;
    for (int byte = 0; byte < length; ++byte) location[kind] = (location[kind] << 8) | packed[at++];
  }
  return location;
}

bool is_string(uint64_t offset, std::string_view expected) {
  std::string found(expected.size() + 1, '\0');
  return read_at(image->strings() + offset, found.data(), found.size()) && found.starts_with(expected) &&
         found.back() == '\0';
}

bool decompress(const std::string& module, const std::string& resource, FileContents& contents) {
  static void* const library = dlopen((image->library_folder + "libjimage.so").c_str(), RTLD_LAZY);
  if (library == nullptr) fatal("the module image is compressed, and libjimage.so cannot be loaded");
  static const auto open_image = reinterpret_cast<void* (*)(const char*, int32_t*)>(dlsym(library, "JIMAGE_Open"));
  static const auto find = reinterpret_cast<int64_t (*)(void*, const char*, const char*, const char*, int64_t*)>(
      dlsym(library, "JIMAGE_FindResource"));
  static const auto get =
      reinterpret_cast<int64_t (*)(void*, int64_t, void*, int64_t)>(dlsym(library, "JIMAGE_GetResource"));
  int32_t error = 0;
  static void* const opened = open_image((image->library_folder + "modules").c_str(), &error);
  int64_t size = 0;
  const int64_t location = opened != nullptr ? find(opened, module.c_str(), "9.0", resource.c_str(), &size) : 0;
  return location != 0 && std::cmp_equal(size, contents.size()) && get(opened, location, contents.data(), size) == size;
}

}  // namespace

bool open_module_image(const std::string& java_home) {
  image = new Image{.library_folder = java_home + "/lib/"};
  image->file = open((image->library_folder + "modules").c_str(), O_RDONLY | O_CLOEXEC);
  return image->file >= 0 && read_at(0, &image->header, sizeof(Header)) && image->header.magic == kMagic &&
         image->header.version == kVersion && image->header.table_length != 0;
}

std::optional<FileContents> read_class_from_image(std::string_view module, std::string_view class_name) {
  const std::string resource = std::string(class_name) + ".class";
  const auto found = candidate_for("/" + std::string(module) + "/" + resource);
  if (!found) return {};
  const Location& location = *found;
  const std::string_view package = package_of(class_name);
  if (!is_string(location[kBase], class_name.substr(package.empty() ? 0 : package.size() + 1)) ||
      !is_string(location[kParent], package) || !is_string(location[kExtension], "class") ||
      !is_string(location[kModuleName], module)) {
    return {};
  }
  FileContents contents(location[kSize]);
  const bool is_read = location[kCompressedSize] != 0
                           ? decompress(std::string(module), resource, contents)
                           : read_at(image->contents() + location[kOffset], contents.data(), contents.size());
  if (!is_read) return {};
  return contents;
}

}  // namespace dewar
