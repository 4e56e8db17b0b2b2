// Making the objects that compiled code did without, when its frame goes back to the interpreter.
#pragma once

#include <deque>
#include <vector>

#include "compiler/code/compiled_code.h"

namespace dewar::compiler {

struct MappedValue {
  Slot slot;                   // Null for a virtual object.
  uint32_t object_number = 0;  // Of a virtual object; else 0.
};
MappedValue read_value(const CompiledFrame& frame, MapReader& reader);

// Allocating may collect, and the compiled frame cannot be walked at every exit. So all is read first, the
// interpreter's frames are built with nulls, and the objects are put in afterwards.
class VirtualObjects {
 public:
  VirtualObjects(Thread& thread, const CompiledFrame& frame, uint32_t map_offset);
  ~VirtualObjects() { thread_.rooted = outer_roots_; }
  VirtualObjects(const VirtualObjects&) = delete;
  VirtualObjects& operator=(const VirtualObjects&) = delete;

  // A safepoint. False if even the heap's reserve has no room.
  [[nodiscard]] bool allocate();
  [[nodiscard]] Object* find(uint32_t number) const;

 private:
  struct Part {
    uint32_t offset;
    BasicType type;
    MappedValue value;
    const RootLink* root;  // Of a reference.
  };
  struct Description {
    uint32_t number;
    Class* klass;
    int32_t length;
    RootLink* root;
    std::vector<Part> parts;
  };

  RootLink* add_root(Object* object);
  Object* instance_for(const Description& description);
  void fill(const Description& description);

  Thread& thread_;
  RootLink* outer_roots_;
  std::deque<RootLink> roots_;
  std::vector<Description> objects_;
};

}  // namespace dewar::compiler
