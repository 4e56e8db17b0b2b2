// The ClassFileLoadHook event, RedefineClasses and RetransformClasses.
#include <algorithm>
#include <cstdlib>

#include "compiler/code/code_cache.h"
#include "compiler/stored_code.h"
#include "gc/access.h"
#include "jdk/jvmti/environment.h"
#include "jdk/library_objects.h"
#include "runtime/calls.h"
#include "runtime/classes/instrumentation.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/records.h"
#include "runtime/classes/versions.h"
#include "runtime/objects/exceptions.h"
#include "runtime/threads/details.h"
#include "runtime/threads/threads.h"

namespace dewar::jvmti {
namespace {

// In the order of Refusal.
constexpr jvmtiError kRefusals[] = {
    JVMTI_ERROR_INVALID_CLASS_FORMAT,
    JVMTI_ERROR_UNSUPPORTED_VERSION,
    JVMTI_ERROR_NAMES_DONT_MATCH,
    JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED,
    JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED,
    JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED,
    JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED,
    JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED,
    JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED,
    JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED,
    JVMTI_ERROR_FAILS_VERIFICATION,
};

Throws<void> tell_library_of_change(Thread& thread, const Module& module) {
  Class* modules = TRY(library_class(thread, "jdk/internal/module/Modules"));
  TRY(call_static(thread, modules, "transformedByAgent", "(Ljava/lang/Module;)V", {module.object->object}));
  return {};
}

// An agent's code is in unnamed modules, which the module of a class that it has changed must be able to read. Linking
// sees the edge at once. Telling the library loads classes, which may be changed in turn, and are needed to tell it:
// so their module waits for the outermost call.
void let_module_reach_agents(Thread& thread, const ClassFileOffer& offer) {
  static thread_local std::vector<const Module*> waiting;
  Module* module = named_module_of(*offer.loader, package_of(offer.name));
  if (module == nullptr || exchange(module->reads_all_unnamed, true)) return;
  waiting.push_back(module);
  if (waiting.size() > 1) return;
  for (; !waiting.empty(); waiting.erase(waiting.begin())) {
    if (!tell_library_of_change(thread, *waiting.front()).ok()) take_exception(thread);
  }
}

struct Change {
  Class* version;
  std::vector<uint8_t> base_file;
  const Class* predecessor;  // The latest version when this one was begun.
};

// No file asks for a retransformation.
std::expected<Change, jvmtiError> prepare(Thread& thread, jclass mirror, std::optional<Bytes> file) {
  if (!is_instance(object_of(mirror), known(KnownClass::Class))) return std::unexpected(JVMTI_ERROR_INVALID_CLASS);
  Class* klass = class_of(mirror);
  if (!is_redefinable(*klass)) return std::unexpected(JVMTI_ERROR_UNMODIFIABLE_CLASS);
  const Class* predecessor = latest_version_of(klass);
  TransformedFile transformed = offer_class_file(
      thread, {.loader = klass->loader,
               .name = klass->name(),
               .protection_domain = get_reference(object_of(mirror), KnownField::Class_protectionDomain),
               .file = file ? *file : base_file_of(*klass),
               .redefined = klass,
               .is_retransformation = !file});
  const auto version = prepare_version(thread, klass, transformed.file);
  if (!version) return std::unexpected(kRefusals[static_cast<size_t>(version.error())]);
  return Change{*version, std::move(transformed.base), predecessor};
}

bool is_stale(const Change& change) { return latest_version_of(original_of(change.version)) != change.predecessor; }

// The library then drops what it has cached of reflection, some of which is inherited.
void count_redefinition(Class& klass) {
  static constinit LibraryField count("classRedefinedCount");
  if (Object* mirror = mirror_of(&klass)) ++count.in<int32_t>(mirror);
  for (Class* each = klass.first_subclass; each != nullptr; each = each->next_sibling) count_redefinition(*each);
}

// False, with nothing done, if it would undo a change that came meanwhile, and `may_override` does not allow that.
bool commit(Thread& thread, std::span<const Change> changes, bool may_override) {
  bool is_done = false;
  run_in_pause(thread, [&] {
    is_done = may_override || std::ranges::none_of(changes, is_stale);
    if (!is_done) return;
    std::vector<Method*> redirected;
    for (const Change& change : changes) {
      set_base_file(*original_of(change.version), change.base_file);
      std::ranges::copy(install_version(*change.version), std::back_inserter(redirected));
      count_redefinition(*original_of(change.version));
    }
    compiler::invalidate_code_holding(redirected);
    for (Method* method : redirected) method->countdown = 0;
  });
  return is_done;
}

// All of them change, or none. Transformers run any code, so no lock is held: if another thread changes one of the
// classes first, they run again. A change that they make themselves would come again too, so it is overridden.
jvmtiError change_classes(jint count, FunctionRef<std::expected<Change, jvmtiError>(Thread&, jint)> prepare_one) {
  static thread_local size_t own_commits = 0;
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return in_live_vm([&](Thread& thread) {
    stop_using_stored_work();
    jvmtiError error = JVMTI_ERROR_NONE;
    while (error == JVMTI_ERROR_NONE) {
      const size_t commits_before = own_commits;
      std::vector<Change> changes;
      for (jint index = 0; index < count && error == JVMTI_ERROR_NONE; ++index) {
        if (auto change = prepare_one(thread, index)) {
          changes.push_back(std::move(*change));
        } else {
          error = change.error();
        }
      }
      if (error == JVMTI_ERROR_NONE && commit(thread, changes, own_commits != commits_before)) {
        ++own_commits;
        break;
      }
      for (const Change& change : changes) discard_version(*change.version);
    }
    return error;
  });
}

jvmtiError redefine(jvmtiEnv* env, jint count, const jvmtiClassDefinition* definitions) {
  if (!environment_of(env).capabilities.can_redefine_classes) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  if (definitions == nullptr) return JVMTI_ERROR_NULL_POINTER;
  return change_classes(count, [&](Thread& thread, jint index) -> std::expected<Change, jvmtiError> {
    const auto [mirror, size, bytes] = definitions[index];
    if (bytes == nullptr) return std::unexpected(JVMTI_ERROR_NULL_POINTER);
    return prepare(thread, mirror, Bytes(bytes, std::max(size, 0)));
  });
}

jvmtiError retransform(jvmtiEnv* env, jint count, const jclass* mirrors) {
  if (!environment_of(env).capabilities.can_retransform_classes) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  if (mirrors == nullptr) return JVMTI_ERROR_NULL_POINTER;
  return change_classes(count,
                        [&](Thread& thread, jint index) { return prepare(thread, mirrors[index], std::nullopt); });
}

}  // namespace

void add_transformation_functions(jvmtiInterface_1_& table) {
  table.RedefineClasses = redefine;
  table.RetransformClasses = retransform;
}

}  // namespace dewar::jvmti

namespace dewar {

TransformedFile offer_class_file(Thread& thread, const ClassFileOffer& offer) {
  TransformedFile result{.file = {offer.file.begin(), offer.file.end()}};
  const LocalFrame frame(thread);
  jobject loader = new_local(thread, java_loader_of(offer.loader));
  jobject domain = new_local(thread, offer.protection_domain);
  auto* redefined = static_cast<jclass>(entry::to_native(thread, offer.redefined));
  const std::string name(offer.name);
  const jvmtiPhase phase = load_acquire(jvmti::phase);
  const bool may_call = (phase == JVMTI_PHASE_START || phase == JVMTI_PHASE_LIVE) && thread.details->is_alive;
  const auto run_agents = [&](bool those_that_retransform) {
    jvmti::for_each_listener(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, [&](jvmti::Environment& each) {
      if (!may_call || (each.capabilities.can_retransform_classes != 0) != those_that_retransform) return;
      jint size = 0;
      unsigned char* bytes = nullptr;
      jvmti::call_agent(thread, [&] {
        each.callbacks.ClassFileLoadHook(&each, env_of(thread), redefined, loader,
                                         name.empty() ? nullptr : name.c_str(), domain,
                                         static_cast<jint>(result.file.size()), result.file.data(), &size, &bytes);
      });
      if (bytes == nullptr) return;
      result.file.assign(bytes, bytes + std::max(size, 0));
      result.is_changed = true;
      std::free(bytes);
    });
  };
  if (!offer.is_retransformation) run_agents(false);
  result.base = result.file;
  run_agents(true);
  if (result.is_changed || offer.redefined != nullptr) jvmti::let_module_reach_agents(thread, offer);
  return result;
}

}  // namespace dewar
