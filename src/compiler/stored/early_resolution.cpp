// The runtime's peeks, with the loading and allocation that are safe to do early.
#include "compiler/stored/early_resolution.h"

#include "gc/access.h"
#include "runtime/classes/access.h"
#include "runtime/classes/constraints.h"
#include "runtime/objects/exceptions.h"

namespace dewar::compiler {
namespace {

// A StackOverflowError inside a loader could leave one of the library's classes uninitialised for good.
constexpr size_t kLoadingStackBytes = 96 * kKiB;

}  // namespace

// Never the application loader: the program may be about to define a class of that name in it.
Loader::Kind last_loader_to_ask(const Method& method, Effort effort) {
  return std::min(method.holder->loader->kind,
                  effort == Effort::Quick ? Loader::Kind::Platform : Loader::Kind::Bootstrap);
}

bool leaves_to_bootstrap(const Loader& loader, std::string_view name) {
  return loader.is_bootstrap() || (is_builtin_loader(&loader) && is_reserved_name(name));
}

bool may_constrain_early(const Loader& first, const Loader& second) {
  return &first == &second || (is_builtin_loader(&first) && is_builtin_loader(&second));
}

const Loader& naming_loader(const Class& from) {
  if (from.loader->kind != Loader::Kind::Reflection) return *from.loader;
  return *loader_of(get_reference(java_loader_of(from.loader), KnownField::ClassLoader_parent));
}

// The instruction that needs the result will meet the error for itself.
template <typename Record>
Record* EarlyResolver::unless_thrown(Throws<Record*> result) {
  if (!result.ok() && !is_pending(thread_, KnownClass::ThreadDeath)) take_exception(thread_);
  return result.value_or(nullptr);
}

Class* EarlyResolver::load(const Loader& loader, std::string_view name) {
  if (address_of(__builtin_frame_address(0)) - kLoadingStackBytes < thread_.true_native_limit ||
      address_of(thread_.top_frame) + kLoadingStackBytes > thread_.true_interpreter_limit) {
    return nullptr;
  }
  if (!loader.is_bootstrap() && (loader.kind > last_loader_ || has_security_manager())) return nullptr;
  return unless_thrown(try_load_class(thread_, const_cast<Loader*>(&loader), name));
}

Class* EarlyResolver::array_class(Class* component) { return unless_thrown(array_class_of(thread_, component)); }

Class* EarlyResolver::class_named(const Loader& loader, std::string_view name, bool may_load) {
  if (name.starts_with('[')) {
    const BasicType type = basic_type_of(name[1]);
    Class* component = type == BasicType::Reference ? class_named(loader, class_name_of(name.substr(1)), may_load)
                                                    : primitive_class(type);
    return component != nullptr ? array_class(component) : nullptr;
  }
  if (Class* klass = loader.dictionary.find(name)) return klass;
  if (leaves_to_bootstrap(loader, name)) {
    Class* klass = bootstrap_loader()->dictionary.find(name);
    if (klass == nullptr) klass = load(*bootstrap_loader(), name);
    if (klass != nullptr) {
      // As if it had been asked, so that a later compilation finds the class too.
      const Locked locked(class_lock);
      return record_class(const_cast<Loader&>(loader), *klass) ? klass : nullptr;
    }
    if (loader.is_bootstrap() || thread_.pending_exception != nullptr) return klass;
  }
  return may_load ? load(loader, name) : nullptr;
}

Class* EarlyResolver::archived_class(Loader::Kind kind, std::string_view name) {
  const Loader* loader = kind == Loader::Kind::Bootstrap ? bootstrap_loader() : system_loader();
  while (!loader->is_bootstrap() && loader->kind != kind) {
    loader = loader_of(get_reference(java_loader_of(loader), KnownField::ClassLoader_parent));
  }
  return class_named(*loader, name, true);
}

Class* EarlyResolver::class_constant(Class* from, uint16_t index, bool may_load) {
  uint32_t& state = resolution_state(from, index);
  if (load_acquire(state) == 0) {
    if (!from->loader->is_bootstrap() && has_security_manager()) return nullptr;
    Class* target = class_named(naming_loader(*from), from->image->indirect_text(index), may_load);
    if (target == nullptr || !can_access_class(from, target)) return nullptr;
    compare_and_set(state, 0, address_of(target));
  }
  return peek_class(from, index);
}

bool EarlyResolver::are_nestmates(Class* first, Class* second) {
  if (!is_same_package(first, second)) return false;
  const Class* host = peek_nest_host(first);
  return host != nullptr && host == peek_nest_host(second);
}

// The constant is settled too, so that a later compilation can see it.
bool EarlyResolver::loaders_agree(Class* from, uint16_t index, const Class& holder) {
  uint32_t& state = resolution_state(from, index);
  if (load_acquire(state) != 0) return !is_failure(state);
  const MemberConstant constant = from->image->member(index);
  if (!may_constrain_early(*from->loader, *holder.loader)) {
    std::string_view rest = constant.descriptor;
    for (std::string_view name = next_contested_name(rest); !name.empty(); name = next_contested_name(rest)) {
      for (const Class* user : {const_cast<const Class*>(from), &holder}) {
        if (class_named(*user->loader, name, true) == nullptr) return false;
      }
    }
  }
  if (!add_constraints(constant.descriptor, from->loader, holder.loader).empty()) return false;
  const Member* member = from->image->tag(index) == ConstantTag::Field
                             ? static_cast<Member*>(holder.find_field(constant.name, constant.descriptor))
                             : holder.find_method(constant.name, constant.descriptor);
  if (member != nullptr && is_known_accessible(from, peek_class(from, constant.owner_index), *member)) {
    compare_and_set(state, 0, address_of(member));
  }
  return true;
}

}  // namespace dewar::compiler
