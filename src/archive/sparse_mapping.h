// For a private mapping of a file of which a run uses a scattered few pages.
#pragma once

#include <cstddef>

namespace dewar {

// At each fault Linux maps the 64 KB around it, or more, which doubles a small program's resident memory. This makes it
// map only the page that is touched. It does nothing before Linux 6.7, or where userfaultfd is forbidden.
void map_only_touched_pages(const void* start, size_t size);

}  // namespace dewar
