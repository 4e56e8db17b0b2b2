// The records of loaders, modules and packages, and what this folder's files share about them.
#pragma once

#include "runtime/classes/loaders.h"
#include "runtime/classes/name_table.h"
#include "runtime/classes/owners.h"

namespace dewar {

struct LoaderPart {
  Near<Loader> loader;
};

struct Module : LoaderPart {
  Near<Root> object;  // Null until defined, and for the unnamed module of a Java loader, which holds its own.
  std::string_view name_text, version, location;
  bool is_open = false;
  bool reads_all_unnamed = false;

  [[nodiscard]] std::string_view name() const { return name_text; }
  [[nodiscard]] bool is_named() const { return !name_text.empty(); }
  // A linked image holds the program's modules too.
  [[nodiscard]] bool is_of_jdk() const {
    return location.starts_with("jrt:/java.") || location.starts_with("jrt:/jdk.");
  }
};

// A run-time package: two classes are in the same one exactly if they share this record.
struct Package : LoaderPart {
  Near<Module> module;
  std::string_view name_text;
  const char* source = nullptr;  // Where the bootstrap loader last found one of its classes.
  bool is_exported_to_all = false;
  bool is_exported_to_unnamed = false;

  [[nodiscard]] std::string_view name() const { return name_text; }
};

struct Initiation;

struct Loader : OwnerRecord {
  enum class Kind : uint8_t { Bootstrap, Platform, Application, Reflection, Custom };

  // The classes that it defined or initiated. It keeps them all alive, so unloading never removes one.
  NameTable<Class> dictionary;
  NameTable<Package> packages;
  NameTable<Module> modules;
  Module unnamed_module;
  NameTable<Initiation> initiations;  // See timeline.h.
  Kind kind = Kind::Custom;
  bool has_constraints = false;

  [[nodiscard]] bool is_bootstrap() const { return kind == Kind::Bootstrap; }
  // Only these may define classes in java.*, and use the VM's annotations.
  [[nodiscard]] bool is_privileged() const { return kind <= Kind::Platform; }
};

inline bool is_reserved_name(std::string_view class_name) { return class_name.starts_with("java/"); }

// metadata.cpp

// Collects if the metadata of unloadable classes has grown enough, and fails if `image` does not fit under the limit.
Throws<void> reserve_metadata(Thread& thread, const ClassImage& image);
// Gives the class its id, and hands it and its image to its owner.
void adopt_class(Class& klass) REQUIRES(class_lock);
// Inside a pause: takes both back. Its record goes with its owner.
void free_class(Class& klass);

// hierarchy.cpp

void join_hierarchy(Class& klass) REQUIRES(class_lock);
// Inside a pause.
void forget_dead_subtypes(Class& klass);

// loaders.cpp

void create_bootstrap_loader();
// Whether the loader is still free to give this class for its name. The errors are those of a LinkageError.
std::expected<void, std::string> check_unclaimed(const Loader& loader, const Class& klass) REQUIRES(class_lock);
// Enters the class in the dictionary.
std::expected<void, std::string> record_class(Loader& loader, Class& klass) REQUIRES(class_lock);

// definition.cpp

// Null if the boot class path has no such class.
Throws<Class*> load_bootstrap_class(Thread& thread, std::string_view name);

// mirrors.cpp

// It does not set Class::mirror.
Throws<Object*> new_mirror(Thread& thread, Class& klass);
void attach_mirror(Class& klass, Object* mirror);
Throws<void> set_constant_statics(Thread& thread, Class& klass);

// arrays.cpp

// Copies the display of `parent`, and adds the class to it if it is primary and fits.
void fill_display(Class& klass, const Class* parent, bool is_primary);
Throws<void> create_primitive_classes(Thread& thread);

// modules.cpp

void create_base_module();
bool is_base_module_defined();
Module* base_module();
// Made on first use, in the loader's unnamed module.
Package* package_for(Loader& loader, std::string_view name);
Object* java_module_of(const Class& klass);
enum class ModuleAccess : uint8_t { Allowed, NotRead, NotExported };
ModuleAccess module_access(const Module& from, const Package& target);
void forget_dead_modules();

}  // namespace dewar
