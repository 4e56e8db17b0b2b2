// Turns a booted VM into what the snapshot holds.
#include "archive/snapshot/freezing.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "interpreter/site.h"
#include "runtime/classes/modules.h"
#include "runtime/classes/records.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

void freeze_method(Method& method) {
  method.countdown = 0;
  method.has_run = false;
  method.compiler_history = 0;
  // Each run's compiler is to see that run's receivers, not the warm-up's.
  if (method.code == nullptr) return;
  for_each_site(method, [&](uint32_t pc, Site& site) {
    if (const Op op = Instruction(method, pc).op(); op == Op::InvokeLinked || op == Op::NewArray) return;
    site = {.record = site.record, .link = site.link, .constant_index = site.constant_index};
  });
}

// Reading one page makes its neighbours resident too, so the images that runs read should lie together.
bool is_image_likely_read(const Class* klass) {
  return !klass->is_initialized() || (klass->is(kPublic) && klass->package->is_exported_to_all);
}

}  // namespace

void forget_initialization(Class& klass) {
  for (const Field& field : klass.fields) {
    if (field.is(kStatic))
      std::memset(&mirror_of(&klass)->field<char>(field.offset), 0, size_t{1} << size_shift(field.type));
  }
  klass.state = std::min(klass.state, ClassState::Linked);
}

void uninitialize(std::span<Class* const> classes) {
  for (Class* klass : classes) forget_initialization(*klass);
  for_each_class([&](Class& klass) {
    if (klass.is_initialized() && klass.super != nullptr && !klass.is(kInterface)) CHECK(klass.super->is_initialized());
    for (Method& method : klass.methods) {
      if (method.code == nullptr) continue;
      for_each_site(method, [&](uint32_t pc, Site& site) {
        const Class* needed = site.link != 0 ? class_to_initialize(Instruction(method, pc).op(), site) : nullptr;
        if (needed != nullptr && !needed->is_initialized()) site.link = 0;
      });
    }
  });
}

void rebind_and_forget_code(Method& method, uint32_t native_index) {
  method.native_index = native_index;
  if (method.is(kNative)) return;
  method.code = nullptr;
  method.reference_maps = 0;
  method.countdown = 0;
}

void unbind_natives(uint32_t builtin_count) {
  for_each_class([&](Class& klass) {
    for (Method& method : klass.methods) {
      if (method.native_index >= builtin_count) rebind_and_forget_code(method, 0);
    }
  });
}

size_t freeze_records() {
  freeze_modules();
  freeze_interned_strings(known(KnownClass::Object)->owner->arena);
  std::vector<Class*> classes;
  for_each_class([&](Class& klass) { classes.push_back(&klass); });
  std::ranges::sort(classes, {}, [](const Class* klass) { return std::pair(!is_image_likely_read(klass), klass->id); });

  // The images follow the records, on pages that no run writes.
  uintptr_t top = kRecordRegion.start + align_up(RecordArena::region_extent(), kPageSize);
  for (Class* klass : classes) {
    for (Method& method : klass->methods) freeze_method(method);
    if (klass->image == nullptr) continue;
    std::memcpy(pointer_to<void>(top), klass->image, klass->image->total_size);
    klass->image = pointer_to<ClassImage>(top);
    top += align_up(klass->image->total_size, 8);
  }
  // An owner's roots are written once. These hold objects that will never move or die, so no collection need see them.
  for (Owner* owner = all_owners; owner != nullptr; owner = owner->next) {
    CHECK(owner->is_permanent);
    owner->roots = nullptr;
  }
  return top - kRecordRegion.start;
}

}  // namespace dewar
