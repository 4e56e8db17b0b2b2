// Calling Java from C++.
#include "runtime/calls.h"

#include <vector>

#include "runtime/classes/linking.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/rooted_list.h"

namespace dewar {
namespace {

// A call's arguments, with the references among them rooted. The receiver, if any, starts as null.
class RootedArguments {
 public:
  RootedArguments(Thread& thread, std::string_view descriptor, bool has_receiver, std::initializer_list<Slot> arguments)
      : thread_(thread),
        descriptor_(descriptor),
        has_receiver_(has_receiver),
        arguments_(arguments),
        references_(thread, arguments.size() + 1) {
    CHECK(arguments.size() == Parameters(descriptor).size());
    references_.add(nullptr);
    const Slot* argument = arguments.begin();
    for (const std::string_view parameter : Parameters(descriptor)) {
      const Slot value = *argument++;
      references_.add(basic_type_of(parameter[0]) == BasicType::Reference ? value.as<Object*>() : nullptr);
    }
  }

  Object*& receiver() { return references_[0]; }

  Throws<Slot> call(Class* klass, std::string_view name) {
    Method* method = klass->find_method(name, descriptor_);
    if (method == nullptr) {
      return raise(thread_, KnownClass::NoSuchMethodError, "'{}'", source_signature(klass->name(), name, descriptor_));
    }
    std::vector<Slot> slots;
    slots.reserve(arguments_.size() + 1);
    if (has_receiver_) slots.emplace_back(receiver());
    for (size_t index = 0; index < arguments_.size(); ++index) {
      Object* moved = references_[index + 1];
      slots.push_back(moved != nullptr ? Slot(moved) : arguments_[index]);
    }
    return call_method(thread_, method, slots);
  }

 private:
  Thread& thread_;
  std::string_view descriptor_;
  bool has_receiver_;
  std::span<const Slot> arguments_;
  RootedList references_;  // The receiver, then each argument; null for a primitive.
};

}  // namespace

Throws<Slot> call_virtual(Thread& thread, Method* method, std::span<const Slot> arguments) {
  const Object* receiver = arguments[0].as<Object*>();
  if (receiver == nullptr) return raise(thread, KnownClass::NullPointerException);
  Method* selected = try_select_method(receiver->klass(), method);
  if (selected == nullptr) return raise_selection_error(thread, receiver->klass(), method);
  return call_method(thread, selected, arguments);
}

Throws<Slot> call_static(Thread& thread, Class* klass, std::string_view name, std::string_view descriptor,
                         std::initializer_list<Slot> arguments) {
  RootedArguments rooted(thread, descriptor, false, arguments);
  TRY(initialize_class(thread, klass));
  return rooted.call(klass, name);
}

Throws<Object*> construct(Thread& thread, Class* klass, std::string_view descriptor,
                          std::initializer_list<Slot> arguments) {
  RootedArguments rooted(thread, descriptor, true, arguments);
  TRY(initialize_class(thread, klass));
  rooted.receiver() = TRY(new_instance(thread, klass));
  TRY(rooted.call(klass, "<init>"));
  return rooted.receiver();
}

}  // namespace dewar
