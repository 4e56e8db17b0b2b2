// The one way in which a compilation learns what can differ between runs, or change during one: resolutions, profiles,
// the hierarchy, initialisation, constants and the processor. An answer that the code's correctness rests on is
// recorded as an assumption. What a class file fixes (names, flags, layout, supertypes) is read from the records of
// the classes that this hands out.
//
// With a journal, the code is for the next run: see stored/facts.h for what each answer must then note.
#pragma once

#include <optional>

#include "compiler/code/artefact.h"
#include "compiler/code/handle.h"
#include "compiler/ir/node.h"
#include "compiler/stored/facts.h"
#include "interpreter/site.h"

namespace dewar::compiler {

class Journal;

struct KnownValue {
  int64_t bits = 0;
  Handle* object = nullptr;
};

struct SiteFacts {
  void* record = nullptr;            // As Site::record; null if linking would need to load, run or throw.
  Class* named_interface = nullptr;  // Of a call whose receiver must be checked against it.
  Class* seen[2] = {};               // The receivers' or operands' classes, in the order they came.
  bool has_seen_more = false;
  bool is_virtual_call = false;
  bool is_late = false;  // It runs, but the code must find out as it goes what it is linked to.
};

struct DynamicCall {
  Method* adapter;
  bool has_receiver;  // Which must not be null.
  bool has_appendix;
  Handle* appendix;
};

// It is made, asked and destroyed on one Running thread. Only poll() reaches a safepoint.
class Program {
 public:
  Program(Thread& thread, Method& method, Journal* journal = nullptr);
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  void poll() { thread_.poll(); }
  [[nodiscard]] bool is_for_next_run() const { return journal_ != nullptr; }

  // Whether the code of a translated method may become a part of this; and that it does.
  bool may_enter(const Method& method) const;
  void enter(Method& method);

  SiteFacts site(Method& method, const Instruction& instruction);
  // Whether the interpreter's marks in the method's sites tell which instructions run.
  static bool is_profiled(const Method& method);
  bool has_never_run(Method& method, const Instruction& instruction);
  [[nodiscard]] bool has_trapped(const Method& method, uint32_t pc, Trap trap) const;
  DynamicCall dynamic_call(Method& caller, const SiteFacts& site);
  // What the verifier promises of a value with this field descriptor.
  Type declared_type(Class* from, std::string_view descriptor);
  Class* catch_class(Class* from, uint16_t index);
  Class* array_class(const Class* component);

  bool is_initialized(Class* klass, const Field* wanted_constant = nullptr);
  // The method that a call of `resolved` runs for every receiver of this type, or null.
  Method* only_target(Type receiver, Method* resolved);
  // A hint, to be checked: the class that all of an interface's instances extend, or null.
  Class* likely_implementor(Class* interface);
  // A hint, to be checked: the class that has this id now, or null.
  Class* sampled_class(ClassId id);
  bool has_no_subclass(Class* klass);

  Handle* mirror(Class* klass);
  Handle* rooted_object(Root* root, Class* keeper);
  Class* class_of_mirror(Handle* mirror);
  // The method that a MemberName, or the form of a MethodHandle, stands for; or null.
  Method* member_target(Handle* member_name);
  Method* form_target(Handle* method_handle);
  std::optional<int32_t> length_of(Handle* array);
  // What will be read there from now on, if that is settled.
  std::optional<KnownValue> constant_field(Handle* holder, const Field& field);
  std::optional<KnownValue> constant_element(Handle* array, int64_t offset, BasicType type);
  KnownValue unbox(Handle* box);

  bool has(CpuFeature feature);

  void assume(const Assumption& assumption);
  // Keeps the class loaded, where nothing else knows of this Program.
  void hold(Class* klass);

  [[nodiscard]] std::span<const Assumption> assumptions() const { return assumptions_; }
  // One class of each owner, but for permanent ones, that the compilation has met.
  [[nodiscard]] std::span<Class* const> mortal_classes() const { return mortal_classes_; }

 private:
  Class* keep(Class* klass);
  Method* keep(Method* method);
  Class* if_timely(Class* guess);
  void note(const Fact& fact);
  Method* note_method(Fact fact, Method* answer);
  void note_linked_objects(Method& method, const Instruction& instruction, const Site& linked);
  void find_receivers(Method& method, const Instruction& instruction, SiteFacts& facts);
  Handle* handle_for(Object* object, Class* keeper);
  KnownValue read(Handle* holder, size_t offset, BasicType type);
  std::optional<KnownValue> settled_field(Handle* holder, const Field& field);
  std::optional<KnownValue> call_site_target(Handle* call_site);

  Thread& thread_;
  Method& method_;
  Journal* journal_;
  RootLink* outer_roots_;
  List<Handle*> handles_;
  List<Assumption> assumptions_;
  List<Class*> mortal_classes_;
};

}  // namespace dewar::compiler
