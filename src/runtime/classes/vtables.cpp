// Builds vtables. A slot holds, for each class, the method that overrides the one that made the slot, so a method may
// fill several: package-private methods of one name from different packages keep slots of their own.
#include "runtime/classes/vtables.h"

#include <bit>

#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

constexpr uint16_t kNone = 0xffff;

bool is_virtual(const ClassImage& image, const MethodImage& method) {
  return (method.access & (kStatic | kPrivate)) == 0 && !image.text(method.name_index).starts_with('<');
}

bool is_open_to_all_packages(uint16_t access) { return (access & (kPublic | kProtected)) != 0; }

bool overrides_directly(const Class& klass, const Method& inherited) {
  return is_open_to_all_packages(inherited.access) || inherited.holder->package == klass.package;
}

// Overriding is transitive, so it is enough to override any method that has been in the slot.
bool overrides_slot(const Class& klass, uint32_t slot) {
  for (Class* super = klass.super; super != nullptr && slot < super->vtable_length; super = super->super) {
    if (overrides_directly(klass, *super->vtable()[slot])) return true;
  }
  return false;
}

// Whether every later method that takes the slot over will also override this one.
bool can_share_slot(const Class& klass, const MethodImage& method, const Method& inherited, uint32_t slot) {
  return is_open_to_all_packages(method.access) ||
         (!is_open_to_all_packages(inherited.access) && inherited.holder->package == klass.package &&
          inherited.vtable_index == slot);
}

// A class's virtual methods, by name and descriptor.
class VirtualMethods {
 public:
  explicit VirtualMethods(const ClassImage& image)
      : image_(image), table_(std::bit_ceil((size_t{2} * image.method_count) + 1), kNone) {
    for (uint16_t index = 0; index < image.method_count; ++index) {
      if (!is_virtual(image, image.methods()[index])) continue;
      size_t position = image.methods()[index].hash;
      while (at(position) != kNone) ++position;
      at(position) = index;
    }
  }

  uint16_t find(const Method& wanted) {
    const uint32_t hash = wanted.image().hash;
    for (size_t position = hash; at(position) != kNone; ++position) {
      const MethodImage& method = image_.methods()[at(position)];
      if (method.hash == hash && image_.text(method.name_index) == wanted.name() &&
          image_.text(method.descriptor_index) == wanted.descriptor()) {
        return at(position);
      }
    }
    return kNone;
  }

 private:
  uint16_t& at(size_t position) { return table_[position & (table_.size() - 1)]; }

  const ClassImage& image_;
  std::vector<uint16_t> table_;
};

}  // namespace

Throws<VtablePlan> plan_vtable(Thread& thread, const Class& klass) {
  const ClassImage& image = *klass.image;
  VtablePlan plan{.length = klass.super != nullptr ? klass.super->vtable_length : 0};
  plan.entries.reserve(image.method_count);
  VirtualMethods declared(image);
  std::vector<bool> has_slot(image.method_count);
  for (uint32_t slot = 0; slot < plan.length; ++slot) {
    const Method& inherited = *klass.super->vtable()[slot];
    const uint16_t index = declared.find(inherited);
    if (index == kNone || !overrides_slot(klass, slot)) continue;
    if (inherited.is(kFinal)) {
      if (!overrides_directly(klass, inherited)) continue;
      return raise(thread, KnownClass::IncompatibleClassChangeError, "class {} overrides final method {}",
                   external_name(klass), qualified_name(inherited));
    }
    const bool is_own = !has_slot[index] && can_share_slot(klass, image.methods()[index], inherited, slot);
    if (is_own) has_slot[index] = true;
    plan.entries.push_back({static_cast<uint16_t>(slot), index, is_own});
  }
  if (klass.is(kInterface)) return VtablePlan{};

  for (uint16_t index = 0; index < image.method_count; ++index) {
    if (has_slot[index] || !is_virtual(image, image.methods()[index])) continue;
    if (plan.length == Method::kNoVtableIndex) {
      return raise(thread, KnownClass::LinkageError, "class {} has more than {} virtual methods", external_name(klass),
                   plan.length);
    }
    plan.entries.push_back({static_cast<uint16_t>(plan.length++), index, true});
  }
  return plan;
}

void fill_vtable(Class& klass, const VtablePlan& plan) {
  for (const VtablePlan::Entry& entry : plan.entries) {
    Method& method = klass.methods[entry.method];
    klass.vtable()[entry.slot] = &method;
    if (entry.is_own_slot) method.vtable_index = entry.slot;
  }
}

}  // namespace dewar
