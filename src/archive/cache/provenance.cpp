// Follows a class's source to a file, and compares.
#include "archive/cache/provenance.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "archive/cache/class_note.h"
#include "archive/cache/jar_index.h"
#include "base/format.h"
#include "base/inflation.h"
#include "base/text.h"
#include "compiler/stored_code.h"
#include "runtime/classes/module_image.h"

namespace dewar {
namespace {

constexpr std::string_view kModulePrefix = "jrt:/";

std::string without_escapes(std::string_view url) {
  std::string path;
  for (size_t at = 0; at < url.size(); ++at) {
    const char* digits = url.data() + at + 1;
    uint8_t code = 0;
    const bool is_escape =
        url[at] == '%' && at + 2 < url.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    path += is_escape ? static_cast<char>(code) : url[at];
    if (is_escape) at += 2;
  }
  return path;
}

// The outermost file that a source names: /a.jar for jar:file:/a.jar!/lib/b.jar!/ and jar:nested:/a.jar/!lib/b.jar!/.
std::optional<std::string> path_in(std::string_view source) {
  if (source.starts_with('/')) return std::string(source);
  if (take_prefix(source, "jar:")) {
    source = take_until(source, '!');
    if (source.ends_with('/')) source.remove_suffix(1);
  }
  if (!take_prefix(source, "file:") && !take_prefix(source, "nested:")) return {};
  return without_escapes(source);
}

bool holds(const OpenFile& file, Bytes wanted) {
  std::vector<uint8_t> found(wanted.size());
  return file.size == wanted.size() && read_fully_at(file.descriptor.number(), 0, found.data(), found.size()) &&
         std::ranges::equal(found, wanted);
}

Provenance search_jar(const std::string& path, const OpenFile& jar, const std::string& name, Bytes wanted) {
  static Mutex lock;
  static auto& indices = *new std::map<std::string, JarIndex>;
  const Locked locked(lock);
  const JarIndex& index = indices.try_emplace(path, jar).first->second;
  for (const JarEntry& entry : index.candidates(name, wanted.size())) {
    const auto stored = read_stored_bytes(jar, entry);
    if (!stored) continue;
    if (!entry.is_deflated) {
      if (std::ranges::equal(*stored, wanted)) return {.is_found = true};
      continue;
    }
    std::vector<uint8_t> contents(wanted.size());
    if (inflate_whole(*stored, contents) == wanted.size() && std::ranges::equal(contents, wanted)) {
      return {.is_found = true, .deflated = Digester().add(*stored).finish()};
    }
  }
  return {};
}

Provenance search(std::string_view source, const ClassImage& image) {
  if (take_prefix(source, kModulePrefix)) {
    const auto contents = read_class_from_image(source, image.name());
    return {.is_found = contents && std::ranges::equal(*contents, image.file())};
  }
  const auto path = path_in(source);
  if (!path) return {};
  const std::string name = format("{}.class", image.name());
  if (const auto jar = open_regular_file(*path)) return search_jar(*path, *jar, name, image.file());
  const auto file = open_regular_file(format("{}/{}", *path, name));
  return {.is_found = file && holds(*file, image.file())};
}

}  // namespace

bool may_name_file(std::string_view source) {
  return source.starts_with('/') || source.starts_with("file:") || source.starts_with("jar:") ||
         source.starts_with(kModulePrefix);
}

Provenance settle_origin(const Class& klass) {
  ClassNote& note = note_of(klass);
  const Provenance provenance = search({note.source.begin(), note.source.end()}, *klass.image);
  store_relaxed(note.origin, provenance.is_found ? ClassSource::File : ClassSource::Generated);
  return provenance;
}

bool is_generated(const Class& klass) {
  if (klass.image == nullptr) return false;
  if (load_relaxed(note_of(klass).origin) == ClassSource::Unproven) settle_origin(klass);
  return load_relaxed(note_of(klass).origin) == ClassSource::Generated;
}

}  // namespace dewar
