// The table of native bindings, and the lookup of builtins.
#include "runtime/natives.h"

#include <algorithm>
#include <map>
#include <vector>

#include "base/format.h"
#include "base/options.h"
#include "base/virtual_memory.h"
#include "runtime/upcalls.h"

namespace dewar {
namespace {

constexpr size_t kBindingLimit = 1 << 20;

Slot bind_and_call(Thread& thread, Slot* arguments, Method& method) {
  if (!bind_native_method(thread, method).ok()) return 0;
  return call_native(thread, method, arguments);
}

Slot decline(Thread& /*thread*/, Slot* /*arguments*/, Method& method) {
  return method.result == BasicType::Reference ? Slot(nullptr) : Slot(kDeclined);
}

// It keeps its other traits, on which stored code relies.
NativeBinding switched_off(NativeBinding binding) {
  binding.invoke = decline;
  if (binding.leaf != nullptr) binding.leaf = [](Slot, Slot, Slot, Slot, Slot, Slot) { return Slot(kDeclined); };
  return binding;
}

NativeBinding* map_bindings() {
  auto* table = static_cast<NativeBinding*>(map_memory(kBindingLimit * sizeof(NativeBinding)));
  CHECK(table != nullptr);
  table[0] = {bind_and_call};
  return table;
}

Mutex bindings_lock;
uint32_t binding_count = 1;

// A family is searched only if it names the class, which nearly none does.
struct BuiltinClass {
  std::string_view name;
  std::span<const Builtin> builtins;
  uint32_t first_index;
};

std::vector<BuiltinClass>& builtin_classes() {
  static auto& classes = *new std::vector<BuiltinClass>;
  return classes;
}

}  // namespace

NativeBinding* const native_bindings = map_bindings();

Slot invoke_leaf(Thread& /*thread*/, Slot* arguments, Method& method) {
  return binding_of(method).leaf(arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], arguments[5]);
}

uint32_t add_native_binding(const NativeBinding& binding) {
  const Locked locked(bindings_lock);
  static auto& indices = *new std::map<std::pair<uintptr_t, uintptr_t>, uint32_t>;
  const auto [entry, is_new] =
      indices.try_emplace({address_of(binding.invoke), address_of(binding.plan)}, binding_count);
  if (is_new) {
    if (binding_count == kBindingLimit)
      fatal(format("more than {} different native functions were bound", kBindingLimit));
    native_bindings[binding_count++] = binding;
  }
  return entry->second;
}

uint32_t native_binding_count() { return binding_count; }

void register_builtins(std::span<const Builtin> builtins, bool can_run) {
  const bool uses_intrinsics = can_run && options.UseIntrinsics;
  while (!builtins.empty()) {
    const std::string_view name = builtins.front().class_name;
    const auto end = std::ranges::find_if(builtins, [&](const Builtin& row) { return row.class_name != name; });
    builtin_classes().push_back({name, {builtins.begin(), end}, binding_count});
    for (const Builtin& row : builtin_classes().back().builtins)
      native_bindings[binding_count++] =
          row.binding.may_decline && !uses_intrinsics ? switched_off(row.binding) : row.binding;
    builtins = {end, builtins.end()};
  }
}

void bind_builtins(Class& klass) {
  for (const BuiltinClass& candidate : builtin_classes()) {
    if (candidate.name != klass.name()) continue;
    for (Method& method : klass.methods) {
      const std::string_view name = method.name();
      for (const Builtin& row : candidate.builtins) {
        if (row.name != name || (!row.descriptor.empty() && row.descriptor != method.descriptor())) continue;
        method.native_index = candidate.first_index + static_cast<uint32_t>(&row - candidate.builtins.data());
      }
    }
  }
}

}  // namespace dewar
