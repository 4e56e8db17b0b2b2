// The bytes that are stored for one class. The archive vouches that this build wrote them, and that they are
// undamaged. Numbers are in base 128, as in code/frame_map.h; a `run` is a length and that many bytes.
//
//   class    count (four bytes); that many DirectoryEntry, by rising index; the methods
//   method   revisions; delays; is_lukewarm; run of its profile (see stored_profile.cpp); count; that many runs, each
//            a version
//   version  context (four bytes); effort; entry pc + 1; count of steps; the steps; count of symbols; the symbols;
//            count of the symbols, among the first, that the maps name; frame bytes; count of relocations;
//            for each, its distance from the last and its symbol; count of exits; for each, its distance from the
//            last and its map; run of the maps; run of the code, with no relocation applied
//   step     a ReplayStep's fields, the first two as one number; for ArchivedClass, a run of its name; if the result
//            is a class that no earlier step gave, its Identity (eight bytes)
//   symbol   kind; subject's kind; slot; a method's index, or the number that is the subject
#pragma once

#include <vector>

#include "compiler/code/artefact.h"
#include "compiler/code/frame_map.h"
#include "compiler/stored/facts.h"

namespace dewar::compiler {

class ByteWriter {
 public:
  void number(uint64_t value) { append_number(bytes, value); }
  void raw(Bytes more) { bytes.insert(bytes.end(), more.begin(), more.end()); }
  template <typename T>
    requires std::has_unique_object_representations_v<T>  // Padding could carry anything into the cache.
  void fixed(const T& value) {
    raw({reinterpret_cast<const uint8_t*>(&value), sizeof value});
  }
  void run(Bytes more) {
    number(more.size());
    raw(more);
  }

  std::vector<uint8_t> bytes;
};

struct DirectoryEntry {
  uint32_t method_index;
  uint32_t offset;  // From the start of the class's bytes.
};
inline std::span<const DirectoryEntry> directory_of(const uint8_t* stored_class) {
  if (stored_class == nullptr) return {};
  return {reinterpret_cast<const DirectoryEntry*>(stored_class + sizeof(uint32_t)),
          MapReader(stored_class).fixed<uint32_t>()};
}

// A Fact, with numbers for its pointers. Classes and objects are numbered from 1, in the order in which steps first
// give them. An object that no earlier step gave must differ from all that were.
struct ReplayStep {
  Query query;
  uint8_t variant;
  uint32_t subject, second, operand, result;
  uint64_t detail;

  auto operator<=>(const ReplayStep&) const = default;
};

inline constexpr int kQueryBits = 6;

// Reads a version's first fields.
struct VersionReader : MapReader {
  explicit VersionReader(Bytes version)
      : MapReader(version.data()), context(fixed<uint32_t>()), effort(fixed<Effort>()), entry_pc(number() - 1) {}

  uint32_t context;
  Effort effort;
  uint32_t entry_pc;
};

struct StoredMethod {
  static constexpr size_t kMostVersions = 8;

  StoredMethod() = default;
  explicit StoredMethod(const uint8_t* at);
  void write(ByteWriter& out) const;

  uint32_t revisions = 0;    // How often it has been compiled for the store.
  uint32_t delays = 0;       // How often that was because its code could not be installed in time.
  bool is_lukewarm = false;  // It has been profiled too briefly for full code.
  Bytes profile;
  uint32_t version_count = 0;
  Bytes versions[kMostVersions];  // Newest first.
};

// A digest of the options that shape code.
uint32_t compilation_context();
// A class's superclasses, nearest first, then its interfaces. Null after the last.
Class* supertype_at(const Class& klass, uint32_t position);

}  // namespace dewar::compiler
