// What the definition and verification of classes ask of the application cache. The archive defines these functions.
// Any thread may call them; none reaches a safepoint.
#pragma once

#include <optional>

#include "base/digest.h"
#include "model/class.h"

namespace dewar {

enum class ClassSource : uint8_t {
  Unproven,   // Its definer may name a file, which nobody has compared yet.
  Generated,  // No file is known to hold it, so it may hold the program's data.
  File,
  Library,  // The bootstrap loader took it from the module image.
};

struct ClassLookup {
  const ClassImage* image = nullptr;  // What the parser would make; or null.
  std::optional<Digest> content;
  ClassSource origin = ClassSource::Generated;
  bool is_checked = false;  // By the parser, as opposed to trusted.
};

ClassLookup look_up_class_file(Bytes file, bool is_checked);
ClassLookup look_up_library_class(std::string_view module, std::string_view name, bool is_checked);
// Under class_lock, once the class has its id. `source` is a URL or a path.
void note_definition(Class& klass, const ClassLookup& lookup, std::string_view source);
// Frees an image, unless it is the cache's.
void release_image(const ClassImage* image);

// The answers under which a class of the same content has passed verification. See runtime/verifier/checks.h.
std::optional<Bytes> stored_checks_of(const Class& klass);
void keep_checks(const Class& klass, Bytes checks);

}  // namespace dewar
