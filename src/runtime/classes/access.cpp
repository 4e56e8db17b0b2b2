// Who may use which class and member (JVMS 5.4.4).
#include "runtime/classes/access.h"

#include "gc/access.h"
#include "runtime/classes/records.h"
#include "runtime/classes/versions.h"
#include "runtime/classes/wording.h"
#include "runtime/objects/exceptions.h"
#include "runtime/threads/monitors.h"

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

std::string module_title(Thread& thread, const Class& klass) {
  const std::string_view name = module_name_of(klass);
  if (!name.empty()) return format("module {}", name);
  return format("unnamed module @{:#x}", identity_hash(thread, java_module_of(klass)));
}

// Why a class is not in the nest that it names; empty if it is, or names none. Its nest host has been settled.
std::string describe_nest_fault(Thread& thread, Class* klass) {
  const uint16_t index = nest_host_index(*klass);
  if (index == 0 || klass->is_hidden || klass->nest_host != klass) return {};
  const Class* claimed = resolve_class(thread, klass, index).value_or(nullptr);
  if (claimed == nullptr) {
    return format("Nest host resolution of {} with host {} failed: {}", external_name(*klass),
                  klass->image->indirect_text(index), describe_throwable(take_exception(thread)));
  }
  return format("Type {} (loader: {}) is not a nest member of type {} (loader: {}): {}", external_name(*klass),
                describe_loader(klass->loader), external_name(*claimed), describe_loader(claimed->loader),
                is_same_package(klass, claimed) ? "current type is not listed as a nest member"
                                                : "types are in different packages");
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

Class* peek_nest_host(Class* klass) {
  if (Class* host = load_acquire(klass->nest_host)) return host;
  const uint16_t index = nest_host_index(*klass);
  Class* claimed = index != 0 ? peek_class(klass, index) : nullptr;
  return index == 0 || claimed != nullptr ? settle_nest_host(klass, claimed) : nullptr;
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
  from = original_of(from);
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
  if (!member.is(kPrivate)) return false;
  const Class* host = TRY(nest_host_of(thread, from));
  return host == TRY(nest_host_of(thread, member.holder));
}

Throws<void> check_class_access(Thread& thread, Class* from, Class* target) {
  TRY(check_package_access(thread, from->loader, get_reference(mirror_of(from), KnownField::Class_protectionDomain),
                           target));
  if (can_access_class(from, target)) return {};
  const Class& element = *element_class_of(target);
  if (element.is(kPublic))
    return raise(thread, KnownClass::IllegalAccessError, describe_module_denial(thread, *from, element));
  return raise(thread, KnownClass::IllegalAccessError, "failed to access class {} from class {} ({})",
               external_name(element), external_name(*from), describe_modules_of(element, *from));
}

Thrown raise_inaccessible_member(Thread& thread, Class* from, const Member& member, std::string_view what) {
  const char* restriction = member.is(kPrivate) ? "private " : member.is(kProtected) ? "protected " : "";
  std::string message =
      format("class {} tried to access {}{}{} ({})", external_name(*from), member.is(kAbstract) ? "abstract " : "",
             restriction, what, describe_modules_of(*from, *member.holder));
  if (member.is(kPrivate)) {
    const std::string own = describe_nest_fault(thread, from);
    const std::string other = describe_nest_fault(thread, member.holder);
    if (!own.empty() || !other.empty())
      message += format(", ({}{}{})", own, own.empty() || other.empty() ? "" : ", ", other);
  }
  return raise(thread, KnownClass::IllegalAccessError, message);
}

std::string describe_module_denial(Thread& thread, const Class& from, const Class& target) {
  const std::string from_module = module_title(thread, from);
  const std::string target_module = module_title(thread, target);
  const std::string reason =
      module_access(*from.package->module, *target.package) == ModuleAccess::NotRead
          ? format("{} does not read {}", from_module, target_module)
          : format("{} does not export {} to {}", target_module, dotted(target.package->name()), from_module);
  return format("class {} (in {}) cannot access class {} (in {}) because {}", external_name(from), from_module,
                external_name(target), target_module, reason);
}

}  // namespace dewar
