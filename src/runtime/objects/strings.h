// java.lang.String. Text on the C++ side is modified UTF-8.
#pragma once

#include <string>
#include <string_view>

#include "runtime/threads/thread.h"

namespace dewar {

Throws<Object*> new_string(Thread& thread, std::string_view text);
Throws<Object*> new_string(Thread& thread, std::u16string_view units);
// The table holds its strings weakly.
Throws<Object*> intern(Thread& thread, std::string_view text);
Object* intern(Object* string);
// Inside a pause, after a full collection.
void prune_interned_strings();
// For the snapshot, once objects have moved for the last time.
void freeze_interned_strings(RecordArena& arena);

std::string text_of(Object* string);
size_t string_length(Object* string);
void copy_string_units(Object* string, size_t start, size_t count, char16_t* to);

}  // namespace dewar
