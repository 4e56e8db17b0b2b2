// Class loaders, and the loading and defining of classes (JVMS 5.3). Class names are in internal form.
#pragma once

#include "model/class.h"
#include "model/known.h"
#include "runtime/threads/thread.h"

namespace dewar {

// With the boot class path open: loads the core classes (none is initialised) and gives each its mirror. Afterwards
// known() is set for Object, String, Class, ClassLoader, Module, System, Thread, ThreadGroup, Throwable, Error,
// Cloneable, Serializable, the five Reference classes and the eight wrappers.
std::expected<void, std::string> load_core_classes(Thread& thread);

Loader* bootstrap_loader();
// The record of a java.lang.ClassLoader, made on first use; null gives the bootstrap loader. No safepoint.
Loader* loader_of(Object* java_loader);
Object* java_loader_of(const Loader* loader);
// The bootstrap, platform or application loader.
bool is_builtin_loader(const Loader* loader);
Loader* system_loader();
void set_system_loader(Loader* loader);
std::string describe_loader(const Loader* loader);  // "'app'", "com.example.Loader @1b2c"

Class* primitive_class(BasicType type);
Class* primitive_array_class(BasicType type);
Throws<Class*> array_class_of(Thread& thread, Class* component);

// A class that this loader has defined or initiated, or an array of one. No safepoint; any thread may call it.
Class* find_loaded_class(const Loader* loader, std::string_view name);
// Loads an array class or a named one. A user loader's ClassNotFoundException is left as it is; the bootstrap loader
// gives null with no exception.
Throws<Class*> try_load_class(Thread& thread, Loader* loader, std::string_view name);
// As above, but a class that is not found is a NoClassDefFoundError.
Throws<Class*> load_class(Thread& thread, Loader* loader, std::string_view name);
// The class of a field descriptor, or of "V".
Throws<Class*> load_type(Thread& thread, Loader* loader, std::string_view descriptor);
// Loaded and initialised.
Throws<Class*> require(Thread& thread, KnownClass id);

// Under a security manager, asks a Java loader whether code of that protection domain may use the class's package.
Throws<void> check_package_access(Thread& thread, const Loader* loader, Object* protection_domain, const Class* klass);
bool has_security_manager();

struct Definition {
  Loader* loader = nullptr;
  std::string_view name;  // Empty if the caller does not know it.
  Bytes file;
  std::string_view source;  // For -verbose:class.
  Object* protection_domain = nullptr;
  Class* lookup = nullptr;  // Set by Lookup.defineClass and defineHiddenClass.
  Object* class_data = nullptr;
  bool is_hidden = false;
  bool is_nestmate = false;
  bool is_strong = false;     // A hidden class that lives as long as its loader.
  bool is_trusted = false;    // Its VM annotations count, whatever its loader.
  bool skips_checks = false;  // As in Class.
};
Throws<Class*> define_class(Thread& thread, const Definition& definition);

// Every class with a mirror, arrays included. Inside a pause, or with no safepoint during the walk.
void for_each_class(FunctionRef<void(Class&)> visit);
uint64_t loaded_class_total();
uint64_t unloaded_class_total();
size_t metadata_bytes();  // Images and records: what -XX:MaxMetaspaceSize limits.
// Host::unload.
void unload_classes(Owner* dead);

inline Object* mirror_of(const Class* klass) { return klass->mirror.object; }

}  // namespace dewar
