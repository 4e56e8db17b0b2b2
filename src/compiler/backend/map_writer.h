// Writes the maps that code/frame_map.h reads.
#pragma once

#include "compiler/backend/allocation.h"
#include "compiler/code/artefact.h"

namespace dewar::compiler {

class MapWriter {
 public:
  MapWriter(const Allocation& allocation, Artefact& artefact);
  ~MapWriter();
  MapWriter(const MapWriter&) = delete;
  MapWriter& operator=(const MapWriter&) = delete;

  enum class Exit : uint8_t { Plain, WithLandingPad, Fault };
  // Returns the offset of the exit's map; that of the previous one, if they are equal.
  uint32_t write(const PlacedNode& placed, Exit exit = Exit::Plain);
  void set_landing_pad(uint32_t map_offset, uint32_t code_offset);

 private:
  uint32_t write_objects(std::span<Node* const> values, const Location* locations);
  uint32_t write_frame(Snapshot& frame, const Location* locations);
  void write_value(const Node* value, Location location);
  void write_number(uint64_t number);
  [[nodiscard]] uint32_t place_of(const Node* value, Location location) const;
  uint32_t number_of(Symbol symbol);
  uint32_t share(uint32_t start, uint32_t& earlier);

  const Allocation& allocation_;
  List<uint8_t>& bytes_;
  List<Symbol>& symbols_;
  Map<uintptr_t, uint32_t> symbol_numbers_;
  List<Snapshot*> written_frames_;
  uint32_t previous_exit_ = 0;
  uint32_t previous_objects_ = 0;
};

}  // namespace dewar::compiler
