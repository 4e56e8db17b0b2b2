// Checks the program's reads and writes against the earlier ones of each variable, in the manner of FastTrack.
#pragma once

#include "runtime/races/shadow.h"
#include "runtime/races/strand.h"

namespace dewar::races {

struct Access {
  ProbeNumber probe;
  uintptr_t context;
  Object* object;
  int64_t offset;

  [[nodiscard]] uintptr_t address() const { return address_of(object) + offset; }
  [[nodiscard]] size_t plane() const { return offset % kAccessPlanes; }
  [[nodiscard]] Cell& cell() const { return shadow.cell(address(), plane()); }
};

// In the detail of an access's stamp, above its path.
inline constexpr uint32_t kWrote = 1U << kPathBits;

[[nodiscard]] bool reserve_readers();

// An access needs no check if its object is fresh, or its word of the cell has or covers the strand's epoch. Compiled
// code makes those tests itself.
void check_read(Thread& thread, ProbeNumber probe, uintptr_t context, Object* object, int64_t offset);
void check_write(Thread& thread, ProbeNumber probe, uintptr_t context, Object* object, int64_t offset);

// Unless it has been reported before.
void report_race(const Access& access, Stamp present, Stamp earlier);

}  // namespace dewar::races
