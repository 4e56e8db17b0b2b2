// The VM links the commonest invokedynamic sites itself, with no method handle: the library takes a hundred times as
// long. It takes on only those for which the library is sure to succeed, loads the same classes in the same order, and
// makes a call that does the same. Any other site, and so every error, is the library's. See docs/cache.md.
#pragma once

#include <vector>

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

// As in a LinkedCall. No adapter means that the site is left to the library.
struct DirectLink {
  Method* adapter = nullptr;
  Object* appendix = nullptr;
};

Throws<DirectLink> link_directly(Thread& thread, Class* from, uint16_t index);

// For this folder's files.

struct Signature {
  std::vector<Class*> parameters;
  Class* result = nullptr;
};
// What resolving a method type does (JVMS 5.4.3.5), short of making its object.
Throws<Signature> resolve_signature(Thread& thread, Class* from, std::string_view descriptor);

inline BasicType basic_type_of(const Class* type) {
  return type->is_primitive() ? type->element_type : BasicType::Reference;
}

struct DynamicSite {
  Class* from;
  MemberConstant member;
  BootstrapMethod bootstrap;
  Signature signature;
};
Throws<DirectLink> link_lambda(Thread& thread, const DynamicSite& site);
Throws<DirectLink> link_concatenation(Thread& thread, const DynamicSite& site);

}  // namespace dewar
