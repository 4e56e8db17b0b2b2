// Who may use which class and member (JVMS 5.4.4).
#include "runtime/classes/access.h"

#include "runtime/classes/records.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

// 0 if the class is its own host.
uint16_t nest_host_index(const Class& klass) {
  if (klass.image == nullptr) return 0;
  const auto attribute = klass.image->attribute(klass.image->attributes, "NestHost");
  return attribute && attribute->size() >= 2 ? read_u16(attribute->data()) : 0;
}

// `claimed` is null if the class names no host, or none that resolves.
Class* settle_nest_host(Class* klass, Class* claimed) {
  Class* host = klass;
  if (claimed != nullptr && claimed->image != nullptr && is_same_package(klass, claimed)) {
    const auto members = claimed->image->attribute(claimed->image->attributes, "NestMembers");
    if (members && lists_class(*claimed->image, *members, klass->name())) host = claimed;
  }
  compare_and_set(klass->nest_host, nullptr, host);
  return klass->nest_host;
}

// Null if the host has yet to be loaded.
Class* peek_nest_host(Class* klass) {
  if (Class* host = load_acquire(klass->nest_host)) return host;
  const uint16_t index = nest_host_index(*klass);
  Class* claimed = index != 0 ? peek_class(klass, index) : nullptr;
  return index == 0 || claimed != nullptr ? settle_nest_host(klass, claimed) : nullptr;
}

std::string module_title(const Class& klass) {
  const std::string_view name = module_name_of(klass);
  if (!name.empty()) return format("module {}", name);
  const Object* module = java_module_of(klass);
  const bool has_hash = module != nullptr && module->lock_state() != LockState::Biased && module->hash != 0;
  return has_hash ? format("unnamed module @{:#x}", module->hash) : "unnamed module";
}

}  // namespace

bool is_same_package(const Class* first, const Class* second) { return first->package == second->package; }

bool can_access_class(Class* from, Class* target) {
  if (from->skips_checks || is_same_package(from, target)) return true;
  if (element_class_of(target)->is_primitive()) return true;
  return target->is(kPublic) && module_access(*from->package->module, *target->package) == ModuleAccess::Allowed;
}

bool lists_class(const ClassImage& image, Bytes attribute, std::string_view name) {
  for (size_t at = 2; at + 2 <= attribute.size(); at += 2) {
    const uint16_t index = read_u16(&attribute[at]);
    if (image.tag(index) == ConstantTag::Class && image.indirect_text(index) == name) return true;
  }
  return false;
}

Throws<Class*> nest_host_of(Thread& thread, Class* klass) {
  if (Class* host = peek_nest_host(klass)) return host;
  auto claimed = resolve_class(thread, klass, nest_host_index(*klass));
  if (!claimed.ok()) {
    if (is_pending(thread, KnownClass::VirtualMachineError)) return Thrown{};
    take_exception(thread);
  }
  return settle_nest_host(klass, claimed.value_or(nullptr));
}

bool is_known_accessible(Class* from, Class* named, const Member& member) {
  Class* holder = member.holder;
  if (member.is(kPublic) || from == holder || from->skips_checks) return true;
  if (member.is(kPrivate)) {
    const Class* host = is_same_package(from, holder) ? peek_nest_host(from) : nullptr;
    return host != nullptr && host == peek_nest_host(holder);
  }
  if (is_same_package(from, holder)) return true;
  return member.is(kProtected) && from->is_subtype_of(holder) &&
         (member.is(kStatic) || from->is_subtype_of(named) || named->is_subtype_of(from));
}

Throws<bool> can_access_member(Thread& thread, Class* from, Class* named, const Member& member) {
  if (is_known_accessible(from, named, member)) return true;
  if (!member.is(kPrivate) || !is_same_package(from, member.holder)) return false;
  const Class* host = TRY(nest_host_of(thread, from));
  return host == TRY(nest_host_of(thread, member.holder));
}

std::string describe_modules_of(const Class& first, const Class& second) {
  if (first.package->module == second.package->module) {
    return format("{} and {} are in {}", external_name(first), external_name(second), describe_module_of(first));
  }
  return format("{} is in {}; {} is in {}", external_name(first), describe_module_of(first), external_name(second),
                describe_module_of(second));
}

std::string describe_module_denial(const Class& from, const Class& target) {
  const std::string from_module = module_title(from);
  const std::string target_module = module_title(target);
  const std::string reason =
      module_access(*from.package->module, *target.package) == ModuleAccess::NotRead
          ? format("{} does not read {}", from_module, target_module)
          : format("{} does not export {} to {}", target_module, dotted(target.package->name()), from_module);
  return format("class {} (in {}) cannot access class {} (in {}) because {}", external_name(from), from_module,
                external_name(target), target_module, reason);
}

}  // namespace dewar
