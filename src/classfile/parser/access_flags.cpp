// The legal combinations of access flags (JVMS 4.1, 4.5, 4.6). Bits without a meaning are dropped.
#include <bit>

#include "classfile/parser/class_parser.h"

namespace dewar {
namespace {

constexpr unsigned kVisibility = kPublic | kPrivate | kProtected;
constexpr unsigned kClassFlags = kPublic | kFinal | kSuper | kInterface | kAbstract | kSynthetic | kAnnotation | kEnum;
constexpr unsigned kFieldFlags = kVisibility | kStatic | kFinal | kVolatile | kTransient | kSynthetic | kEnum;
constexpr unsigned kMethodFlags =
    kVisibility | kStatic | kFinal | kSynchronized | kBridge | kVarargs | kNative | kAbstract | kStrict | kSynthetic;

bool any(unsigned access, unsigned flags) { return (access & flags) != 0; }
bool all(unsigned access, unsigned flags) { return (access & flags) == flags; }
bool has_one_visibility(unsigned access) { return std::popcount(access & kVisibility) <= 1; }

bool is_legal_for_class(unsigned access, uint16_t version) {
  if (all(access, kAbstract | kFinal)) return false;
  if (!any(access, kInterface)) return version < 49 || !any(access, kAnnotation);
  return any(access, kAbstract) && (version < 49 || !any(access, kSuper | kEnum));
}

bool is_legal_for_interface_field(unsigned access, uint16_t version) {
  return all(access, kPublic | kStatic | kFinal) && !any(access, kPrivate | kProtected | kVolatile | kTransient) &&
         (version < 49 || !any(access, kEnum));
}

bool is_legal_for_interface_method(unsigned access, uint16_t version) {
  if (version >= 52) {
    if (any(access, kPublic) == any(access, kPrivate)) return false;
    if (any(access, kNative | kProtected | kFinal | kSynchronized)) return false;
    return !any(access, kAbstract) || !(any(access, kPrivate | kStatic) || (version < 61 && any(access, kStrict)));
  }
  if (!all(access, kPublic | kAbstract) || any(access, kStatic | kFinal | kNative)) return false;
  return version < 49 || !any(access, kPrivate | kProtected | kSynchronized | kStrict);
}

bool is_legal_for_class_method(unsigned access, uint16_t version, bool is_constructor) {
  if (!has_one_visibility(access)) return false;
  if (is_constructor) {
    return !any(access, kStatic | kFinal | kSynchronized | kNative | kAbstract) &&
           (version < 49 || !any(access, kBridge));
  }
  if (!any(access, kAbstract)) return true;
  if (any(access, kFinal | kNative | kPrivate | kStatic)) return false;
  return version < 49 || !(any(access, kSynchronized) || (version < 61 && any(access, kStrict)));
}

}  // namespace

bool ClassParser::accept_class_flags(uint16_t& access, bool is_inner) {
  if (version() >= 53 && any(access, kModule)) {
    return fail(ParseError::Kind::NoClassDefFound,
                format("{} is not a class because access_flag ACC_MODULE is set", class_name()));
  }
  access &= is_inner ? kClassFlags | kPrivate | kProtected | kStatic : kClassFlags;
  if (version() < 50 && any(access, kInterface)) access |= kAbstract;
  if (!checks_ || is_legal_for_class(access, version())) return true;
  return fail(ParseError::Kind::ClassFormat,
              format("Illegal class modifiers in class {}: 0x{:X}", class_name(), access));
}

bool ClassParser::accept_field_flags(uint16_t& access) {
  access &= kFieldFlags;
  if (!checks_) return true;
  if (is_interface() ? is_legal_for_interface_field(access, version())
                     : has_one_visibility(access) && !all(access, kFinal | kVolatile)) {
    return true;
  }
  return fail(ParseError::Kind::ClassFormat,
              format("Illegal field modifiers in class {}: 0x{:X}", class_name(), access));
}

bool ClassParser::accept_method_flags(uint16_t& access, std::string_view name) {
  if (name == "<clinit>") {
    REQUIRE(version() < 51 || any(access, kStatic), "Method <clinit> is not static");
    access = version() >= 51 && version() < 61 ? access & (kStatic | kStrict) : kStatic;
    return true;
  }
  const bool is_constructor = name == "<init>";
  if (checks_ && !(is_interface() ? is_legal_for_interface_method(access, version())
                                  : is_legal_for_class_method(access, version(), is_constructor))) {
    return fail(ParseError::Kind::ClassFormat,
                format("Method {} in class {} has illegal modifiers: 0x{:X}", name, class_name(), access));
  }
  if (is_constructor && is_interface()) {
    return fail(ParseError::Kind::ClassFormat,
                format("Interface cannot have a method named <init>, class file {}", class_name()));
  }
  access &= kMethodFlags;
  return true;
}

}  // namespace dewar
