// The VM links the commonest invokedynamic sites itself, with no method handle: the library takes far
// longer. It takes on only those for which the library is sure to succeed, loads the same classes in the same order,
// and makes a call that does the same. Any other site, and so every error, is the library's. See docs/cache.md.
#pragma once

#include <vector>

#include "model/class.h"
#include "runtime/objects/allocation.h"
#include "runtime/threads/thread.h"

namespace dewar {

// As in a LinkedCall. No adapter means that the site is left to the library.
struct DirectLink {
  Method* adapter = nullptr;
  Object* appendix = nullptr;
};

Throws<DirectLink> link_directly(Thread& thread, Class* from, uint16_t index);

// For this folder's files.

class ClassWriter;

// So that every local has a one-byte number, and no limit of the library's is near.
inline constexpr size_t kMostParameters = 60;
inline constexpr size_t kLongestHostName = UINT16_MAX - 32;

struct Signature {
  std::vector<Class*> parameters;
  Class* result = nullptr;
};
// What resolving a method type does (JVMS 5.4.3.5), short of making its object.
Throws<Signature> resolve_signature(Thread& thread, Class* from, std::string_view descriptor);

inline BasicType basic_type_of(const Class* type) {
  return type->is_primitive() ? type->element_type : BasicType::Reference;
}

inline Class* wrapper_of(const Class* primitive) { return wrapper_class(primitive->element_type); }

// A nestmate whose name starts with the host's, and which names the host.
inline bool can_define_beside(const Class& host) { return !host.is_hidden && host.name().size() <= kLongestHostName; }
Throws<Class*> define_beside(Thread& thread, Class* host, Bytes file, bool skips_checks);

// Constants that a new class must not resolve for itself. The library would ask no loader for these classes, and would
// not intern these texts, which String.intern() can show.
class SettledConstants {
 public:
  uint16_t text(ClassWriter& file, std::string_view text);
  uint16_t type(ClassWriter& file, Class* klass);  // It outlives the new class.
  Throws<void> settle(Thread& thread, Class* made) const;

 private:
  std::vector<std::pair<uint16_t, Class*>> constants_;
};

struct DynamicSite {
  Class* from;
  MemberConstant member;
  BootstrapMethod bootstrap;
  Signature signature;
};
Throws<DirectLink> link_lambda(Thread& thread, const DynamicSite& site);
Throws<DirectLink> link_concatenation(Thread& thread, const DynamicSite& site);
Throws<DirectLink> link_record_method(Thread& thread, const DynamicSite& site);

}  // namespace dewar
