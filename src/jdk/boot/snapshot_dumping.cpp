// Warms the library up, takes this process's own state out of it, and writes the snapshot.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <set>
#include <vector>

#include "archive/snapshot/freezing.h"
#include "archive/snapshot/usage.h"
#include "base/arguments.h"
#include "base/files.h"
#include "base/log.h"
#include "base/options.h"
#include "base/persistent.h"
#include "base/system.h"
#include "gc/roots.h"
#include "jdk/boot/home.h"
#include "jdk/boot/snapshot.h"
#include "jdk/boot/snapshot_state.h"
#include "jdk/builtin.h"
#include "runtime/calls.h"
#include "runtime/classes/named_fields.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/threads.h"

namespace dewar {

PERSISTENT SnapshotState snapshot_state{};

namespace {

// Their initialisers read properties, descriptors or signal handlers, so each run repeats them. No instance may stay.
constexpr std::string_view kPerProcessClasses[] = {
    "java/io/File",
    "java/io/FileDescriptor",
    "java/io/FileInputStream",
    "java/io/FileOutputStream",
    "java/io/FileSystem",
    "java/io/UnixFileSystem",
    "java/lang/Terminator",
    "jdk/internal/misc/Signal",
    "jdk/internal/loader/URLClassPath",
    "jdk/internal/util/StaticProperty",
    "java/io/ExpiringCache",
};

struct StaticField {
  std::string_view holder, name;
};

// Each run sets these again, or computes them when it first needs them.
constexpr StaticField kPerProcessFields[] = {
    {"java/lang/System", "props"},
    {"java/lang/System", "in"},
    {"java/lang/System", "out"},
    {"java/lang/System", "err"},
    {"java/lang/System", "lineSeparator"},
    {"java/nio/charset/Charset", "defaultCharset"},
    {"java/util/ImmutableCollections", "SALT32L"},
    {"java/util/ImmutableCollections", "REVERSE"},
    {"java/util/Locale", "defaultLocale"},
    {"java/util/concurrent/ConcurrentHashMap", "NCPU"},
    {"jdk/internal/loader/BootLoader", "JAVA_HOME"},
    {"jdk/internal/misc/VM", "savedProps"},
    {"jdk/internal/misc/VM", "directMemory"},
    {"jdk/internal/misc/VM", "initLevel"},
};

uint32_t builtin_count = 0;
Usage* usage = nullptr;

std::set<std::string>& property_keys() {
  static auto& keys = *new std::set<std::string>;
  return keys;
}

std::string training_folder() { return java_home() + "/lib/server/training"; }

// Whether what the current code reads is read again by each run: by initPhase1, by the set-up of the class path and
// the default locale, or by an initialiser that is repeated.
bool is_read_by_each_run(Thread& thread) {
  bool is_repeated = false;
  walk_java_frames(thread, [&](const JavaFrame& frame) {
    const std::string_view holder = frame.method->holder->name();
    if (frame.method->name() == "<clinit>") {
      is_repeated = std::ranges::count(kPerProcessClasses, holder) != 0 || holder == "jdk/internal/loader/ClassLoaders";
      return false;
    }
    is_repeated = frame.method == known(KnownMethod::System_initPhase1) ||
                  (holder == "java/util/Locale" && frame.method->name() == "initDefault");
    return !is_repeated;
  });
  return is_repeated;
}

Throws<Object*> read_property(Thread& thread, Object* table, Object* key) {
  if (!is_read_by_each_run(thread)) property_keys().insert(text_of(key));
  return TRY(call_virtual(thread, lookup_method(table->klass(), "get", "(Ljava/lang/Object;)Ljava/lang/Object;"),
                          {table, key}))
      .as<Object*>();
}

Throws<Object*> read_saved_property(Thread& thread, Object* key) {
  return read_property(thread, get_static(loaded_boot_class("jdk/internal/misc/VM"), "savedProps"), key);
}

// The order of Set.of() decides the order of other work, which has to be the same in every dump.
int64_t fixed_seed(Thread& /*thread*/) { return 1; }

constexpr Builtin kBuiltins[] = {
    {"java/util/Properties", "getProperty", "(Ljava/lang/String;)Ljava/lang/String;", builtin<&read_property>},
    {"jdk/internal/misc/VM", "getSavedProperty", {}, builtin<&read_saved_property>},
    {"jdk/internal/misc/CDS", "getRandomSeedForDumping", {}, builtin<&fixed_seed>},
};

void clear_field(const StaticField& name) {
  const Class* holder = loaded_boot_class(name.holder);
  const Field& field = *holder->find_field(name.name);
  std::fill_n(&mirror_of(holder)->field<char>(field.offset), 1 << size_shift(field.type), 0);
}

// The cached forms hang from method types, which are interned weakly.
Throws<void> keep_method_types(Thread& thread) {
  run_in_pause(thread, [] {
    heap::for_each_object([](Object* object) {
      if (object->klass() == known(KnownClass::MethodType)) add_root(*object->klass()->owner, object);
    });
  });
  // A run that had to grow the table would lock every entry, and so copy most of the snapshot's heap.
  constexpr int64_t kLeastRoom = 1000;
  Object* set = get_static(known(KnownClass::MethodType), "internTable");
  Object* map = get_reference(set, offset_of(set->klass(), "map"));
  const int32_t limit = map->field<int32_t>(offset_of(map->klass(), "sizeCtl"));
  if (limit - map->field<int64_t>(offset_of(map->klass(), "baseCount")) < kLeastRoom) {
    TRY(call(thread, map->klass()->find_method("tryPresize"), {map, limit / 2}));
  }
  return {};
}

// Lets the library drop its entries for dead objects, so that no run finds a reference waiting.
Throws<void> collect_until_settled(Thread& thread) {
  for (heap::collect_fully(thread, CollectionCause::Explicit); heap::has_pending_references();
       heap::collect_fully(thread, CollectionCause::Explicit)) {
    TRY(call_static(thread, known(KnownClass::Reference), "processPendingReferences", "()V"));
  }
  return {};
}

void note_native_setups() {
  std::vector<Method*> setups;
  for_each_class([&](const Class& klass) {
    if (!klass.is_initialized()) return;
    for (Method& method : klass.methods) {
      if (!method.is(kNative) || !method.has_run || method.native_index < builtin_count) continue;
      LOG(Debug, Cache, "The dump has called {}", qualified_name(method));
      if (method.is(kStatic) && method.descriptor() == "()V") setups.push_back(&method);
    }
  });
  snapshot_state.native_setups = known(KnownClass::Object)->owner->arena.make_span<Near<Method>>(setups.size());
  std::ranges::copy(setups, snapshot_state.native_setups.begin());
}

void check_objects(Thread& thread) {
  run_in_pause(thread, [] {
    heap::for_each_object([](Object* object) {
      const Class& klass = *object->klass();
      if (!klass.is_initialized() || object->lock_state() != LockState::Unlocked) {
        fatal(format("the snapshot would hold a {} that is locked or belongs to this process", external_name(klass)));
      }
      if (klass.shape == Shape::SoftReference) field_of<int64_t>(object, KnownField::SoftReference_timestamp) = 0;
    });
  });
}

Throws<void> remove_process_state(Thread& thread) {
  // initPhase1 adds the main thread to its group.
  Object* group = get_reference(thread.java_thread, KnownField::Thread_group);
  TRY(call(thread, known(KnownClass::ThreadGroup)->find_method("threadStartFailed"), {group, thread.java_thread}));
  snapshot_state.main_thread = new_global_root(thread.java_thread, Strength::Strong);
  Object* application_loader = get_static(loaded_boot_class("jdk/internal/loader/ClassLoaders"), "APP_LOADER");
  set_reference(application_loader, offset_of(loaded_boot_class("jdk/internal/loader/BuiltinClassLoader"), "ucp"),
                nullptr);

  std::vector<Class*> classes;
  for (const std::string_view name : kPerProcessClasses) {
    if (Class* klass = loaded_boot_class(name)) classes.push_back(klass);
  }
  uninitialize(classes);
  return {};
}

// Readable as the umask allows, and writable by nobody else.
unsigned permitted_mode() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0644 & ~mask;
}

}  // namespace

void record_usage() {
  const std::string path(options.RecordUsage);
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644));
  if (!write_fully(file.number(), describe_usage())) {
    LOG(Warning, Cache, "Could not write {}", options.RecordUsage);
  }
}

void prepare_to_dump_snapshot() {
  options.UseSharedSpaces = options.RequireSharedSpaces = false;
  options.UseCompiler = false;
  options.UseBiasedLocking = false;
  options.ClassUnloading = false;
  // With no collection before the last, objects lie in the order of their allocation.
  options.NewSize = options.MaxNewSize = 256 * kMiB;
  options.InitialHeapSize = options.MaxHeapSize = 512 * kMiB;
  setenv("LC_ALL", "C.UTF-8", 1);
  // The library takes another path for one that is ignored, as in a background job.
  for (const int number : {SIGHUP, SIGINT, SIGTERM}) static_cast<void>(std::signal(number, SIG_DFL));
  // The default class path would bring the working directory in.
  vm_arguments = {.properties = {{"java.class.path", "/"}},
                  .patched_modules = {{"java.base", training_folder() + "/base"}}};
}

void watch_system_properties() {
  builtin_count = native_binding_count();
  register_builtins(kBuiltins);
}

Throws<void> lay_out_snapshot(Thread& thread) {
  // The training runs start from a snapshot that was made with no list.
  const auto& text = *new std::string(read_text_file(training_folder() + "/usage.txt").value_or(""));
  usage = new Usage;
  return usage->lay_out(thread, text);
}

Throws<void> dump_snapshot(Thread& thread) {
  Class* warm_up = TRY(load_class(thread, bootstrap_loader(), "jdk/internal/vm/WarmUp"));
  TRY(call_static(thread, warm_up, "run", "()V"));
  usage->link_dynamic_calls(thread);
  TRY(remove_process_state(thread));
  TRY(run_constant_initializers(thread, usage->classes()));
  TRY(keep_method_types(thread));
  note_native_setups();
  unbind_natives(builtin_count);
  usage->link_sites(thread);
  for (const StaticField& field : kPerProcessFields) clear_field(field);
  TRY(collect_until_settled(thread));
  clear_field({"java/lang/ref/SoftReference", "clock"});
  field_of<int64_t>(thread.java_thread, KnownField::Thread_eetop) = 0;
  check_objects(thread);
  unbind_natives(builtin_count);

  std::string keys;
  for (const std::string& key : property_keys()) keys += key + '\n';
  const size_t record_bytes = freeze_records();
  usage->postpone_attention();
  if (!write_snapshot(std::string(options.DumpSnapshot), permitted_mode(), record_bytes, usage->hot_records(), keys)) {
    write_error(format("Could not write the snapshot {}\n", options.DumpSnapshot));
    _exit(1);
  }
  _exit(0);
}

}  // namespace dewar
