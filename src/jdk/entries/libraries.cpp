// Entry points that load native libraries, and the printing that the JDK's libraries borrow from the VM.
// Their callers are Safe, so waiting here holds up no pause.
#include <dlfcn.h>

#include "jdk/boot/home.h"
#include "jdk/boot/process.h"
#include "jdk/entry.h"
#include "runtime/calls.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/exceptions.h"

namespace dewar {

JVM_EXPORT void* JVM_LoadLibrary(const char* path, jboolean throw_on_failure) {
  void* library = dlopen(path, RTLD_LAZY);
  if (library != nullptr || throw_on_failure == JNI_FALSE) return library;
  const std::string reason = format("{}: {}", path, dlerror());
  in_vm(env_of(*Thread::current()), [&](Thread& thread) -> Throws<void> {
    Class* error = TRY(require(thread, KnownClass::UnsatisfiedLinkError));
    Object* message = TRY(new_platform_string(thread, reason));
    return raise(thread, TRY(construct(thread, error, "(Ljava/lang/String;)V", {message})));
  });
  return nullptr;
}

JVM_EXPORT void JVM_UnloadLibrary(void* library) { dlclose(library); }
JVM_EXPORT void* JVM_FindLibraryEntry(void* library, const char* symbol) { return dlsym(library, symbol); }

// Unlike vsnprintf, gives -1 for text that was cut short.
JVM_EXPORT int jio_vsnprintf(char* to, size_t capacity, const char* pattern, va_list arguments) {
  if (static_cast<ptrdiff_t>(capacity) <= 0) return -1;
  const int length = std::vsnprintf(to, capacity, pattern, arguments);
  return static_cast<size_t>(length) < capacity ? length : -1;
}

JVM_EXPORT int jio_snprintf(char* to, size_t capacity, const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const int length = jio_vsnprintf(to, capacity, pattern, arguments);
  va_end(arguments);
  return length;
}

JVM_EXPORT int jio_vfprintf(FILE* stream, const char* pattern, va_list arguments) {
  if (process_hooks.vfprintf != nullptr) return process_hooks.vfprintf(stream, pattern, arguments);
  return std::vfprintf(stream, pattern, arguments);
}

JVM_EXPORT int jio_fprintf(FILE* stream, const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const int length = jio_vfprintf(stream, pattern, arguments);
  va_end(arguments);
  return length;
}

}  // namespace dewar
