// What a compilation for the store may rely on, and what it has relied on.
//
// The compilation sees the end of a run, but its code is wanted early in the next. So it is told only of what had
// happened by the time that its method became warm, or can be brought about unseen (see early_resolution.h).
#pragma once

#include "compiler/code/artefact.h"
#include "compiler/stored/facts.h"
#include "interpreter/site.h"
#include "runtime/classes/timeline.h"

namespace dewar::compiler {

struct Horizon {
  Moment first_call;
  Moment warm;
  bool is_cautious;  // Earlier code had to wait too long, for something that has no moment: rely on no linked object.
};

class Journal {
 public:
  Journal(Method& root, Effort effort, const Horizon& horizon) : root_(root), effort_(effort), horizon_(horizon) {}

  void note(const Fact& fact) { facts_.push_back(fact); }
  void note_method(Method& method) { methods_.push_back(&method); }  // Its code is compiled in.

  // Whether the next run will have these in time.
  [[nodiscard]] bool has_class(const Class& klass) const;
  [[nodiscard]] bool has_initialized(const Class& klass, const Field* wanted_constant) const;
  [[nodiscard]] bool is_cautious() const { return horizon_.is_cautious; }

  // These also note what the answer rests on, if it is yes. What a linked call or a constant holds is for the caller
  // to note.
  bool admit_site(Method& method, Op op, const Site& linked);
  bool admit_class_constant(Class& from, uint16_t index);
  bool admit_declared_class(Class& from, std::string_view descriptor, Class& klass);

  [[nodiscard]] std::span<const Fact> facts() const { return facts_; }
  [[nodiscard]] std::span<Method* const> methods() const { return methods_; }
  // Whether the next run can load it by its name.
  [[nodiscard]] bool can_load(const Class& klass) const;

 private:
  [[nodiscard]] bool has_name(const Class& from, const Class* klass) const;
  [[nodiscard]] bool can_load_through(const Class& from, const Class& klass) const;
  bool admit_member(Class& from, uint16_t index, const Member* member);

  Method& root_;
  Effort effort_;
  Horizon horizon_;
  List<Fact> facts_;
  List<Method*> methods_;
};

}  // namespace dewar::compiler
