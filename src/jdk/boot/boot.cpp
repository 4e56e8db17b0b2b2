// The order in which the VM and the OpenJDK 17 class library come up.
#include "jdk/boot/boot.h"

#include <bit>

#include "base/address_plan.h"
#include "base/arguments.h"
#include "base/log.h"
#include "base/options.h"
#include "base/process_hooks.h"
#include "base/system.h"
#include "compiler/compiler.h"
#include "compiler/stored_code.h"
#include "gc/access.h"
#include "jdk/boot/home.h"
#include "jdk/boot/process.h"
#include "jdk/boot/snapshot.h"
#include "jdk/builtin.h"
#include "jdk/jvmti/agents.h"
#include "runtime/calls.h"
#include "runtime/classes/boot_class_path.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/named_fields.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/exceptions.h"
#include "runtime/races/edges.h"
#include "runtime/races/probing.h"
#include "runtime/threads/threads.h"
#include "services/management_agent.h"
#include "services/trace/recorder.h"

namespace dewar {
namespace {

void succeed_or_fail(const std::expected<void, std::string>& outcome) {
  if (!outcome) fail_boot(outcome.error());
}

// As printStackTrace() would, which may not work yet.
std::string describe_with_causes(Object* throwable) {
  constexpr int kMostCauses = 16;  // They may form a cycle.
  std::string text;
  for (int count = 0; count < kMostCauses; ++count) {
    text += describe_throwable(throwable) + '\n';
    for (size_t index = 0; index < backtrace_depth(throwable); ++index) {
      text += format("\tat {}\n", describe_frame(backtrace_frame(throwable, index)));
    }
    Object* cause = get_reference(throwable, KnownField::Throwable_cause);
    if (cause == nullptr || cause == throwable) break;
    text += "Caused by: ";
    throwable = cause;
  }
  return text + '\n';
}

void register_all_builtins() {
  register_object_builtins();
  register_thread_builtins();
  register_unsafe_builtins();
  register_unsafe_memory_builtins();
  register_perf_builtins();
  register_local_agent_builtins();
  register_class_builtins();
  register_reflective_array_builtins();
  register_reflective_call_builtins();
  register_stack_trace_builtins();
  register_caller_builtins();
  register_access_control_builtins();
  register_method_handle_builtins();
  register_math_builtins();
  register_incubator_builtins();
  register_reference_builtins();
  register_image_buffer_builtins();
  register_vector_intrinsics();
  register_digest_intrinsics();
  register_big_integer_intrinsics();
}

// The class's initialiser stores zeros, and Unsafe copies the values when it is initialised in turn.
Throws<void> set_unsafe_constants(Thread& thread) {
  Class* constants = TRY(require(thread, KnownClass::UnsafeConstants));
  set_static<int32_t>(constants, "ADDRESS_SIZE0", sizeof(void*));
  set_static<int32_t>(constants, "PAGE_SIZE", kPageSize);
  set_static<bool>(constants, "BIG_ENDIAN", std::endian::native == std::endian::big);
  set_static<bool>(constants, "UNALIGNED_ACCESS", true);
  return {};
}

// Up to the end of initPhase2. False if that failed, and has said why. java.lang.invoke is left to its first use.
Throws<bool> initialize_library(Thread& thread) {
  TRY(require(thread, KnownClass::Object));
  TRY(require(thread, KnownClass::String));
  TRY(require(thread, KnownClass::System));
  TRY(require(thread, KnownClass::Class));
  TRY(set_unsafe_constants(thread));
  TRY(create_java_thread_object(thread, nullptr, "main", false));
  TRY(require(thread, KnownClass::Module));
  // ReflectionFactory keeps for good what AccessibleObject's initialiser publishes, so that must come first.
  TRY(require(thread, KnownClass::ReflectMethod));
  // Ahead of the phases, which a very small heap or stack may not survive.
  TRY(preallocate_errors(thread));
  // Starts its own thread and the Reference Handler. Later, they would inherit from whichever thread came first.
  TRY(require(thread, KnownClass::Finalizer));

  TRY(call(thread, known(KnownMethod::System_initPhase1), {}));
  // It prints its own report: to standard output, with no stack trace.
  return TRY(call(thread, known(KnownMethod::System_initPhase2), {false, false})).as<int32_t>() == 0;
}

Throws<void> start_library(Thread& thread, bool has_snapshot) {
  if (!options.DumpSnapshot.empty()) TRY(lay_out_snapshot(thread));
  if (!TRY(has_snapshot ? thaw_library(thread) : initialize_library(thread))) give_up_boot();
  if (!options.DumpSnapshot.empty()) return dump_snapshot(thread);
  jvmti::announce_start(thread);
  TRY(call(thread, known(KnownMethod::System_initPhase3), {}));
  set_system_loader(loader_of(get_static(known(KnownClass::ClassLoader), "scl")));
  TRY(start_signal_dispatcher(thread));
  if (is_probing) races::library_has_started();
  jvmti::announce_live(thread);
  return start_requested_management_agent(thread);
}

// Returns whether it mapped a snapshot.
bool set_up_memory() {
  if (!reserve_fixed_regions()) fail_boot("Could not reserve the address space that the VM needs below 2 GiB");
  const auto snapshot = find_snapshot();
  if (snapshot) {
    snapshot->map_records();
  } else {
    if (options.RequireSharedSpaces) fail_boot("Unable to use the boot snapshot: " + snapshot.error());
    LOG(Info, Cache, "No boot snapshot is used: {}", snapshot.error());
  }
  succeed_or_fail(heap::initialize(heap_host()));
  if (snapshot) snapshot->map_heap();
  return snapshot.has_value();
}

// Stored register forms and code have no probes, and those with probes suit no other run: as under an agent.
void set_up_probes() {
  if (!options.DetectRaces && options.TraceFile.empty()) return;
  stop_using_stored_work();
  succeed_or_fail(begin_probing());
  if (!options.TraceFile.empty()) succeed_or_fail(trace::begin_recording());
}

}  // namespace

Thread& boot() {
  if (!options.DumpSnapshot.empty()) prepare_to_dump_snapshot();
  initialize_threads();
  const bool has_snapshot = set_up_memory();
  if (!has_snapshot) succeed_or_fail(check_library_version());
  print_requested_flags();
  succeed_or_fail(initialize_compiler());
  register_all_builtins();
  set_up_probes();
  if (!options.DumpSnapshot.empty()) watch_system_properties();

  Thread* thread = attach_native_thread();
  if (thread == nullptr) fail_boot("Could not reserve memory for the main thread");
  if (!open_boot_class_path(java_home())) fail_boot(format("cannot read the module image {}/lib/modules", java_home()));
  if (!has_snapshot) succeed_or_fail(load_core_classes(*thread));
  succeed_or_fail(load_libjava());
  succeed_or_fail(jvmti::load_startup_agents(*thread));
  if (!start_library(*thread, has_snapshot).ok()) fail_boot(describe_with_causes(take_exception(*thread)));
  return *thread;
}

}  // namespace dewar
