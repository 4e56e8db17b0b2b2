// The VM's view of modules and packages. The arguments are the library's objects, checked as jvm.h promises.
#pragma once

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

// `packages` is a String[] of dotted names. Defining java.base also gives the classes loaded so far their module.
Throws<void> define_module(Thread& thread, Object* module, bool is_open, Object* version, Object* location,
                           Array* packages);
Throws<void> set_bootstrap_unnamed_module(Thread& thread, Object* module);
// A null `to` is every unnamed module.
Throws<void> add_module_reads(Thread& thread, Object* from, Object* to);
enum class ExportTarget : uint8_t { One, AllUnnamed, All };
Throws<void> add_module_exports(Thread& thread, Object* from, Object* package_name, ExportTarget target, Object* to);
// Adds a module of the JDK that the boot layer may lack.
Throws<void> load_module(Thread& thread, std::string_view name);

// For the snapshot, in which only java.base has classes: moves what is known of modules into records.
void freeze_modules();
// Before other threads start: lets the library build a boot layer other than the snapshot's.
void undefine_boot_modules();

std::string_view module_name_of(const Class& klass);     // Empty if unnamed.
std::string_view module_version_of(const Class& klass);  // Empty if none.
// "module java.base of loader 'bootstrap'", "unnamed module of loader 'app'"
std::string describe_module_of(const Class& klass);

// The packages in which the bootstrap loader has defined a class, with where each came from.
void for_each_bootstrap_package(FunctionRef<void(std::string_view name, std::string_view location)> visit);

}  // namespace dewar
