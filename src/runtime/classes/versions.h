// Redefinition. A class's record never changes, so its running frames, resolutions and reflection stay valid. New code
// lives in a *version*: a second record with its own image, methods and resolutions, but the id, mirror, fields and
// nest of the original. Every reference resolves to the original, and a call of a replaced method goes on to the latest
// version's. A version is only ever a method's holder, never a type.
#pragma once

#include <expected>

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

// In Method::annotations. Such a method has no compiled entry and keeps its countdown at zero, so that every call takes
// the slow path; and it is never inlined.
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
// Inside a pause. Returns whether it replaced a method that had not been; then all compiled code is stale, and the
// caller must invalidate it and call restart_replaced_methods().
bool install_version(Class& version);
void restart_replaced_methods(Class& original);

// The file from which a retransformation starts.
Bytes base_file_of(const Class& original);
void set_base_file(Class& original, Bytes file);

// For unloading, inside a pause.
void for_each_version(const Class& original, FunctionRef<void(Class&)> visit);
void free_versions(const Class& original);

}  // namespace dewar
