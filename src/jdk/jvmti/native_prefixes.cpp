// An agent wraps a native method by giving it a prefix, and the JNI function is still found under the old name.
#include <algorithm>
#include <ranges>

#include "jdk/jvmti/agents.h"
#include "jdk/jvmti/environment.h"

namespace dewar::jvmti {
namespace {

jvmtiError set_prefixes(jvmtiEnv* env, jint count, char** prefixes) {
  Environment& environment = environment_of(env);
  if (!environment.capabilities.can_set_native_method_prefix) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (count > 0 && (prefixes == nullptr || std::count(prefixes, prefixes + count, nullptr) != 0)) {
    return JVMTI_ERROR_NULL_POINTER;
  }
  store_release(environment.native_prefixes, new std::vector<std::string>(prefixes, prefixes + count));
  return JVMTI_ERROR_NONE;
}

}  // namespace

// Each agent adds its prefix to what the earlier ones made, or leaves the method alone.
std::string_view without_native_prefixes(std::string_view name) {
  std::vector<std::string_view> prefixes;
  for_each_environment([&](Environment& each) {
    if (const auto* own = load_acquire(each.native_prefixes)) prefixes.insert(prefixes.end(), own->begin(), own->end());
  });
  for (const std::string_view prefix : prefixes | std::views::reverse) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return name;
}

void add_prefix_functions(jvmtiInterface_1_& table) {
  table.SetNativeMethodPrefixes = set_prefixes;
  table.SetNativeMethodPrefix = [](jvmtiEnv* env, const char* prefix) {
    return set_prefixes(env, prefix != nullptr ? 1 : 0, const_cast<char**>(&prefix));
  };
}

}  // namespace dewar::jvmti
