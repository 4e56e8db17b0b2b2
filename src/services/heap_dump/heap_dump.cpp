// Writes names, classes, stacks, roots and objects, in that order, inside one pause.
//
// An object's id is its 32-bit reference, so reference fields and arrays are copied like ints, and readers that derive
// sizes from the width of an id get Dewar's own: an 8-byte header and 4-byte references.
#include "services/heap_dump/heap_dump.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <unordered_map>

#include "base/files.h"
#include "base/format.h"
#include "base/system.h"
#include "gc/access.h"
#include "gc/root_set.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/backtrace.h"
#include "runtime/threads/details.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/threads.h"
#include "runtime/upcalls.h"
#include "services/collection_history.h"
#include "services/heap_dump/hprof_writer.h"

namespace dewar {
namespace {

using hprof::Id;
using hprof::Item;
using hprof::Record;

constexpr uint32_t kEmptyTrace = 1;  // Thread n has trace n + 1.
constexpr size_t kWord = sizeof(Id);
constexpr int32_t kNativeLine = -3;

Id id_of(const Object* object) { return static_cast<Id>(compress(object)); }
Id id_of(const Class* klass) { return klass != nullptr ? id_of(mirror_of(klass)) : 0; }
uint8_t type_code(BasicType type) { return type == BasicType::Reference ? 2 : static_cast<uint8_t>(type); }

class Dumper {
 public:
  explicit Dumper(hprof::Writer& out) : out_(out) {}

  void dump() {
    for_each_class([&](Class& klass) {
      if (!klass.is_primitive()) describe(klass);
    });
    for_each_thread([&](Thread& thread) { describe(thread); });
    for (const ClassDescription& each : classes_) {
      out_.put_whole(Record::LoadedClass, each.klass->id, id_of(each.klass), kEmptyTrace, each.name);
    }
    write_stacks();
    for (const ClassDescription& each : classes_) write_class(each);
    write_roots();
    heap::for_each_object([&](Object* object) {
      if (out_.error() == 0) write_object(object);
    });
    out_.begin(Record::HeapEnd, 0);
    out_.flush();
  }

 private:
  struct NamedField {
    Id name;
    BasicType type;
    const void* value;  // Of a static.
  };
  struct ClassDescription {
    const Class* klass;
    Id name;
    std::vector<NamedField> statics, fields;
    std::vector<Id> constants;
  };
  struct Layout {
    struct Part {
      uint32_t offset;
      int shift;
    };
    Id class_id = 0;
    uint32_t bytes = 0;
    std::vector<Part> parts;  // The class's own fields, then each superclass's.
  };
  struct FrameDescription {
    Id name, descriptor, source_file;
    ClassId holder;
    int32_t line;
  };
  struct Stack {
    Thread* thread;
    std::vector<FrameDescription> frames;
  };

  // Writes the text if it is new.
  Id name(std::string_view text) {
    const auto [entry, is_new] = names_.try_emplace(std::string(text), names_.size() + 1);
    if (is_new) {
      out_.begin(Record::Text, kWord + text.size());
      out_.put(entry->second);
      out_.put_text(text);
    }
    return entry->second;
  }

  void describe(const Class& klass) {
    ClassDescription& description = classes_.emplace_back(&klass, name(klass.name()));
    Object* mirror = mirror_of(&klass);
    for (const Field& field : klass.fields) {
      const bool is_static = field.is(kStatic);
      (is_static ? description.statics : description.fields)
          .push_back({name(field.name()), field.type, is_static ? &mirror->field<char>(field.offset) : nullptr});
    }
    // The format has no place for what the Class object holds, or for the constants of an owner that can be unloaded.
    // Both appear as statics, so that everything alive has a path from a root.
    const auto add_reference = [&](std::string_view label, const void* slot) {
      if (description.statics.size() == UINT16_MAX) return;
      description.statics.push_back({name(format("<{}>", label)), BasicType::Reference, slot});
    };
    for (const Field& field : known(KnownClass::Class)->fields) {
      if (!field.is(kStatic) && field.type == BasicType::Reference && get_reference(mirror, field.offset) != nullptr) {
        add_reference(field.name(), &mirror->field<Id>(field.offset));
      }
    }
    if (!klass.owner->is_permanent && klass.next_in_owner == nullptr) {
      gc::for_each_root_of(*klass.owner, [&](Root& root) { description.constants.push_back(id_of(root.object)); });
      for (const Id& constant : description.constants) add_reference("constant", &constant);
    }
    lay_out(klass);
  }

  void lay_out(const Class& klass) {
    if (klass.id >= layouts_.size()) layouts_.resize(klass.id + 1);
    Layout& layout = layouts_[klass.id];
    layout.class_id = id_of(&klass);
    for (const Class* holder = &klass; holder != nullptr; holder = holder->super) {
      for (const Field& field : holder->fields) {
        if (field.is(kStatic)) continue;
        layout.parts.push_back({field.offset, size_shift(field.type)});
        layout.bytes += 1 << size_shift(field.type);
      }
    }
  }

  void describe(Thread& thread) {
    if (!thread.details->is_alive) return;
    Stack& stack = stacks_.emplace_back(&thread);
    walk_java_frames(thread, [&](const JavaFrame& frame) {
      const Method& method = *frame.method;
      const Class& holder = *method.holder;
      const int32_t line =
          method.is(kNative) ? kNativeLine : holder.image->line_number(method.image(), frame.bytecode_index);
      stack.frames.push_back({name(method.name()), name(method.descriptor()),
                              name(source_file_of(holder).value_or("Unknown Source")), holder.id, line});
      return true;
    });
  }

  void write_stacks() {
    Id frame_id = 0;
    for (const Stack& stack : stacks_) {
      for (const FrameDescription& frame : stack.frames) {
        out_.put_whole(Record::Frame, ++frame_id, frame.name, frame.descriptor, frame.source_file, frame.holder,
                       frame.line);
      }
    }
    out_.put_whole(Record::Trace, kEmptyTrace, 0, 0);
    frame_id = 0;
    for (uint32_t number = 0; const Stack& stack : stacks_) {
      const auto depth = static_cast<uint32_t>(stack.frames.size());
      ++number;
      out_.begin(Record::Trace, (3 + depth) * kWord);
      for (const uint32_t word : {kEmptyTrace + number, number, depth}) out_.put(word);
      for (uint32_t index = 0; index < depth; ++index) out_.put(++frame_id);
    }
  }

  void write_class(const ClassDescription& description) {
    const Class& klass = *description.klass;
    Object* mirror = mirror_of(&klass);
    const Id words[] = {id_of(mirror),
                        kEmptyTrace,
                        id_of(klass.super),
                        id_of(get_reference(mirror, KnownField::Class_classLoader)),
                        id_of(get_reference(mirror, KnownField::Class_signers)),
                        id_of(get_reference(mirror, KnownField::Class_protectionDomain)),
                        0,
                        0,
                        layouts_[klass.id].bytes};
    size_t length = sizeof words + (3 * sizeof(uint16_t)) + (description.fields.size() * (kWord + 1));
    for (const NamedField& field : description.statics) length += kWord + 1 + (1 << size_shift(field.type));
    out_.begin(Item::Class, length);
    out_.put_values(words, std::size(words), size_shift(BasicType::Int));
    out_.put(uint16_t{0});  // Constants.
    for (const auto* fields : {&description.statics, &description.fields}) {
      out_.put(static_cast<uint16_t>(fields->size()));
      for (const NamedField& field : *fields) {
        out_.put(field.name);
        out_.put(type_code(field.type));
        if (field.value != nullptr) out_.put_value(field.value, size_shift(field.type));
      }
    }
  }

  template <typename... Words>
  void write_root(Item kind, const Object* object, Words... words) {
    if (object != nullptr) out_.put_whole(kind, id_of(object), words...);
  }

  void write_roots() {
    for (uint32_t number = 0; const Stack& stack : stacks_) write_roots_of(*stack.thread, ++number);
    for_each_thread([&](Thread& thread) {
      write_root(Item::OtherRoot, thread.pending_exception);
      for (const RootLink* link = thread.rooted; link != nullptr; link = link->previous) {
        write_root(Item::OtherRoot, link->object);
      }
    });
    const auto write_vm_root = [&](Root& root) {
      const bool is_class = is_instance(root.object, known(KnownClass::Class)) && !is_primitive_mirror(root.object);
      write_root(is_class ? Item::PermanentClassRoot : Item::OtherRoot, root.object);
    };
    gc::for_each_global_root(Strength::Strong, write_vm_root);
    for (Owner* owner = all_owners; owner != nullptr; owner = owner->next) {
      if (owner->is_permanent) gc::for_each_root_of(*owner, write_vm_root);
    }
  }

  void write_roots_of(Thread& thread, uint32_t number) {
    write_root(Item::ThreadRoot, thread.java_thread, number, kEmptyTrace + number);
    for_each_locked_object(thread, [&](Object* object) { write_root(Item::MonitorRoot, object); });
    for (const Object* local : std::span(thread.local_base, thread.local_top)) {
      if ((address_of(local) & 1) == 0) write_root(Item::LocalHandleRoot, local, number, -1);
    }
    uint32_t depth = 0;
    const auto write_frame_root = [&](Object*& object) { write_root(Item::FrameRoot, object, number, depth); };
    walk_frames(
        thread,
        [&](InterpreterFrame& frame) {
          visit_references(frame, write_frame_root);
          ++depth;
          return true;
        },
        [&](CompiledFrame& frame) {
          visit_references(frame, write_frame_root);
          return visit_methods(frame, [&](const JavaFrame&) { return ++depth != 0; });
        });
  }

  // It does not follow the mirror to its record, which a dead one may have outlived.
  static bool is_primitive_mirror(const Object* mirror) {
    return std::ranges::any_of(std::string_view("ZCFDBSIJV"), [&](char letter) {
      return mirror == mirror_of(primitive_class(basic_type_of(letter)));
    });
  }

  void write_object(Object* object) {
    const Class& klass = *object->klass();
    if (klass.is_array()) return write_array(as_array(object), klass);
    if (klass.shape == Shape::Mirror && !is_primitive_mirror(object)) return;
    const Layout& layout = layouts_[klass.id];
    out_.begin(Item::Instance, (4 * kWord) + layout.bytes);
    for (const uint32_t word : {id_of(object), kEmptyTrace, layout.class_id, layout.bytes}) out_.put(word);
    for (const auto [offset, shift] : layout.parts) out_.put_value(&object->field<char>(offset), shift);
  }

  void write_array(Array* array, const Class& klass) {
    const bool has_references = klass.shape == Shape::ReferenceArray;
    const size_t header = (3 * kWord) + (has_references ? kWord : 1);
    // The format cannot hold more of an array than 4 GiB.
    const auto length = static_cast<uint32_t>(
        std::min<size_t>(array->length, (hprof::Writer::kLongestItem - header) >> klass.element_shift));
    out_.begin(has_references ? Item::ReferenceArray : Item::PrimitiveArray,
               header + (size_t{length} << klass.element_shift));
    for (const uint32_t word : {id_of(array), kEmptyTrace, length}) out_.put(word);
    has_references ? out_.put(layouts_[klass.id].class_id) : out_.put(type_code(klass.element_type));
    out_.put_values(array->elements<char>(), length, klass.element_shift);
  }

  hprof::Writer& out_;
  std::unordered_map<std::string, Id> names_;
  std::vector<ClassDescription> classes_;
  std::vector<Layout> layouts_;  // By class id.
  std::vector<Stack> stacks_;
};

}  // namespace

HeapDumpResult dump_heap(Thread& thread, const HeapDumpRequest& request) {
  const int64_t start = monotonic_nanoseconds();
  Descriptor file(open(request.path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) return std::unexpected(strerror(errno));
  if (request.collects_first) collect_for_tool(thread, "Heap Dump Initiated GC");
  hprof::Writer writer(file.number(), request.gzip_level);
  int error = 0;
  // All inside the pause, so that the process cannot end in good order and leave half a file.
  run_in_pause(thread, [&] {
    Dumper(writer).dump();
    error = writer.error();
    if (close(file.release()) != 0 && error == 0) error = errno;
    if (error != 0) unlink(request.path.c_str());
  });
  if (error != 0) return std::unexpected(strerror(error));
  return HeapDumpSummary{writer.written_bytes(), monotonic_nanoseconds() - start};
}

std::string announce_heap_dump(const HeapDumpRequest& request) {
  return format("Dumping heap to {} ...\n", request.path);
}

std::string describe_heap_dump(const HeapDumpRequest& request, const HeapDumpResult& result) {
  if (!result) return format("Unable to create {}: {}\n", request.path, result.error());
  return format("Heap dump file created [{} bytes in {:.3f} secs]\n", result->bytes,
                static_cast<double>(result->nanoseconds) / 1e9);
}

}  // namespace dewar
