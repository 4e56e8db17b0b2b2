// The answers that a compilation's code rests on, as questions that another run can ask again.
//
// To store a new kind of answer, add a Query, note a Fact where compiler::Program gives it, and ask for it in
// replay.cpp. An Assumption needs none of this, nor does a hint that the code checks, nor an answer that only makes
// the code more cautious, nor whatever follows from the fingerprints of classes that are already known.
#pragma once

#include <cstdint>
#include <string_view>

namespace dewar::compiler {

// A question about a `subject`, and perhaps a `second` class. Its answer is a class or an object or neither, and a
// `detail`. A method is answered by its holder, with its index as the detail.
#define DEWAR_QUERIES(QUERY)                                                                                  \
  /* These have no subject. */                                                                                \
  QUERY(Holder)        /* Of the method that the code is for. */                                              \
  QUERY(Primitive)     /* The class of the BasicType in `operand`. */                                         \
  QUERY(ArchivedClass) /* The one named `text` in the built-in loader of kind `operand`. */                   \
  QUERY(AnyClass)      /* One with the key in `operand`; `variant` is a LoaderHint. */                        \
  /* The subject is a class. */                                                                               \
  QUERY(Assumption) /* Of kind `variant`; `operand` is a method's index or a feature. May lack a subject. */  \
  QUERY(Supertype)  /* The one at position `operand`. */                                                      \
  QUERY(Component)                                                                                            \
  QUERY(ArrayClass)                                                                                           \
  QUERY(ClassConstant) /* Constant `operand`, resolved. `variant` tells whether it may be loaded early. */    \
  QUERY(DeclaredClass) /* The same for a type in a descriptor: `operand` is (text's index << 16) + offset. */ \
  QUERY(Adapter)       /* Of the call that is linked at `operand`, a SitePlace. */                            \
  QUERY(IsSubtype)                                                                                            \
  QUERY(SameLoader)                                                                                           \
  QUERY(SamePackage)                                                                                          \
  QUERY(Nestmates)                                                                                            \
  QUERY(LoadersAgree) /* On the types of member constant `operand`, which `second` declares. */               \
  QUERY(LeafBuiltin)  /* Method `operand` is one. */                                                          \
  QUERY(Sites)        /* Method `operand` has them. */                                                        \
  /* These give an object, or null. */                                                                        \
  QUERY(Mirror)                                                                                               \
  QUERY(ObjectConstant) /* Constant `operand`, resolved. */                                                   \
  QUERY(Appendix)       /* As Adapter. */                                                                     \
  /* The subject is an object. The first two give an object or a number. */                                   \
  QUERY(Field)   /* Field `operand` of `second`. */                                                           \
  QUERY(Element) /* At offset `operand`; `variant` is the BasicType. */                                       \
  QUERY(Length)                                                                                               \
  QUERY(ClassOfObject)                                                                                        \
  QUERY(ClassOfMirror)                                                                                        \
  QUERY(MemberTarget)                                                                                         \
  QUERY(FormTarget)

enum class Query : uint8_t {
#define QUERY(name) name,
  DEWAR_QUERIES(QUERY)
#undef QUERY
};

constexpr std::string_view name_of(Query query) {
#define QUERY(name) #name,
  constexpr std::string_view kNames[] = {DEWAR_QUERIES(QUERY)};
#undef QUERY
  return kNames[static_cast<size_t>(query)];
}

constexpr bool asks_object(Query query) { return query >= Query::Field; }
constexpr bool gives_object(Query query) { return query >= Query::Mirror && query <= Query::Element; }

enum class LoaderHint : uint8_t { None, Own, Bootstrap, System };

// A method's index, then a site's number or, for a signature-polymorphic call, a constant's index.
struct SitePlace {
  uint16_t method;
  uint16_t number;
};
inline constexpr uint16_t kByConstant = UINT16_MAX;  // As SitePlace::method.

struct Fact {
  Query query;
  uint8_t variant = 0;
  void* subject = nullptr;
  void* second = nullptr;
  uint32_t operand = 0;
  void* result = nullptr;
  uint64_t detail = 0;
  std::string_view text;
};

}  // namespace dewar::compiler
