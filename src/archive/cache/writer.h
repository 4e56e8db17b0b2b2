// The forked process that writes the archive's files.
#pragma once

#include <string>

#include "base/files.h"
#include "base/function_ref.h"

namespace dewar {

// The sole right to change the files of a cache folder; it lasts while any copy of the descriptor is open.
enum class WhenBusy : uint8_t { GiveUp, Wait };
Descriptor lock_cache_folder(const std::string& folder, WhenBusy when_busy);

// Runs `work` in a copy of this process that the program cannot notice: no child of ours, in a session of its own, with
// none of our descriptors, in the root folder, at the lowest priority. A crash there is silent. `work` has the only
// thread, and the process ends if it needs a Mutex that another thread held. Returns at once; false if there is no
// writable cache folder or no process can be made, or if the user already has a writer and either `when_busy` gives up
// or another is waiting.
bool run_in_background_writer(FunctionRef<void()> work, WhenBusy when_busy = WhenBusy::GiveUp);

// Runs `work` in a copy of this process that keeps its descriptors and priority, and waits for it. True if it ran to
// its end.
bool run_in_awaited_writer(FunctionRef<void()> work);

}  // namespace dewar
