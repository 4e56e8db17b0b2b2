// What one instruction has resolved and seen in this run. The code stays immutable; only sites change.
#pragma once

#include "interpreter/register_code.h"
#include "runtime/threads/thread.h"

namespace dewar {

struct alignas(8) Site {
  static constexpr uint32_t kLinked = 1;  // The `link` of a site that needs nothing but its record.
  static constexpr uint32_t kVolatile = 1U << 31;
  static constexpr uint32_t kReferent = kVolatile;

  // Null or 0 until the instruction has first run to its end of linking, so `record` also tells what has ever run.
  // `link` is stored last, with release. A site that needs its class initialised has none until that is complete.
  //
  //   op                       record            link
  //   Get*, Put*               Field             offset, plus kVolatile (a volatile Put) or kReferent (a Get of one)
  //   GetStatic*, PutStatic*   holder's Class    the same
  //   New, NewArray, NewMulti  the new Class     size of an instance; else kLinked
  //   CheckCast, InstanceOf    Class             kLinked
  //   LoadConstant*            Root              kLinked
  //   InvokeStatic             selected Method   kLinked
  //   InvokeSpecial            selected Method   kLinked; or the calling interface, which the receiver must implement
  //   InvokeVirtual, Interface resolved Method   kLinked; or the interface that was named, if the receiver has to be
  //                                              checked against it because it is not the method's holder
  //   InvokeLinked             LinkedCall        kLinked (`cache` is link_dynamic_call's state)
  //   InvokeBasic, LinkTo*     never linked
  uint32_t record;
  uint32_t link;
  // Virtual and interface calls, and type checks: the first receiver (or operand) class seen, written once, with the
  // method selected for it (or the check's answer) in `cached_answer`.
  ClassId cache;
  uint32_t cached_answer;
  // The first other class seen there, and how often the cache has missed (saturating).
  ClassId second_class;
  uint8_t misses;
  bool has_third_class;
  // In the constant pool. For NewArray: the component's; or 0 for a primitive one.
  uint16_t constant_index;

  // Of a NewArray with no constant. It notes no receivers, so `misses` is free.
  [[nodiscard]] BasicType primitive_type() const { return static_cast<BasicType>(misses); }
  void set_primitive_type(BasicType type) { misses = static_cast<uint8_t>(type); }

  template <typename T>
  [[nodiscard]] T* as() const {
    return pointer_to<T>(record);
  }
};
static_assert(sizeof(Site) == 24);

// Whether the site's `cache` and the fields after it hold the classes that it has seen.
constexpr bool notes_receivers(Op op) {
  return op == Op::InvokeVirtual || op == Op::InvokeInterface || op == Op::CheckCast || op == Op::InstanceOf;
}

// Resolves the site of the instruction at `pc`, with that instruction's linking checks, and initialises a class if
// it must. Returns a linked copy, even where the site itself has to stay unlinked.
Throws<Site> link_site(Thread& thread, Method& method, uint32_t pc);

// For the compiler: the same, if it needs no loading, raises nothing and reaches no safepoint; else `link` is 0. It
// changes no site, and does not ask whether a class is initialised.
Site peek_site(Method& method, uint32_t pc);

// For the snapshot. Calls `visit` with the pc of each instruction that has a site.
void for_each_site(Method& method, FunctionRef<void(uint32_t pc, Site&)> visit);
// The class that the instruction has to initialise before it can use this linked site; or null.
Class* class_to_initialize(Op op, const Site& site);

}  // namespace dewar
