#include "services/settings.h"

#include "runtime/calls.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/exceptions.h"
#include "runtime/threads/threads.h"

namespace dewar {
namespace {

Throws<std::string> serialize_properties(Thread& thread, std::string_view method) {
  Class* support = TRY(load_class(thread, bootstrap_loader(), "jdk/internal/vm/VMSupport"));
  Array* bytes = TRY(call_static(thread, support, method, "()[B")).as<Array*>();
  return std::string(bytes->elements<char>(), bytes->length);
}

}  // namespace

Throws<std::string> system_properties_text(Thread& thread) {
  return serialize_properties(thread, "serializePropertiesToByteArray");
}

Throws<std::string> agent_properties_text(Thread& thread) {
  return serialize_properties(thread, "serializeAgentPropertiesToByteArray");
}

Throws<void> set_option(Thread& thread, std::string_view name, std::string_view value, OptionOrigin origin) {
  std::expected<void, std::string> outcome;
  run_in_pause(thread, [&] { outcome = change_option(name, value, origin); });
  if (!outcome) return raise(thread, KnownClass::IllegalArgumentException, outcome.error());
  return {};
}

}  // namespace dewar
