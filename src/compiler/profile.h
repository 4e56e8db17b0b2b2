// What profiling code counts. A profile belongs to the method that was compiled, and keeps each inlined activation
// apart, so a shared method such as HashMap.get is seen as this caller uses it.
//
// All of it is a hint: threads update it without locks, keys may collide, and a class id may have been reused.
#pragma once

#include "base/function_ref.h"
#include "compiler/arena.h"
#include "model/class.h"

namespace dewar::compiler {

//   subject   first               second
//   Entry     activations
//   Block     executions          how often its last branch was taken
//   Classes   objects in no row                                          then kClassRows rows: class id, objects
struct Tally {
  enum class Subject : uint8_t { Entry, Block, Classes };
  static constexpr size_t kClassRows = 3;

  uint32_t key = 3;  // Its low two bits are its subject; 3 in a row.
  uint32_t first = 0;
  uint32_t second = 0;
};

// Names an activation by the calls that lead to it from the compiled method, whose own is {}.
struct Context {
  uint32_t hash = 0;

  [[nodiscard]] Context inside(uint32_t call_pc, const Method& callee) const;
  [[nodiscard]] uint32_t key(Tally::Subject subject, uint32_t pc) const;
};

// Gives the tallies of one piece of profiling code a place for as long as the method lives. No safepoint.
Tally* add_to_profile(Method& method, std::span<const Tally> tallies);
void forget_profiles(FunctionRef<bool(const Class&)> is_dead);
// For profiling code. Null is not counted.
void count_class(Tally* tallies, const Object* object);

// One activation's share of a profile, for the length of a compilation.
class Samples {
 public:
  struct BlockCounts {
    float executions = 0;
    float taken = 0;
  };
  struct ClassCount {
    ClassId id;
    float objects;
  };
  struct Classes {
    List<ClassCount> rows;  // Commonest first.
    float total = 0;
    bool is_complete = true;
  };

  // The method's own activation in its own profile.
  explicit Samples(const Method& method);
  [[nodiscard]] Samples inside(uint32_t call_pc, const Method& callee) const;

  [[nodiscard]] bool is_part_of(const Method& method) const { return root_ == &method; }
  [[nodiscard]] float entries() const { return sum(Tally::Subject::Entry, 0).executions; }
  [[nodiscard]] BlockCounts block(uint32_t pc) const { return sum(Tally::Subject::Block, pc); }
  [[nodiscard]] Classes classes(uint32_t pc) const;
  // The executions of the busiest block of any activation.
  [[nodiscard]] float busiest() const { return busiest_; }

 private:
  [[nodiscard]] std::span<const Tally* const> find(Tally::Subject subject, uint32_t pc) const;
  [[nodiscard]] BlockCounts sum(Tally::Subject subject, uint32_t pc) const;

  const Method* root_;
  std::span<const Tally*> by_key_;
  Context context_;
  float busiest_ = 0;
};

}  // namespace dewar::compiler
