// java.security.AccessController: the protection domains on the stack, down to the newest privileged action.
//
// The walk needs the arguments of that action's executePrivileged frame. The method is therefore a builtin, which
// notes where they lie.
#include <vector>

#include "jdk/builtin.h"
#include "jdk/entry.h"
#include "jdk/library_objects.h"
#include "jdk/reflection.h"
#include "runtime/calls.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/allocation.h"

namespace dewar {
namespace {

// The arguments of executePrivileged.
constexpr size_t kAction = 0, kContext = 1, kCaller = 2;

constinit LibraryField context_domains{"context"};
constinit LibraryField context_privileged_context{"privilegedContext"};
constinit LibraryField context_is_privileged{"isPrivileged"};
constinit LibraryField context_is_authorized{"isAuthorized"};

constinit thread_local const Slot* newest_privileged_arguments = nullptr;

// `run` remembers that method of the action's interface.
Throws<Slot> run_privileged(Thread& thread, const Slot* arguments, const Method& method, Method*& run) {
  if (load_acquire(run) == nullptr) {
    const Class* action_type = TRY(load_type(thread, bootstrap_loader(), *Parameters(method.descriptor())));
    store_release(run, action_type->find_method("run"));
  }
  return call_virtual(thread, load_acquire(run), {arguments[kAction]});
}

enum class ActionKind : uint8_t { Plain, Throwing };

template <ActionKind>
Slot execute_privileged(Thread& thread, Slot* arguments, Method& method) {
  static constinit Method* run = nullptr;
  const Slot* outer = std::exchange(newest_privileged_arguments, arguments);
  const Slot result = run_privileged(thread, arguments, method, run).value_or(nullptr);
  newest_privileged_arguments = outer;
  return result;
}

bool is_execute_privileged(const Method& method) {
  const NativeInvoker invoke = binding_of(method).invoke;
  return invoke == &execute_privileged<ActionKind::Plain> || invoke == &execute_privileged<ActionKind::Throwing>;
}

// Null stands for "only system code, and privileged".
Throws<Object*> stack_context(Thread& thread) {
  std::vector<const Class*> classes;  // One for each run of frames with the same domain. The frames keep them alive.
  const auto add_domain_of = [&](const Class* klass) {
    const Object* domain = protection_domain_of(*klass);
    if (domain != nullptr && (classes.empty() || protection_domain_of(*classes.back()) != domain))
      classes.push_back(klass);
  };
  const Method* privileged = nullptr;
  walk_java_frames(thread, [&](const JavaFrame& frame) {
    if (is_execute_privileged(*frame.method)) privileged = frame.method;
    add_domain_of(frame.method->holder);
    return privileged == nullptr;
  });

  Rooted<> privileged_context(thread, nullptr);
  if (privileged != nullptr) {
    const Slot* arguments = newest_privileged_arguments;
    privileged_context = arguments[kContext].as<Object*>();
    if (auto* caller = arguments[kCaller].as<Object*>()) add_domain_of(class_of_mirror(caller));
    if (classes.empty() && privileged_context == nullptr) return nullptr;
  }

  Class* context_class = TRY(library_class(thread, "java/security/AccessControlContext"));
  const Rooted<> context(thread, TRY(new_instance(thread, context_class)));
  context_privileged_context.set(context, privileged_context);
  context_is_privileged.in<bool>(context) = privileged != nullptr;
  context_is_authorized.in<bool>(context) = true;
  if (!classes.empty()) {
    Class* domain_class = TRY(load_class(thread, bootstrap_loader(), "java/security/ProtectionDomain"));
    TRY(context_domains.try_set(context, generate_array(thread, domain_class, classes.size(), [&](size_t index) {
                                  return protection_domain_of(*classes[index]);
                                })));
  }
  return context.get();
}

Object* inherited_context(Thread& thread) {
  if (thread.java_thread == nullptr) return nullptr;
  return get_reference(thread.java_thread, KnownField::Thread_inheritedAccessControlContext);
}

constexpr std::string_view kController = "java/security/AccessController";
constexpr Builtin kBuiltins[] = {
    {kController, "getStackAccessControlContext", "", builtin<&stack_context>},
    {kController, "getInheritedAccessControlContext", "", leaf<&inherited_context>},
    {kController,
     "executePrivileged",
     "(Ljava/security/PrivilegedAction;Ljava/security/AccessControlContext;Ljava/lang/Class;)Ljava/lang/Object;",
     {&execute_privileged<ActionKind::Plain>}},
    {kController,
     "executePrivileged",
     "(Ljava/security/PrivilegedExceptionAction;Ljava/security/AccessControlContext;Ljava/lang/Class;)Ljava/lang/"
     "Object;",
     {&execute_privileged<ActionKind::Throwing>}},
};

}  // namespace

void register_access_control_builtins() { register_builtins(kBuiltins); }

JVM_EXPORT jobject JVM_GetStackAccessControlContext(JNIEnv* env, jclass /*controller*/) {
  return in_vm(env, &stack_context);
}

JVM_EXPORT jobject JVM_GetInheritedAccessControlContext(JNIEnv* env, jclass /*controller*/) {
  return in_vm(env, &inherited_context);
}

}  // namespace dewar
