// A scan by rising start, with the slots in a heap by when they fall free.
#include "compiler/backend/slots.h"

#include "compiler/backend/machine.h"

namespace dewar::compiler {

uint32_t assign_slots(List<Node*>& values, std::span<const Lifetime> lifetimes, uint32_t first_slot,
                      std::span<Home> homes) {
  std::ranges::sort(values, {}, [&](const Node* value) { return lifetimes[value->id].start; });
  std::erase_if(values, [&](const Node* value) {
    if (value->is_vector()) homes[value->id].slot = std::exchange(first_slot, first_slot + (vector_bytes(*value) / 8));
    return value->is_vector();
  });
  List<std::pair<uint32_t, uint32_t>> ends_and_slots;
  for (const Node* value : values) {
    const Lifetime& lifetime = lifetimes[value->id];
    uint32_t slot = first_slot + ends_and_slots.size();
    // A node's two positions count as one.
    if (!ends_and_slots.empty() && (ends_and_slots.front().first | 1) < lifetime.start) {
      slot = ends_and_slots.front().second;
      std::ranges::pop_heap(ends_and_slots, std::greater());
      ends_and_slots.pop_back();
    }
    homes[value->id].slot = slot;
    ends_and_slots.emplace_back(lifetime.end, slot);
    std::ranges::push_heap(ends_and_slots, std::greater());
  }
  return first_slot + ends_and_slots.size();
}

}  // namespace dewar::compiler
