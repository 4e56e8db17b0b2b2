// Who is calling: Reflection.getCallerClass, SecurityManager.getClassContext and VM.latestUserDefinedLoader.
#include <vector>

#include "jdk/builtin.h"
#include "jdk/entry.h"
#include "jdk/library_objects.h"
#include "runtime/classes/loaders.h"
#include "runtime/frames.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

// Frame 0 is getCallerClass and frame 1 the method that asks. Null if native code called that.
Throws<Object*> caller_class(Thread& thread) {
  int depth = 0;
  bool is_sensitive = true;
  Object* caller = nullptr;
  walk_java_frames(thread, [&](const JavaFrame& frame) {
    if (depth == 1) is_sensitive = frame.method->has(kCallerSensitive);
    if (depth++ >= 2 && !forwards_call(*frame.method)) caller = mirror_of(frame.method->holder);
    return is_sensitive && caller == nullptr;
  });
  if (!is_sensitive) return raise(thread, KnownClass::InternalError, "CallerSensitive annotation expected at frame 1");
  return caller;
}

constexpr Builtin kBuiltins[] = {
    {"jdk/internal/reflect/Reflection", "getCallerClass", "", builtin<&caller_class>},
};

}  // namespace

void register_caller_builtins() { register_builtins(kBuiltins); }

JVM_EXPORT jobject JVM_GetCallerClass(JNIEnv* env) { return in_vm(env, &caller_class); }

JVM_EXPORT jobject JVM_GetClassContext(JNIEnv* env) {
  return in_vm(env, [](Thread& thread) {
    std::vector<Class*> classes;
    walk_java_frames(thread, [&](const JavaFrame& frame) {
      if (!frame.method->is(kNative) && !forwards_call(*frame.method)) classes.push_back(frame.method->holder);
      return true;
    });
    return new_class_array(thread, classes);
  });
}

JVM_EXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv* env) {
  return in_vm(env, [](Thread& thread) {
    Object* found = nullptr;
    walk_java_frames(thread, [&](const JavaFrame& frame) {
      Class* holder = frame.method->holder;
      Object* loader = java_loader_of(holder->loader);
      // A generated accessor has a loader of its own, which is no user's.
      if (loader != nullptr && loader->klass() != known(KnownClass::PlatformClassLoader) &&
          !extends(holder, KnownClass::MagicAccessorImpl)) {
        found = loader;
      }
      return found == nullptr;
    });
    return found;
  });
}

}  // namespace dewar
