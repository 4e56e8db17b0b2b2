// Classes, loaders and methods, each described once, when the recording first names it.
#pragma once

#include <map>
#include <memory>

#include "interpreter/flow.h"
#include "runtime/classes/timeline.h"
#include "services/trace/record.h"

namespace dewar::trace {

using Number = uint32_t;  // Of something in the recording; 0 for none.

struct ClassEntry {
  Number number = 0;
  bool is_own = false;
  // What its instances show, and what its mirror does.
  std::vector<const Field*> fields;
  std::vector<const Field*> statics;
  bool has_listed_pool = false;
  std::vector<uint16_t> symbolic;  // The constants that were not resolved when last looked at.
};

struct MethodEntry {
  Number number = 0;
  bool is_stepped = false;
  // Of a stepped method with bytecode.
  std::vector<Register> local_registers;
  std::unique_ptr<Flow> flow;
};

class MethodArea {
 public:
  explicit MethodArea(Records& records) : records_(records) {}

  ClassEntry& entry_of(Class* klass);
  MethodEntry& entry_of(Method& method);
  // Records which of the constants of the method's class have been resolved since the last call.
  void note_resolutions(Method& method, FunctionRef<Number(Object*)> number_of);

 private:
  // A record's address may be reused once its class is unloaded.
  using Key = std::pair<const void*, Moment>;

  Number number_of(Loader* loader);
  void list_pool(Class& klass, ClassEntry& entry);

  Records& records_;
  std::map<Key, ClassEntry> classes_;
  std::map<Key, MethodEntry> methods_;
  std::map<std::pair<const Loader*, std::string>, Number> loaders_;
};

}  // namespace dewar::trace
