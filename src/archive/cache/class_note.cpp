// The notes lie in blocks, by class id. They are among the records, so the boot snapshot has those of its classes.
#include "archive/cache/class_note.h"

#include "base/persistent.h"
#include "runtime/classes/records.h"

namespace dewar {
namespace {

constexpr size_t kNotesPerBlock = 1024;

PERSISTENT NearSpan<Near<ClassNote>> blocks;

}  // namespace

ClassNote& note_of(const Class& klass) { return blocks[klass.id / kNotesPerBlock].get()[klass.id % kNotesPerBlock]; }

ClassNote& new_note_for(const Class& klass) {
  RecordArena& arena = bootstrap_loader()->arena;
  if (blocks.size() == 0) blocks = arena.make_span<Near<ClassNote>>(kClassIdLimit / kNotesPerBlock);
  Near<ClassNote>& block = blocks[klass.id / kNotesPerBlock];
  if (block == nullptr) block = arena.make_span<ClassNote>(kNotesPerBlock).data;
  return note_of(klass) = {};
}

Digest content_of(const Class& klass) {
  return note_of(klass).content.get([&] { return Digester().add(klass.image->file()).finish(); });
}

}  // namespace dewar
