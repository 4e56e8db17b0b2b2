// Finds the classes whose initialisers do the same in every run, and runs those ahead of time.
//
// It finds them by trial, in a copy of this process in which every way to learn about the process throws. An
// initialiser that fails takes with it all that depend on it. A failed one may have left traces that help a later one,
// so the trial is repeated with the survivors until none fails. This process then does just what that last trial did.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "archive/snapshot/freezing.h"
#include "base/text.h"
#include "jdk/boot/snapshot_state.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/named_fields.h"
#include "runtime/natives.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

// A class's name, with a method's if not all are meant.
struct MethodName {
  std::string_view holder, name;

  [[nodiscard]] bool matches(const Method& method) const {
    return method.holder->name() == holder && (name.empty() || method.name() == name);
  }
};

// The only native methods and builtins that may be called.
constexpr MethodName kHarmlessNatives[] = {
    {"java/lang/Class"},
    {"java/lang/ClassLoader", "defineClass0"},
    {"java/lang/Double"},
    {"java/lang/Float"},
    {"java/lang/Math"},
    {"java/lang/Object"},
    {"java/lang/StrictMath"},
    {"java/lang/String"},
    {"java/lang/System", "arraycopy"},
    {"java/lang/System", "identityHashCode"},
    {"java/lang/Throwable"},
    {"java/lang/invoke/MethodHandleNatives"},
    {"java/lang/ref/Reference", "refersTo0"},
    {"java/lang/reflect/Array"},
    {"java/security/AccessController", "ensureMaterializedForStackWalk"},
    {"jdk/internal/misc/CDS", "initializeFromArchive"},
    {"jdk/internal/misc/Unsafe"},
    {"jdk/internal/reflect/NativeConstructorAccessorImpl"},
    {"jdk/internal/reflect/NativeMethodAccessorImpl"},
    {"jdk/internal/reflect/Reflection"},
};

// These reach the process's own state, or the boot layer, though they are Java or in a class listed above.
constexpr MethodName kRevealingMethods[] = {
    {"java/lang/ClassLoader", "getPlatformClassLoader"},
    {"java/lang/ClassLoader", "getSystemClassLoader"},
    {"java/lang/ModuleLayer"},
    {"java/lang/System", "getProperties"},
    {"java/lang/System", "lineSeparator"},
    {"java/nio/charset/Charset", "defaultCharset"},
    {"java/util/Locale", "getDefault"},
    {"jdk/internal/loader/BootLoader"},
    {"jdk/internal/loader/ClassLoaders"},
    {"jdk/internal/misc/Unsafe", "allocateMemory0"},
    {"jdk/internal/misc/VM", "getSavedProperties"},
    {"jdk/internal/misc/VM", "initLevel"},
    {"jdk/internal/misc/VM", "isBooted"},
    {"jdk/internal/misc/VM", "isDirectMemoryPageAligned"},
    {"jdk/internal/misc/VM", "maxDirectMemory"},
};

// A static field can get one of these without a call.
constexpr std::string_view kPerProcessTypes[] = {"java/io/InputStream", "java/io/PrintStream", "java/lang/ClassLoader",
                                                 "java/lang/Module"};

std::vector<NativeInvoker>* real_invokers = nullptr;
uint64_t refusals = 0;

Slot refuse(Thread& thread, Slot* /*arguments*/, Method& method) {
  ++refusals;
  static_cast<void>(raise(thread, KnownClass::InternalError, method.name()));
  return 0;
}

bool is_listed(std::span<const MethodName> list, const Method& method) {
  return std::ranges::any_of(list, [&](const MethodName& row) { return row.matches(method); });
}

// An intrinsic does only what its bytecode would.
bool is_harmless(const Method& method) { return binding_of(method).may_decline || is_listed(kHarmlessNatives, method); }

Slot call_if_harmless(Thread& thread, Slot* arguments, Method& method) {
  const NativeInvoker invoke = is_harmless(method) ? (*real_invokers)[method.native_index] : refuse;
  return invoke(thread, arguments, method);
}

void guard_this_process() {
  // Builtins and unbound natives are checked when they are called, since more classes may be loaded.
  real_invokers = new std::vector<NativeInvoker>;
  for (NativeBinding& binding : std::span(native_bindings, native_binding_count())) {
    real_invokers->push_back(binding.invoke);
    if (binding.jni_function == nullptr) binding.invoke = call_if_harmless;
  }
  const uint32_t refusal = add_native_binding({refuse});
  for_each_class([&](Class& klass) {
    for (Method& method : klass.methods) {
      const bool is_bound = method.native_index != 0;
      if (is_listed(kRevealingMethods, method) || (is_bound && !is_harmless(method))) {
        rebind_and_forget_code(method, refusal);
      }
    }
  });
}

bool may_stay_initialized(const Class& klass) {
  if (klass.image == nullptr || klass.is_hidden) return true;
  if (!has_fixed_assertion_status(dotted(klass.name()))) return false;
  return std::ranges::none_of(klass.fields, [&](const Field& field) {
    if (!field.is(kStatic) || field.type != BasicType::Reference) return false;
    const Object* value = get_reference(mirror_of(&klass), field.offset);
    return std::ranges::any_of(kPerProcessTypes,
                               [&](auto type) { return is_instance(value, loaded_boot_class(type)); });
  });
}

// Clears the entries of those that fail.
void try_initializers(Thread& thread, std::span<Class*> candidates) {
  guard_this_process();
  std::vector<const Class*> waiting;
  for_each_class([&](const Class& klass) {
    if (!klass.is_initialized()) waiting.push_back(&klass);
  });
  for (Class*& candidate : candidates) {
    if (candidate == nullptr || candidate->is_initialized()) continue;
    const uint64_t refusals_before = refusals;
    bool is_fit = initialize_class(thread, candidate).ok() && refusals == refusals_before;
    take_exception(thread);
    std::erase_if(waiting, [&](const Class* klass) {
      if (klass->state == ClassState::Initialized) is_fit = is_fit && may_stay_initialized(*klass);
      return klass->state >= ClassState::Failed;
    });
    if (!is_fit) candidate = nullptr;
  }
}

}  // namespace

Throws<void> run_constant_initializers(Thread& thread, std::span<Class* const> classes) {
  void* shared = mmap(nullptr, classes.size_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(shared != MAP_FAILED);
  const std::span candidates(static_cast<Class**>(shared), classes.size());
  std::ranges::copy(classes, candidates.begin());
  for (ptrdiff_t rejected = -1, now = 0; now != rejected;
       rejected = std::exchange(now, std::ranges::count(candidates, nullptr))) {
    const pid_t trial = fork();
    if (trial == 0) {
      try_initializers(thread, candidates);
      _exit(0);
    }
    int status = -1;
    if (trial < 0 || waitpid(trial, &status, 0) != trial || status != 0) fatal("a trial of the initialisers failed");
  }
  for (Class* klass : candidates) {
    if (klass != nullptr) TRY(initialize_class(thread, klass));
  }
  return {};
}

}  // namespace dewar
