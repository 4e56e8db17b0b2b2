// Loader constraints, as disjoint sets of (loader, name) pairs that must denote one class.
#include "runtime/classes/constraints.h"

#include <map>
#include <memory>

namespace dewar {
namespace {

struct Group {
  std::shared_ptr<Group> merged_into;
  Class* klass = nullptr;  // Null until one of the loaders has it.
  size_t size = 1;
};

using Key = std::pair<const Loader*, std::string>;

std::map<Key, std::shared_ptr<Group>>& groups() {
  static auto& table = *new std::map<Key, std::shared_ptr<Group>>;
  return table;
}

// Also shortens the path for next time.
Group& representative(std::shared_ptr<Group>& group) {
  while (group->merged_into != nullptr) group = std::shared_ptr(group->merged_into);
  return *group;
}

Group* find_group(const Loader& loader, std::string_view name) {
  if (!loader.has_constraints || is_reserved_name(name)) return nullptr;
  const auto found = groups().find({&loader, std::string(name)});
  return found != groups().end() ? &representative(found->second) : nullptr;
}

std::shared_ptr<Group> group_for(Loader& loader, std::string_view name) {
  loader.has_constraints = true;
  auto& group = groups()[{&loader, std::string(name)}];
  if (group == nullptr) group = std::make_shared<Group>(Group{.klass = loader.dictionary.find(name)});
  representative(group);
  return group;
}

bool add_constraint(std::string_view name, Loader& first, Loader& second) {
  const Class* first_class = first.dictionary.find(name);
  const Class* second_class = second.dictionary.find(name);
  if (first_class != nullptr && second_class != nullptr) return first_class == second_class;

  const Locked locked(class_lock);
  auto larger = group_for(first, name);
  auto smaller = group_for(second, name);
  if (larger == smaller) return true;
  if (larger->klass != nullptr && smaller->klass != nullptr && larger->klass != smaller->klass) return false;
  if (larger->size < smaller->size) larger.swap(smaller);
  if (larger->klass == nullptr) larger->klass = smaller->klass;
  larger->size += smaller->size;
  smaller->merged_into = larger;
  return true;
}

struct NamedType {
  std::string_view element;  // Empty if there is none.
  std::string_view whole;    // The same, unless it is an array.
};

// Consumes the descriptor up to the next class name outside java.*, where each name has only one class.
NamedType next_contested_type(std::string_view& descriptor) {
  for (size_t start = descriptor.find('L'); start != std::string_view::npos; start = descriptor.find('L')) {
    const size_t end = descriptor.find(';', start);
    if (end == std::string_view::npos) break;
    const std::string_view name = descriptor.substr(start + 1, end - start - 1);
    while (start > 0 && descriptor[start - 1] == '[') --start;
    const std::string_view type = descriptor.substr(start, end + 1 - start);
    descriptor.remove_prefix(end + 1);
    if (!is_reserved_name(name)) return {name, class_name_of(type)};
  }
  return {};
}

}  // namespace

std::string_view next_contested_name(std::string_view& descriptor) { return next_contested_type(descriptor).element; }

bool needs_constraints(std::string_view descriptor) { return !next_contested_name(descriptor).empty(); }

std::string_view add_constraints(std::string_view descriptor, Loader* first, Loader* second) {
  if (first == second) return {};
  for (;;) {
    const NamedType type = next_contested_type(descriptor);
    if (type.element.empty() || !add_constraint(type.element, *first, *second)) return type.whole;
  }
}

Class* constrained_class(const Loader& loader, std::string_view name) {
  const Group* group = find_group(loader, name);
  return group != nullptr ? group->klass : nullptr;
}

void settle_constraint(const Loader& loader, Class& klass) {
  if (Group* group = find_group(loader, klass.name())) group->klass = &klass;
}

void forget_dead_constraints() {
  std::erase_if(groups(), [](const auto& entry) { return is_dead(entry.first.first); });
  for (auto& [key, member] : groups()) {
    Group& group = representative(member);
    if (group.klass != nullptr && is_dead(group.klass->owner)) group.klass = nullptr;
  }
}

}  // namespace dewar
