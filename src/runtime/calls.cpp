// Calling Java from C++.
#include "runtime/calls.h"

#include <vector>

#include "runtime/classes/linking.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

// A call's arguments, with the references among them rooted. The receiver, if any, starts as null.
class RootedArguments {
 public:
  RootedArguments(Thread& thread, std::string_view descriptor, bool has_receiver, std::initializer_list<Slot> arguments)
      : thread_(thread), outer_(thread.rooted) {
    links_.reserve(arguments.size() + 1);
    if (has_receiver) add(nullptr, true);
    const Slot* argument = arguments.begin();
    for (const std::string_view parameter : Parameters(descriptor)) {
      add(*argument++, basic_type_of(parameter[0]) == BasicType::Reference);
    }
    CHECK(argument == arguments.end());
  }
  ~RootedArguments() { thread_.rooted = outer_; }
  RootedArguments(const RootedArguments&) = delete;
  RootedArguments& operator=(const RootedArguments&) = delete;

  Object*& receiver() { return links_.front().object; }

  Throws<Slot> call(Class* klass, std::string_view name, std::string_view descriptor) {
    Method* method = klass->find_method(name, descriptor);
    if (method == nullptr) {
      return raise(thread_, KnownClass::NoSuchMethodError, "'{}'", source_signature(klass->name(), name, descriptor));
    }
    std::vector<Slot> slots;
    slots.reserve(links_.size());
    for (const RootLink& link : links_) slots.emplace_back(link.object);
    return call_method(thread_, method, slots);
  }

 private:
  // A primitive's bits ride in a link that is not on the thread's chain.
  void add(Slot value, bool is_reference) {
    links_.push_back({value.as<Object*>(), thread_.rooted});
    if (is_reference) thread_.rooted = &links_.back();
  }

  Thread& thread_;
  RootLink* outer_;
  std::vector<RootLink> links_;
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
  return rooted.call(klass, name, descriptor);
}

Throws<Object*> construct(Thread& thread, Class* klass, std::string_view descriptor,
                          std::initializer_list<Slot> arguments) {
  RootedArguments rooted(thread, descriptor, true, arguments);
  TRY(initialize_class(thread, klass));
  rooted.receiver() = TRY(new_instance(thread, klass));
  TRY(rooted.call(klass, "<init>", descriptor));
  return rooted.receiver();
}

}  // namespace dewar
