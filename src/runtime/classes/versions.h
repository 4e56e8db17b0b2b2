// Redefinition. A class's record never changes, so its running frames, resolutions and members stay valid. New code
// lives in a *version*: a second record with its own image, methods and resolutions, but the id, mirror, fields and
// nest of the original. Every reference resolves to the original, and a call of a replaced method goes on to the latest
// version's. A version is only ever a method's holder, never a type.
#pragma once

#include <expected>
#include <vector>

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

// In Method::annotations. Such a method has no compiled entry and keeps its countdown at zero, so that a call takes the
// slow path, unless the compiler has sent it straight to the successor.
inline constexpr auto kReplaced = static_cast<VmAnnotation>(0x8000);
Method* successor_of(const Method& replaced);

// A class that is still being defined has no id, and is its own original.
inline Class* original_of(Class* klass) { return klass->id != 0 ? class_table()[klass->id].get() : klass; }

enum class Refusal : uint8_t {
  Malformed,
  UnsupportedVersion,
  OtherName,
  OtherSupertypes,
  OtherModifiers,
  OtherFields,
  OtherRelatives,  // Its nest, its permitted subclasses or its record components.
  AddedMethod,
  DeletedMethod,
  OtherMethodModifiers,
  Unverifiable,
};

inline bool is_redefinable(const Class& klass) { return klass.image != nullptr && !klass.is_hidden; }
// Links the class, and checks the file against it. The caller keeps the class alive, and installs or discards the
// result.
std::expected<Class*, Refusal> prepare_version(Thread& thread, Class* original, Bytes file);
void discard_version(Class& version);
// Inside a pause. Returns the original's methods whose calls now go elsewhere. The caller invalidates the code that
// holds them, and then sets their countdowns to zero.
std::vector<Method*> install_version(Class& version);

// The original itself, if it has no version.
Class* latest_version_of(Class* original);

// The library parses annotations late, against "the" constants of their class, so an index must keep its meaning over
// all versions. These *lasting* indices are the original's, and then one for each constant that only versions have.
struct VersionConstant {
  Class* version;
  int32_t index;
};
// For a Utf8 or a number. 0 for anything else, and when the indices are used up.
uint16_t lasting_index_of(Class& version, uint16_t index);
// An index that was never given comes back unchanged, with the original.
VersionConstant constant_at(Class& original, int32_t lasting_index);

// The file from which a retransformation starts.
Bytes base_file_of(const Class& original);
void set_base_file(Class& original, Bytes file);

// For unloading, inside a pause.
void for_each_version(const Class& original, FunctionRef<void(Class&)> visit);
void free_versions(const Class& original);

}  // namespace dewar
