// Resolves a constant before any instruction has asked for it, as JVMS 5.4 allows, where the program's own code has no
// part in that: no class is initialised, and only the JDK's loaders are asked, for classes that came from a jar or the
// module image.
#pragma once

#include "compiler/effort.h"
#include "runtime/classes/records.h"

namespace dewar::compiler {

// The last kind of loader that may be asked for a class on behalf of such code. The JDK's loaders run only code of the
// loaders above them, so a method of the same loader or one below is never a part of what it would start. Full code is
// installed from compiled code, where no Java code can run.
Loader::Kind last_loader_to_ask(const Method& method, Effort effort);
// Whether the loader would only pass the name to the bootstrap loader.
bool leaves_to_bootstrap(const Loader& loader, std::string_view name);
// Whether no loader constraint between the two can ever fail.
bool may_constrain_early(const Loader& first, const Loader& second);
// The loader that gives the class's names their meaning.
const Loader& naming_loader(const Class& from);

// Each function gives null or false if it cannot be done yet. They may reach a safepoint. Only what Thread.stop threw
// is left pending.
class EarlyResolver {
 public:
  EarlyResolver(Thread& thread, Loader::Kind last_loader) : thread_(thread), last_loader_(last_loader) {}

  Class* class_named(const Loader& loader, std::string_view name, bool may_load);
  Class* archived_class(Loader::Kind kind, std::string_view name);
  Class* array_class(Class* component);
  Class* class_constant(Class* from, uint16_t index, bool may_load);
  bool are_nestmates(Class* first, Class* second);
  bool loaders_agree(Class* from, uint16_t index, const Class& holder);

 private:
  template <typename Record>
  Record* unless_thrown(Throws<Record*> result);
  Class* load(const Loader& loader, std::string_view name);

  Thread& thread_;
  Loader::Kind last_loader_;
};

}  // namespace dewar::compiler
