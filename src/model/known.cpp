// Storage for the library classes and members that the VM names.
#include "model/known.h"

#include "base/persistent.h"

namespace dewar {

PERSISTENT KnownLibrary known_library{};

std::string_view name_of(KnownClass id) {
  static constexpr std::string_view kNames[] = {
#define CLASS(id, name) name,
#define FIELD(holder, name)
#define INJECTED(holder, name, type)
#define METHOD(holder, name, descriptor)
#include "model/jdk17/library.def"
  };
  return kNames[static_cast<size_t>(id)];
}

}  // namespace dewar
