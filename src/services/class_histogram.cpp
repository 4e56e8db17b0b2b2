// Counts the heap's objects by class.
#include "services/class_histogram.h"

#include <algorithm>
#include <vector>

#include "base/format.h"
#include "gc/access.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/modules.h"
#include "runtime/threads/threads.h"
#include "services/collection_history.h"

namespace dewar {
namespace {

struct Row {
  const Class* klass = nullptr;
  uint64_t count = 0;
  uint64_t bytes = 0;
};

std::string name_with_module(const Class& klass) {
  const Class* element = &klass;
  while (element->shape == Shape::ReferenceArray) element = element->component;
  if (element->image == nullptr) element = known(KnownClass::Object);
  const std::string_view module = module_name_of(*element);
  const std::string_view version = module_version_of(*element);
  if (module.empty()) return external_name(klass);
  return format("{} ({}{}{})", external_name(klass), module, version.empty() ? "" : "@", version);
}

std::string count_objects() {
  std::vector<Row> rows;
  heap::for_each_object([&](Object* object) {
    if (object->class_id() >= rows.size()) rows.resize(object->class_id() + 1);
    Row& row = rows[object->class_id()];
    row = {object->klass(), row.count + 1, row.bytes + size_of(object)};
  });
  std::erase_if(rows, [](const Row& row) { return row.count == 0; });
  std::ranges::sort(rows, [](const Row& first, const Row& second) {
    return first.bytes != second.bytes ? first.bytes > second.bytes : first.klass->name() < second.klass->name();
  });

  std::string text = format(" num     #instances         #bytes  class name (module)\n{:-<55}\n", "");
  Row total;
  for (size_t rank = 0; const Row& row : rows) {
    text += format("{:4}: {:13} {:14}  {}\n", ++rank, row.count, row.bytes, name_with_module(*row.klass));
    total.count += row.count;
    total.bytes += row.bytes;
  }
  return text + format("Total {:13} {:14}\n", total.count, total.bytes);
}

}  // namespace

std::string class_histogram(Thread& thread, bool collects_first) {
  if (collects_first) collect_for_tool(thread, "Heap Inspection Initiated GC");
  std::string text;
  run_in_pause(thread, [&] { text = count_objects(); });
  return text;
}

}  // namespace dewar
