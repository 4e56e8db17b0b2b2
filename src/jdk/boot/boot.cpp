// The order in which the VM and the OpenJDK 17 class library come up.
#include "jdk/boot/boot.h"

#include <unistd.h>

#include <bit>

#include "base/address_plan.h"
#include "base/arguments.h"
#include "compiler/compiler.h"
#include "gc/access.h"
#include "jdk/boot/home.h"
#include "jdk/boot/process.h"
#include "jdk/builtin.h"
#include "jdk/reference_builtins.h"
#include "runtime/calls.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/exceptions.h"
#include "runtime/threads/threads.h"

namespace dewar {
namespace {

// Other threads may be running, so no exit handler is.
[[noreturn]] void give_up() {
  run_abort_hook();
  static_cast<void>(std::fflush(nullptr));
  _exit(1);
}

[[noreturn]] void fail(std::string_view reason) {
  print_output(format("Error occurred during initialization of VM\n{}{}", reason, reason.ends_with('\n') ? "" : "\n"));
  give_up();
}

void succeed_or_fail(const std::expected<void, std::string>& outcome) {
  if (!outcome) fail(outcome.error());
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
  register_perf_builtins();
  register_class_builtins();
  register_method_handle_builtins();
  register_library_builtins();
  register_reference_builtins();
}

template <typename T>
void set_static(Class* klass, std::string_view name, T value) {
  mirror_of(klass)->field<T>(klass->find_field(name)->offset) = value;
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

// java.lang.invoke is left to its first use.
Throws<void> start_library(Thread& thread) {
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
  if (TRY(call(thread, known(KnownMethod::System_initPhase2), {false, false})).as<int32_t>() != 0) give_up();
  TRY(call(thread, known(KnownMethod::System_initPhase3), {}));

  const Class* class_loader = known(KnownClass::ClassLoader);
  set_system_loader(loader_of(get_reference(mirror_of(class_loader), class_loader->find_field("scl")->offset)));
  return start_signal_dispatcher(thread);
}

}  // namespace

Thread& boot() {
  if (!reserve_fixed_regions()) fail("Could not reserve the address space that the VM needs below 2 GiB");
  initialize_threads();
  succeed_or_fail(heap::initialize(heap_host()));
  print_requested_flags();
  succeed_or_fail(initialize_compiler());
  register_all_builtins();

  Thread* thread = attach_native_thread();
  if (thread == nullptr) fail("Could not reserve memory for the main thread");
  succeed_or_fail(load_core_classes(*thread, java_home()));
  succeed_or_fail(load_libjava());
  if (!start_library(*thread).ok()) fail(describe_with_causes(take_exception(*thread)));
  return *thread;
}

}  // namespace dewar
