// The invocation API: creating and destroying the VM, and attaching native threads to it.
#include "jdk/boot/invocation.h"

#include <vector>

#include "archive/cache/cache.h"
#include "base/arguments.h"
#include "base/options.h"
#include "base/system.h"
#include "jdk/boot/boot.h"
#include "jdk/boot/home.h"
#include "jdk/boot/process.h"
#include "jdk/jni/functions.h"
#include "jdk/jvmti/agents.h"
#include "runtime/calls.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/exceptions.h"
#include "runtime/threads/threads.h"

namespace dewar {
namespace {

enum class Stage : uint8_t { Absent, Parsing, Booting, Live, Destroyed };
Stage stage = Stage::Absent;

// Libraries that load during the boot already ask for the VM.
bool vm_exists() {
  const Stage now = load_acquire(stage);
  return now == Stage::Booting || now == Stage::Live;
}

// The JNI 1.1 structures are laid out differently, and are not supported.
bool is_supported_structure(jint version) { return version != JNI_VERSION_1_1 && jni::is_supported_version(version); }

// The start of the JNI 1.1 arguments, through which the launcher still asks for the main thread's stack size.
struct OldInitArguments {
  jint version;
  char** properties;
  jint check_source;
  jint native_stack_size;
  jint java_stack_size;
};

// Keeps the hooks, and returns the other options.
std::vector<std::string_view> take_hooks(const JavaVMInitArgs& arguments) {
  std::vector<std::string_view> words;
  process_hooks = {};
  for (jint index = 0; index < arguments.nOptions; ++index) {
    const JavaVMOption& option = arguments.options[index];
    const std::string_view word = option.optionString;
    if (word == "vfprintf") {
      process_hooks.vfprintf = reinterpret_cast<decltype(process_hooks.vfprintf)>(option.extraInfo);
    } else if (word == "exit") {
      process_hooks.exit = reinterpret_cast<decltype(process_hooks.exit)>(option.extraInfo);
    } else if (word == "abort") {
      process_hooks.abort = reinterpret_cast<decltype(process_hooks.abort)>(option.extraInfo);
    } else {
      words.push_back(word);
    }
  }
  return words;
}

jint attach(void** env, const JavaVMAttachArgs* arguments, bool daemon) {
  if (!vm_exists()) return JNI_ERR;
  if (Thread* attached = Thread::current()) {
    *env = env_of(*attached);
    return JNI_OK;
  }
  Thread* thread = attach_native_thread();
  if (thread == nullptr) return JNI_ENOMEM;
  const bool has_details = arguments != nullptr && is_supported_structure(arguments->version);
  Object* group = has_details ? object_of(arguments->group) : nullptr;
  const char* name = has_details && arguments->name != nullptr ? arguments->name : "";
  if (!create_java_thread_object(*thread, group, name, daemon).ok()) {
    take_exception(*thread);
    detach_thread(*thread);
    return JNI_ERR;
  }
  thread->become_safe();
  *env = env_of(*thread);
  return JNI_OK;
}

template <bool Daemon>
jint attach_current_thread(JavaVM* /*vm*/, void** env, void* arguments) {
  return attach(env, static_cast<const JavaVMAttachArgs*>(arguments), Daemon);
}

bool has_java_frames(Thread& thread) {
  const RunningRegion running(thread);
  bool found = false;
  walk_java_frames(thread, [&](const JavaFrame&) {
    found = true;
    return false;
  });
  return found;
}

jint detach_current_thread(JavaVM* /*vm*/) {
  if (!vm_exists()) return JNI_ERR;
  Thread* thread = Thread::current();
  if (thread == nullptr) return JNI_OK;
  if (has_java_frames(*thread)) return JNI_ERR;
  thread->become_running();
  detach_thread(*thread);
  return JNI_OK;
}

jint get_env(JavaVM* /*vm*/, void** env, jint version) {
  *env = nullptr;
  Thread* thread = Thread::current();
  if (!vm_exists() || thread == nullptr) return JNI_EDETACHED;
  if (jvmti::is_version(version)) return jvmti::new_environment(version, env);
  if (!jni::is_supported_version(version)) return JNI_EVERSION;
  *env = env_of(*thread);
  return JNI_OK;
}

Throws<void> run_shutdown_hooks(Thread& thread) {
  // Adding a hook loads the class.
  if (known(KnownClass::Shutdown) == nullptr) return {};
  TRY(require(thread, KnownClass::Shutdown));
  TRY(call(thread, known(KnownMethod::Shutdown_shutdown), {}));
  return {};
}

// Daemon threads stay stopped for good, so the heap and metadata that they stand on are not freed.
jint destroy(JavaVM* /*vm*/) {
  char name[] = "DestroyJavaVM";
  const JavaVMAttachArgs arguments{.version = JNI_VERSION_10, .name = name};
  void* env = nullptr;
  if (const jint status = attach(&env, &arguments, false); status != JNI_OK) return status;
  Thread& thread = *Thread::current();
  if (has_java_frames(thread)) return JNI_ERR;

  const RunningRegion running(thread);
  take_exception(thread);
  wait_for_other_user_threads(thread);
  if (!run_shutdown_hooks(thread).ok()) take_exception(thread);
  wind_down(thread);
  store_release(stage, Stage::Destroyed);
  return JNI_OK;
}

constexpr JNIInvokeInterface_ kInvocationFunctions{
    .DestroyJavaVM = destroy,
    .AttachCurrentThread = attach_current_thread<false>,
    .DetachCurrentThread = detach_current_thread,
    .GetEnv = get_env,
    .AttachCurrentThreadAsDaemon = attach_current_thread<true>,
};
constinit JavaVM the_vm{&kInvocationFunctions};

}  // namespace

JavaVM* java_vm() { return &the_vm; }

JVM_EXPORT jint JNI_GetDefaultJavaVMInitArgs(void* args) {
  const jint version = *static_cast<const jint*>(args);
  if (version == JNI_VERSION_1_1) {
    auto& old = *static_cast<OldInitArguments*>(args);
    old.version = JNI_VERSION_1_2;
    old.java_stack_size = static_cast<jint>(options.ThreadStackSize * static_cast<int64_t>(kKiB));
  }
  return is_supported_structure(version) ? JNI_OK : JNI_ERR;
}

JVM_EXPORT jint JNI_CreateJavaVM(JavaVM** pvm, void** penv, void* args) {
  const auto& arguments = *static_cast<const JavaVMInitArgs*>(args);
  if (!is_supported_structure(arguments.version)) return JNI_EVERSION;
  if (!compare_and_set(stage, Stage::Absent, Stage::Parsing))
    return load_acquire(stage) == Stage::Destroyed ? JNI_ERR : JNI_EEXIST;

  const auto parsed = parse_arguments(take_hooks(arguments), arguments.ignoreUnrecognized != JNI_FALSE);
  if (!parsed) {
    write_error(parsed.error().ends_with('\n') ? parsed.error() : parsed.error() + '\n');
    // Nothing else has happened, so the caller may try again.
    options = {};
    store_release(stage, Stage::Absent);
    return JNI_EINVAL;
  }

  store_release(stage, Stage::Booting);
  open_cache(java_home());
  Thread& thread = boot();
  start_saving_periodically();
  thread.become_safe();
  store_release(stage, Stage::Live);
  *pvm = java_vm();
  *penv = env_of(thread);
  return JNI_OK;
}

JVM_EXPORT jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity, jsize* count) {
  const bool exists = load_acquire(stage) == Stage::Live;
  if (count != nullptr) *count = exists ? 1 : 0;
  if (exists && capacity > 0) vms[0] = java_vm();
  return JNI_OK;
}

}  // namespace dewar
