// Address space. Mappings reserve no swap, and a page costs nothing until it is touched. Sizes are whole pages.
#pragma once

#include "base/address_plan.h"

namespace dewar {

enum class Access : uint8_t { None, ReadWrite, ReadWriteExecute };

void* map_memory(size_t bytes, Access access = Access::ReadWrite);     // Null on failure.
bool map_memory_at(Region region, Access access = Access::ReadWrite);  // Never replaces a mapping.
void unmap_memory(void* start, size_t bytes);
// Gives the whole pages inside the range back to the system; they read as zero afterwards.
void discard_memory(void* start, size_t bytes);
void advise_huge_pages(void* start, size_t bytes, bool wanted);

}  // namespace dewar
