#include "services/trace/reachability.h"

#include <algorithm>

#include "gc/object_layout.h"
#include "gc/observer.h"
#include "gc/root_set.h"
#include "runtime/classes/loaders.h"
#include "runtime/probes/steps.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/threads.h"
#include "runtime/upcalls.h"

namespace dewar::trace {
namespace {

constexpr size_t kMostListedRoots = 200;
constexpr size_t kMostLinks = 12;

std::string name_of_object(Object* object) {
  const Class& klass = *object->klass();
  return klass.shape == Shape::Mirror ? "class " + external_name(*class_of_mirror(object)) : external_name(klass);
}

std::string name_of_slot(Object* object, uint32_t offset) {
  const Class* klass = object->klass();
  if (klass->is_array()) return format("[{}]", (offset - Array::kDataOffset) / sizeof(HeapReference));
  const bool is_static = offset >= klass->instance_size;
  for (klass = is_static ? class_of_mirror(object) : klass; klass != nullptr; klass = klass->super) {
    for (const Field& field : klass->fields) {
      if (field.offset == offset && field.is(kStatic) == is_static) return std::string(field.name());
    }
  }
  return "a field of the VM's";
}

// The snapshot's mirrors are on no owner's list, as they never move.
void visit_class_roots(RootVisitor visit) {
  for (Owner* owner = all_owners; owner != nullptr; owner = owner->next) {
    gc::for_each_root_of(*owner, [&](Root& root) { visit(root.object); });
  }
  for_each_class([&](Class& klass) {
    if (heap::space_of(klass.mirror.object) == HeapSpace::Image) visit(klass.mirror.object);
  });
}

// Breadth first, through the real heap.
class Search {
 public:
  Search(const Objects& objects, const std::vector<Number>& wanted) {
    for (const Number number : wanted) missing_[objects.object_of(number)] = number;
  }

  // Whether it came to an end.
  bool run(size_t budget) {
    add_roots();
    for (size_t next = 0; !missing_.empty(); ++next) {
      if (next == links_.size()) {
        for (const size_t reference : std::exchange(references_, {})) {
          follow(reference, gc::referent_of(links_[reference].object));
        }
        if (next == links_.size()) break;
      }
      if (links_.size() >= budget) return false;
      const auto visit = [&](gc::Slots slots) {
        for (HeapReference* slot = slots.begin; slot < slots.end && links_.size() < budget; ++slot) follow(next, *slot);
      };
      Object* object = links_[next].object;
      gc::visit_layout(object, *object->klass(), visit, visit, [&](Object*) { references_.push_back(next); });
    }
    return links_.size() < budget;
  }

  void record(Records& records, bool is_complete) const {
    for (const auto& [number, end] : found_) records.add("path", number, path_to(end));
    for (const auto& [object, number] : missing_) {
      records.add("pathless", number, is_complete && heap::space_of(object) != HeapSpace::Image);
    }
  }

 private:
  static constexpr size_t kRoot = SIZE_MAX;
  struct Link {
    Object* object;
    size_t from;
    uint32_t place;  // The offset in `from`; for a root, its name's position.
  };

  void reach(const Link& link) {
    if (link.object == nullptr || !seen_.try_emplace(link.object).second) return;
    if (const auto node = missing_.extract(link.object)) found_.emplace_back(node.mapped(), links_.size());
    links_.push_back(link);
  }

  void follow(size_t from, const HeapReference& slot) {
    reach({expand(slot), from, static_cast<uint32_t>(address_of(&slot) - address_of(links_[from].object))});
  }

  void add_roots() {
    const auto reach_root = [&](Object*& object) { reach({object, kRoot, static_cast<uint32_t>(names_.size() - 1)}); };
    for_each_java_thread([&](Thread& thread) {
      names_.push_back(format("the stack of thread \"{}\"", name_of(thread)));
      visit_frame_references(thread, reach_root);
    });
    names_.emplace_back("a thread, or a lock that it holds");
    heap_host().visit_thread_roots(reach_root);
    names_.emplace_back("a loaded class or its constants");
    visit_class_roots(reach_root);
    names_.emplace_back("a global reference of the VM or of native code");
    gc::for_each_global_root(Strength::Strong, [&](Root& root) { reach_root(root.object); });
  }

  // Pairs of a place and the object that it holds. The middle of a long path is left out.
  [[nodiscard]] List path_to(size_t end) const {
    std::vector<const Link*> chain;
    for (size_t at = end; at != kRoot; at = links_[at].from) chain.push_back(&links_[at]);
    std::ranges::reverse(chain);
    List path;
    for (size_t position = 0; position < chain.size(); ++position) {
      if (position == kMostLinks / 2 && chain.size() > kMostLinks + 1) {
        path.add(List::of("...", format("{} more objects", chain.size() - kMostLinks)));
        position = chain.size() - (kMostLinks / 2);
      }
      const Link& link = *chain[position];
      path.add(List::of(link.from == kRoot ? names_[link.place] : name_of_slot(links_[link.from].object, link.place),
                        name_of_object(link.object)));
    }
    return path;
  }

  std::unordered_map<Object*, Number> missing_;
  std::unordered_map<const Object*, bool> seen_;
  std::vector<Link> links_;
  std::vector<size_t> references_;  // Whose referents wait until nothing else is left.
  std::vector<std::pair<Number, size_t>> found_;
  std::vector<std::string> names_;
};

}  // namespace

void record_roots(Records& records, MethodArea& area, Objects& objects, FunctionRef<Number(Thread&)> number_of) {
  List listed;
  size_t listed_count = 0;
  size_t in_frames = 0;
  for_each_java_thread([&](Thread& thread) {
    visit_frame_references(thread, [&](Object*& object) { in_frames += object != nullptr ? 1 : 0; });
    const auto list_frame = [&](InterpreterFrame& frame) {
      if (frame.method->is(kNative) || !is_stepped(*frame.method)) return true;
      const MethodEntry& method = area.entry_of(*frame.method);
      visit_references(frame, [&](Object*& object) {
        if (object == nullptr || listed_count == kMostListedRoots) return;
        const auto local =
            std::ranges::find(method.local_registers, reinterpret_cast<Slot*>(&object) - frame.registers());
        const auto slot = local != method.local_registers.end() ? local - method.local_registers.begin() : -1;
        listed.add(
            List::of(number_of(thread), method.number, bytecode_index_of(frame), slot, objects.number_of(object)));
        ++listed_count;
      });
      return true;
    };
    walk_frames(thread, list_frame, [](CompiledFrame&) { return true; });
  });
  size_t of_threads = 0;
  size_t of_classes = 0;
  size_t global = 0;
  heap_host().visit_thread_roots([&](Object*& object) { of_threads += object != nullptr ? 1 : 0; });
  visit_class_roots([&](Object*& object) { of_classes += object != nullptr ? 1 : 0; });
  gc::for_each_global_root(Strength::Strong, [&](Root&) { ++global; });
  records.add("roots", listed, List::of(in_frames - listed_count, of_threads - in_frames, of_classes, global));
}

void record_paths(Records& records, const Objects& objects, const std::vector<Number>& wanted, size_t budget) {
  if (wanted.empty()) return;
  Search search(objects, wanted);
  search.record(records, search.run(budget));
}

}  // namespace dewar::trace
