// Steps through annotations, which may be malformed.
#include "classfile/parser/vm_annotations.h"

namespace dewar {
namespace {

struct Known {
  std::string_view descriptor;
  VmAnnotation bit;
};

constexpr Known kKnown[] = {
    {"Ljdk/internal/vm/annotation/ForceInline;", kForceInline},
    {"Ljdk/internal/vm/annotation/IntrinsicCandidate;", kIntrinsicCandidate},
    {"Ljdk/internal/vm/annotation/Stable;", kStable},
    {"Ljdk/internal/vm/annotation/Hidden;", kHidden},
    {"Ljdk/internal/vm/annotation/DontInline;", kDontInline},
    {"Ljdk/internal/vm/annotation/Contended;", kContended},
    {"Ljdk/internal/vm/annotation/ReservedStackAccess;", kReservedStackAccess},
    {"Ljava/lang/invoke/LambdaForm$Compiled;", kCompiledLambdaForm},
    {"Ljdk/internal/reflect/CallerSensitive;", kCallerSensitive},
    {"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", kScoped},
};

constexpr int kMaxNesting = 64;  // Bounds the recursion.

bool skip(Bytes& rest, size_t size) {
  if (rest.size() < size) return false;
  rest = rest.subspan(size);
  return true;
}

// Skips a count and that many element values, each after a name if `named`.
bool skip_values(Bytes& rest, bool named, int depth) {
  if (rest.size() < 2 || depth > kMaxNesting) return false;
  uint16_t count = read_u16(rest.data());
  for (rest = rest.subspan(2); count > 0; --count) {
    if (!skip(rest, named ? 2 : 0) || rest.empty()) return false;
    const uint8_t tag = rest.front();
    rest = rest.subspan(1);
    if (tag != '[' && !skip(rest, tag == 'e' ? 4 : 2)) return false;
    if ((tag == '[' || tag == '@') && !skip_values(rest, tag == '@', depth + 1)) return false;
  }
  return true;
}

// `elements` is the count and the pairs of a @Contended.
uint16_t contended_group_of(const ClassImage& image, Bytes elements) {
  if (elements.size() != 7 || elements[4] != 's') return 0;
  const uint16_t group = read_u16(&elements[5]);
  return image.tag(group) == ConstantTag::Utf8 && !image.text(group).empty() ? group : 0;
}

}  // namespace

VmAnnotations find_vm_annotations(const ClassImage& image, Bytes attribute) {
  VmAnnotations found;
  Bytes rest = attribute;
  if (!skip(rest, 2)) return found;
  for (uint16_t left = read_u16(attribute.data()); left > 0 && rest.size() >= 4; --left) {
    const uint16_t type = read_u16(rest.data());
    const Bytes elements = rest = rest.subspan(2);
    if (image.tag(type) != ConstantTag::Utf8 || !skip_values(rest, true, 0)) break;
    for (const Known& known : kKnown) {
      if (known.descriptor != image.text(type)) continue;
      found.bits |= known.bit;
      if (known.bit != kContended) continue;
      found.contended_group = contended_group_of(image, elements.first(elements.size() - rest.size()));
    }
  }
  return found;
}

}  // namespace dewar
