// From snapshots and live references to bytes.
#include "compiler/backend/map_writer.h"

#include <algorithm>
#include <bit>

#include "compiler/code/frame_map.h"

namespace dewar::compiler {

// Offset 0 means "none".
MapWriter::MapWriter(const Allocation& allocation, Artefact& artefact)
    : allocation_(allocation), bytes_(artefact.maps), symbols_(artefact.map_symbols) {
  bytes_.reserve(4 * kKiB);
  bytes_.push_back(0);
}

// The graph may be emitted again, into other maps.
MapWriter::~MapWriter() {
  for (Snapshot* frame : written_frames_) frame->map_offset = 0;
}

void MapWriter::write_number(uint64_t number) { append_number(bytes_, number); }

uint32_t MapWriter::number_of(Symbol symbol) {
  const auto [entry, is_new] = symbol_numbers_.try_emplace(symbol.subject, symbols_.size());
  if (is_new) symbols_.push_back(symbol);
  return entry->second;
}

uint32_t MapWriter::place_of(const Node* value, Location location) const {
  if (location != kHome) return location;
  DCHECK(allocation_.homes[value->id].slot != Home::kNoSlot);
  return kRegisterCount + allocation_.homes[value->id].slot;
}

void MapWriter::write_value(const Node* value, Location location) {
  const auto tagged = [&](ValueTag tag, uint64_t number) { write_number((number << 2) | static_cast<uint64_t>(tag)); };
  if (value->is(Opcode::ObjectConstant)) return tagged(ValueTag::Root, number_of({Symbol::Kind::Root, value->handle}));
  if (value->is(Opcode::Virtual)) return tagged(ValueTag::Other, value->value);
  if (!value->is(Opcode::Constant)) return tagged(ValueTag::Place, place_of(value, location));
  const bool is_wide = value->kind == Kind::Long || value->kind == Kind::Double;
  const uint64_t bits = is_wide ? value->value : static_cast<uint32_t>(value->value);
  if (bits <= UINT32_MAX) return tagged(ValueTag::SmallNumber, bits);
  tagged(ValueTag::Other, 0);
  write_number(bits);
}

// Drops what was written from `start` if the earlier record reads the same. Records delimit themselves.
uint32_t MapWriter::share(uint32_t start, uint32_t& earlier) {
  if (earlier != 0 && std::equal(bytes_.begin() + start, bytes_.end(), bytes_.begin() + earlier)) {
    bytes_.resize(start);
  } else {
    earlier = start;
  }
  return earlier;
}

uint32_t MapWriter::write_frame(Snapshot& frame, const Location* locations) {
  const uint32_t caller = frame.caller != nullptr ? write_frame(*frame.caller, locations + frame.values.size()) : 0;
  const auto start = static_cast<uint32_t>(bytes_.size());
  write_number(caller);
  write_number(number_of({Symbol::Kind::Record, frame.method}));
  write_number(frame.pc);
  write_number(frame.values.size());
  for (size_t position = 0; position < frame.values.size(); ++position) {
    write_number(frame.registers[position]);
    write_value(frame.values[position], locations[position]);
  }
  if (frame.map_offset == 0) written_frames_.push_back(&frame);
  return share(start, frame.map_offset);
}

uint32_t MapWriter::write_objects(std::span<Node* const> values, const Location* locations) {
  const auto start = static_cast<uint32_t>(bytes_.size());
  size_t count = 0;
  for (size_t position = 0; position < values.size(); ++count) {
    position += 1 + values[position]->virtual_object->parts.size();
  }
  write_number(count);
  for (size_t position = 0; position < values.size(); ++position) {
    const VirtualObject& object = *values[position]->virtual_object;
    write_number(values[position]->value);
    write_number(number_of({Symbol::Kind::Record, object.klass}));
    write_number(object.length);
    write_number(object.parts.size());
    for (const auto& [offset, type] : object.parts) {
      ++position;
      write_number(offset);
      write_number(static_cast<uint64_t>(type));
      write_value(values[position], locations[position]);
    }
  }
  return share(start, previous_objects_);
}

uint32_t MapWriter::write(const PlacedNode& placed, Exit exit) {
  const bool has_landing_pad = exit == Exit::WithLandingPad;
  const Node& node = *placed.node;
  const bool has_objects = node.snapshot->method == nullptr;
  const Location* locations = placed.snapshot.data();
  const uint32_t objects = has_objects ? write_objects(node.snapshot->values, locations) : 0;
  const uint32_t frame = has_objects ? write_frame(*node.snapshot->caller, locations + node.snapshot->values.size())
                                     : write_frame(*node.snapshot, locations);
  ExitFlags flags{Trap::Intrinsic, Resumption::Retry, node.snapshot->has_handlers, has_landing_pad};
  if (node.is(Opcode::Guard) || node.is(Opcode::Deoptimize) || node.is(Opcode::Heat)) flags.trap = node.trap;
  if (node.is(Opcode::MonitorExit)) flags.trap = Trap::Monitor;
  if (exit == Exit::Fault && node.has(kFaultsOnNull)) flags.trap = Trap::Null;
  if (node.does(kCompletes)) flags.resumption = Resumption::Complete;
  if (node.is(Opcode::Deoptimize) && !node.inputs.empty()) flags.resumption = Resumption::Rethrow;

  const auto start = static_cast<uint32_t>(bytes_.size());
  bytes_.push_back(std::bit_cast<uint8_t>(flags));
  if (has_landing_pad) bytes_.resize(bytes_.size() + sizeof(uint32_t));
  write_number(frame);
  write_number(objects);
  const auto has_two_places = [&](const LiveReference& reference) {
    return reference.location != kHome && allocation_.homes[reference.value->id].is_written_at_definition;
  };
  // A native method's arguments are the frame's first words.
  const std::span<Node*> arguments = node.inputs.first(node.is(Opcode::CallNative) ? node.inputs.size() : 0);
  write_number(placed.references.size() + std::ranges::count_if(placed.references, has_two_places) +
               std::ranges::count(arguments, Kind::Reference, &Node::kind));
  for (size_t position = 0; position < arguments.size(); ++position) {
    if (arguments[position]->kind == Kind::Reference) write_number(kRegisterCount + position);
  }
  for (const LiveReference& reference : placed.references) {
    write_number(place_of(reference.value, reference.location));
    if (has_two_places(reference)) write_number(place_of(reference.value, kHome));
  }
  return has_landing_pad ? start : share(start, previous_exit_);
}

void MapWriter::set_landing_pad(uint32_t map_offset, uint32_t code_offset) {
  std::memcpy(&bytes_[map_offset + sizeof(ExitFlags)], &code_offset, sizeof code_offset);
}

}  // namespace dewar::compiler
