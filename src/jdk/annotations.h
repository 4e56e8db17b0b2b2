// The annotations of a redefined class, as the library must get them.
#pragma once

#include <span>
#include <string_view>

#include "model/class.h"

namespace dewar {

inline constexpr std::string_view kAnnotationsAttribute = "RuntimeVisibleAnnotations";
inline constexpr std::string_view kParameterAnnotationsAttribute = "RuntimeVisibleParameterAnnotations";
inline constexpr std::string_view kTypeAnnotationsAttribute = "RuntimeVisibleTypeAnnotations";
inline constexpr std::string_view kAnnotationDefaultAttribute = "AnnotationDefault";

// Gives a copy of one of those attributes of a version the lasting indices of runtime/classes/versions.h. No format
// check covers them, so it stops at a fault, and leaves the library to report that. No safepoint.
void renumber_annotations(Class& version, std::string_view attribute, std::span<uint8_t> body);

}  // namespace dewar
