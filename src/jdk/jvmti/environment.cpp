// The function table, and the functions that concern an environment itself.
#include "jdk/jvmti/environment.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <map>

#include "base/log.h"
#include "compiler/stored_code.h"
#include "jdk/jvmti/agents.h"
#include "runtime/objects/exceptions.h"

namespace dewar::jvmti {

constinit jvmtiPhase phase = JVMTI_PHASE_ONLOAD;

namespace {

constexpr jvmtiEvent kEvents[] = {JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH,
                                  JVMTI_EVENT_CLASS_FILE_LOAD_HOOK};

// The reserved bits are padding to C++, so a set of capabilities is cleared and copied only as bytes.
void fill_with_potential(jvmtiCapabilities& all) {
  std::memset(&all, 0, sizeof all);
  all.can_redefine_classes = all.can_redefine_any_class = 1;
  all.can_retransform_classes = all.can_retransform_any_class = 1;
  all.can_generate_all_class_hook_events = all.can_maintain_original_method_order = 1;
  all.can_set_native_method_prefix = 1;
}

Environment* first_environment = nullptr;

std::span<uint8_t> bytes_of(const jvmtiCapabilities& capabilities) {
  return {reinterpret_cast<uint8_t*>(const_cast<jvmtiCapabilities*>(&capabilities)), sizeof capabilities};
}

size_t number_of(jvmtiEvent event) { return event - JVMTI_MIN_EVENT_TYPE_VAL; }

template <typename T>
jvmtiError give(T* result, std::type_identity_t<T> value) {
  if (result == nullptr) return JVMTI_ERROR_NULL_POINTER;
  *result = value;
  return JVMTI_ERROR_NONE;
}

jvmtiError add_capabilities(jvmtiEnv* env, const jvmtiCapabilities* wanted) {
  if (wanted == nullptr) return JVMTI_ERROR_NULL_POINTER;
  jvmtiCapabilities potential;
  fill_with_potential(potential);
  const auto is_offered = [](uint8_t asked, uint8_t offered) { return (asked & ~offered) == 0; };
  if (!std::ranges::equal(bytes_of(*wanted), bytes_of(potential), is_offered)) return JVMTI_ERROR_NOT_AVAILABLE;
  const auto own = bytes_of(environment_of(env).capabilities);
  std::ranges::transform(own, bytes_of(*wanted), own.begin(), std::bit_or());
  return JVMTI_ERROR_NONE;
}

jvmtiError relinquish_capabilities(jvmtiEnv* env, const jvmtiCapabilities* unwanted) {
  if (unwanted == nullptr) return JVMTI_ERROR_NULL_POINTER;
  const auto own = bytes_of(environment_of(env).capabilities);
  std::ranges::transform(own, bytes_of(*unwanted), own.begin(), [](uint8_t had, uint8_t lost) { return had & ~lost; });
  return JVMTI_ERROR_NONE;
}

jvmtiError set_callbacks(jvmtiEnv* env, const jvmtiEventCallbacks* callbacks, jint size) {
  if (size < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  jvmtiEventCallbacks whole{};
  if (callbacks != nullptr) std::memcpy(&whole, callbacks, std::min<size_t>(size, sizeof whole));
  environment_of(env).callbacks = whole;
  return JVMTI_ERROR_NONE;
}

jvmtiError set_notification_mode(jvmtiEnv* env, jvmtiEventMode mode, jvmtiEvent event, jthread thread, ...) {
  if (event < JVMTI_MIN_EVENT_TYPE_VAL || event > JVMTI_MAX_EVENT_TYPE_VAL) return JVMTI_ERROR_INVALID_EVENT_TYPE;
  if (mode == JVMTI_ENABLE && (thread != nullptr || std::ranges::count(kEvents, event) == 0)) {
    LOG(Warning, Jni, "Dewar does not implement JVMTI event {}{}", static_cast<int>(event),
        thread != nullptr ? " for one thread" : "");
    return JVMTI_ERROR_NOT_AVAILABLE;
  }
  if (mode == JVMTI_ENABLE && event == JVMTI_EVENT_CLASS_FILE_LOAD_HOOK) stop_using_stored_work();
  uint64_t& events = environment_of(env).enabled_events;
  const uint64_t bit = uint64_t{1} << number_of(event);
  for (uint64_t old = load_relaxed(events);
       !compare_exchange(events, old, mode == JVMTI_ENABLE ? old | bit : old & ~bit);) {
  }
  return JVMTI_ERROR_NONE;
}

jvmtiError allocate(jvmtiEnv* /*env*/, jlong size, unsigned char** result) {
  if (result == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (size < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  *result = size != 0 ? static_cast<unsigned char*>(std::malloc(size)) : nullptr;
  return size == 0 || *result != nullptr ? JVMTI_ERROR_NONE : JVMTI_ERROR_OUT_OF_MEMORY;
}

// Only the calling thread's, which agents name by null.
jvmtiError use_thread_storage(jvmtiEnv* env, jthread thread, FunctionRef<jvmtiError(void*&)> use) {
  static thread_local std::map<const jvmtiEnv*, void*> storage;
  if (thread != nullptr) {
    const jvmtiError error = in_live_vm([&](Thread& self) {
      return object_of(thread) == self.java_thread ? JVMTI_ERROR_NONE : JVMTI_ERROR_NOT_AVAILABLE;
    });
    if (error != JVMTI_ERROR_NONE) return error;
  }
  return use(storage[env]);
}

void add_environment_functions(jvmtiInterface_1_& table) {
  table.GetVersionNumber = [](jvmtiEnv*, jint* result) { return give(result, JVMTI_VERSION); };
  table.GetPhase = [](jvmtiEnv*, jvmtiPhase* result) { return give(result, load_acquire(phase)); };
  table.GetPotentialCapabilities = [](jvmtiEnv*, jvmtiCapabilities* result) {
    if (result == nullptr) return JVMTI_ERROR_NULL_POINTER;
    fill_with_potential(*result);
    return JVMTI_ERROR_NONE;
  };
  table.GetCapabilities = [](jvmtiEnv* env, jvmtiCapabilities* result) {
    if (result == nullptr) return JVMTI_ERROR_NULL_POINTER;
    std::memcpy(result, &environment_of(env).capabilities, sizeof *result);
    return JVMTI_ERROR_NONE;
  };
  table.AddCapabilities = add_capabilities;
  table.RelinquishCapabilities = relinquish_capabilities;
  table.SetEventCallbacks = set_callbacks;
  table.SetEventNotificationMode = set_notification_mode;
  table.DisposeEnvironment = [](jvmtiEnv* env) { return give(&environment_of(env).enabled_events, 0); };
  table.Allocate = allocate;
  table.Deallocate = [](jvmtiEnv*, unsigned char* memory) {
    std::free(memory);
    return JVMTI_ERROR_NONE;
  };
  table.SetEnvironmentLocalStorage = [](jvmtiEnv* env, const void* data) {
    return give(&environment_of(env).storage, data);
  };
  table.GetEnvironmentLocalStorage = [](jvmtiEnv* env, void** result) {
    return give(result, const_cast<void*>(environment_of(env).storage));
  };
  table.SetThreadLocalStorage = [](jvmtiEnv* env, jthread thread, const void* data) {
    return use_thread_storage(env, thread, [&](void*& slot) { return give(&slot, const_cast<void*>(data)); });
  };
  table.GetThreadLocalStorage = [](jvmtiEnv* env, jthread thread, void** result) {
    return use_thread_storage(env, thread, [&](void* slot) { return give(result, slot); });
  };
}

[[gnu::noinline]] jvmtiError report_missing(size_t number) {
  LOG(Warning, Jni, "Dewar does not implement JVMTI function {}", number);
  return JVMTI_ERROR_NOT_AVAILABLE;
}

// Every slot starts as a function that ignores its arguments, which serves every signature. The specification numbers
// them from 1.
template <size_t... Slots>
jvmtiInterface_1_ make_table(std::index_sequence<Slots...> /*slots*/) {
  auto table = std::bit_cast<jvmtiInterface_1_>(std::array{+[] { return report_missing(Slots + 1); }...});
  add_environment_functions(table);
  add_class_functions(table);
  add_prefix_functions(table);
  add_transformation_functions(table);
  return table;
}

}  // namespace

bool is_version(jint version) { return (version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI; }

jint new_environment(jint version, void** result) {
  static const jvmtiInterface_1_ table = make_table(std::make_index_sequence<sizeof table / sizeof(void*)>());
  if ((version & JVMTI_VERSION_MASK_MAJOR) > (jint{JVMTI_VERSION} & JVMTI_VERSION_MASK_MAJOR)) return JNI_EVERSION;
  auto* environment = new Environment{{&table}};
  std::ranges::fill(bytes_of(environment->capabilities), 0);
  for (Environment** link = &first_environment; !compare_and_set(*link, nullptr, environment);) link = &(*link)->next;
  *result = static_cast<jvmtiEnv*>(environment);
  return JNI_OK;
}

void for_each_environment(FunctionRef<void(Environment&)> visit) {
  for (Environment* each = load_acquire(first_environment); each != nullptr; each = load_acquire(each->next))
    visit(*each);
}

void for_each_listener(jvmtiEvent event, FunctionRef<void(Environment&)> visit) {
  for_each_environment([&](Environment& each) {
    // The callbacks lie in the order of the events' numbers.
    const bool has_callback = reinterpret_cast<void* const*>(&each.callbacks)[number_of(event)] != nullptr;
    if ((load_acquire(each.enabled_events) >> number_of(event) & 1) != 0 && has_callback) visit(each);
  });
}

void call_agent(Thread& thread, FunctionRef<void()> body) {
  const entry::EarlierException earlier(thread);
  {
    const LocalFrame frame(thread);
    const SafeRegion safe(thread);
    body();
  }
  take_exception(thread);
}

jvmtiError in_live_vm(FunctionRef<jvmtiError(Thread&)> body) {
  const jvmtiPhase now = load_acquire(phase);
  if (now != JVMTI_PHASE_START && now != JVMTI_PHASE_LIVE) return JVMTI_ERROR_WRONG_PHASE;
  if (Thread::current() == nullptr) return JVMTI_ERROR_UNATTACHED_THREAD;
  return in_vm(env_of(*Thread::current()), [&](Thread& thread) {
    const jvmtiError error = body(thread);
    take_exception(thread);
    return error;
  });
}

}  // namespace dewar::jvmti
