// Notes lie in their class's arena, and are made on first use.
#include "compiler/stored/notes.h"

#include <algorithm>

#include "compiler/stored_code.h"

namespace dewar::compiler {

ClassNotes& notes_of(Class& klass) {
  if (load_acquire(klass.compiler_notes) == 0) {
    RecordArena& arena = klass.owner->arena;
    auto* notes = arena.make<ClassNotes>();
    const Bytes stored = stored_code_of(klass);
    *notes = {stored.empty() ? nullptr : stored.data(), arena.make_span<Near<MethodNotes>>(klass.methods.size()).data};
    compare_and_set(klass.compiler_notes, 0, address_of(notes));
  }
  return *pointer_to<ClassNotes>(klass.compiler_notes);
}

MethodNotes& notes_of(const Method& method) {
  Near<MethodNotes>& notes = notes_of(*method.holder).methods.get()[method.index()];
  if (load_acquire(notes) == nullptr) compare_and_set(notes, nullptr, method.holder->owner->arena.make<MethodNotes>());
  return *notes;
}

StoredMethod stored_for(const Method& method) {
  const uint8_t* stored = notes_of(*method.holder).stored;
  const std::span<const DirectoryEntry> directory = directory_of(stored);
  const auto found = std::ranges::lower_bound(directory, method.index(), {}, &DirectoryEntry::method_index);
  if (found == directory.end() || found->method_index != method.index()) return {};
  return StoredMethod(stored + found->offset);
}

}  // namespace dewar::compiler
