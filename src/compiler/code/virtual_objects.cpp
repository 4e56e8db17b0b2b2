// From a map's descriptions to objects in the heap.
#include "compiler/code/virtual_objects.h"

#include <algorithm>

#include "compiler/removed_objects.h"
#include "gc/access.h"
#include "gc/reserve.h"
#include "runtime/threads/monitors.h"

namespace dewar::compiler {

MappedValue read_value(const CompiledFrame& frame, MapReader& reader) {
  const uint64_t tagged = reader.number();
  const uint64_t number = tagged >> 2;
  switch (static_cast<ValueTag>(tagged & 3)) {
    case ValueTag::Place: return {slot_at(frame.anchor, number)};
    case ValueTag::SmallNumber: return {number};
    case ValueTag::Root: return {pointer_to<Root>(frame.code->map_symbols[number])->object};
    default: return {number == 0 ? reader.number() : 0, static_cast<uint32_t>(number)};
  }
}

VirtualObjects::VirtualObjects(Thread& thread, const CompiledFrame& frame, uint32_t map_offset)
    : thread_(thread), outer_roots_(thread.rooted) {
  MapReader reader(&frame.code->maps[map_offset]);
  objects_.resize(reader.number());
  for (Description& object : objects_) {
    object.number = reader.number();
    object.klass = pointer_to<Class>(frame.code->map_symbols[reader.number()]);
    object.length = static_cast<int32_t>(reader.number());
    object.root = add_root(nullptr);
    add_root(object.klass->mirror.object);  // The code no longer keeps the class alive.
    object.parts.resize(reader.number());
    for (Part& part : object.parts) {
      part.offset = reader.number();
      part.type = static_cast<BasicType>(reader.number());
      part.value = read_value(frame, reader);
      part.root = part.type == BasicType::Reference ? add_root(part.value.slot.as<Object*>()) : nullptr;
    }
  }
}

RootLink* VirtualObjects::add_root(Object* object) {
  return thread_.rooted = &roots_.emplace_back(object, thread_.rooted);
}

Object* VirtualObjects::find(uint32_t number) const {
  return std::ranges::find(objects_, number, &Description::number)->root->object;
}

Object* VirtualObjects::instance_for(const Description& description) {
  const std::vector<Part>& parts = description.parts;
  if (parts.size() == 2 && parts[1].offset == kBoxCachePart) {
    Array* cache = as_array(parts[1].root->object);
    const Slot number = parts[0].value.slot;
    const uint64_t index =
        static_cast<uint64_t>(parts[0].type == BasicType::Long ? number.as<int64_t>() : number.as<int32_t>()) -
        kLeastSharedBox;
    if (index < static_cast<uint64_t>(cache->length)) return get_element(cache, index);
  }
  const Class& klass = *description.klass;
  const size_t bytes =
      klass.is_array() ? Array::size_for(description.length, klass.element_shift) : klass.instance_size;
  Object* object = heap::allocate_with_reserve(thread_, bytes);
  if (object == nullptr) return nullptr;
  object->status = klass.fresh_status();
  if (klass.is_array()) as_array(object)->length = description.length;
  return object;
}

// A shared box gets the number that it has.
void VirtualObjects::fill(const Description& description) {
  for (const Part& part : description.parts) {
    Object* object = description.root->object;
    if (part.offset == kBoxCachePart) continue;
    if (part.offset == kLockCountPart) {
      for (auto count = part.value.slot.as<int32_t>(); count > 0; --count)
        enter_monitor(thread_, description.root->object);
    } else if (part.root == nullptr) {
      std::memcpy(&object->field<char>(part.offset), &part.value.slot, size_t{1} << size_shift(part.type));
    } else {
      set_reference(object, part.offset,
                    part.value.object_number != 0 ? find(part.value.object_number) : part.root->object);
    }
  }
}

bool VirtualObjects::allocate() {
  for (const Description& description : objects_) {
    description.root->object = instance_for(description);
    if (description.root->object == nullptr) return false;
  }
  for (const Description& description : objects_) fill(description);
  return true;
}

}  // namespace dewar::compiler
