// How handlers are written and chained. Each runs one instruction and jumps to the next one's handler, with the
// interpreter's state in machine registers; whatever is rare goes to another handler, so the common path needs no
// native frame. The files of this folder are parts of interpreter.cpp.
#pragma once

#include "interpreter/site.h"
#include "interpreter/transitions.h"
#include "interpreter/units.h"
#include "runtime/objects/exceptions.h"

// `turns` counts down the backward branches until the next loop sample.
#define HANDLER_PARAMETERS                                                                                    \
  [[maybe_unused]] Thread &thread, [[maybe_unused]] InterpreterFrame *frame, [[maybe_unused]] const Unit *pc, \
      [[maybe_unused]] Site *sites, [[maybe_unused]] int32_t turns
#define HANDLER(name) [[clang::preserve_none, gnu::noinline]] inline Slot name(HANDLER_PARAMETERS)
#define GO_TO(...) [[clang::musttail]] return __VA_ARGS__(thread, frame, pc, sites, turns)
#define DISPATCH() GO_TO(kHandlers[*pc])
#define NEXT(length) \
  pc += (length);    \
  DISPATCH()

namespace dewar::handlers {

using Function = Slot(__attribute__((preserve_none)) *)(HANDLER_PARAMETERS);
[[gnu::visibility("hidden")]] extern const Function kHandlers[];

// Kept between entries to the interpreter, so that short loops in methods called from compiled code are sampled too.
inline constinit thread_local int32_t saved_turns = kLoopSampleInterval;

template <typename T>
T read(InterpreterFrame* frame, Unit index) {
  return frame->registers()[index].as<T>();
}
// Always the whole register: a later move reads all 64 bits, and would stall on a narrower store.
inline void write(InterpreterFrame* frame, Unit index, Slot value) { frame->registers()[index] = value; }

// Before anything that may walk the stack.
inline void save(Thread& thread, InterpreterFrame* frame, const Unit* pc) {
  frame->pc = pc + 1;
  thread.top_frame = frame;
}

inline uint32_t offset_in_method(const InterpreterFrame* frame, const Unit* pc) {
  return static_cast<uint32_t>(pc - frame->method->code->units());
}

// Pops an entry frame.
HANDLER(leave) {
  thread.top_frame = frame->caller();
  thread.compiled_anchor = frame->saved_anchor();
  saved_turns = turns;
  return frame->registers()[0];
}

// An exception is pending and the frame's pc is saved.
HANDLER(unwind) {
  for (; frame->method != nullptr; frame = frame->caller()) {
    const RegisterCode* code = frame->method->code;
    if (code->handler_count == 0) continue;
    thread.top_frame = frame;
    const int64_t target = find_handler(thread, *frame->method, offset_in_method(frame, frame->pc) - 1);
    if (target < 0) continue;
    pc = code->units() + target;
    sites = frame->sites;
    DISPATCH();
  }
  GO_TO(leave);
}

template <KnownClass Type>
HANDLER(throw_new) {
  save(thread, frame, pc);
  static_cast<void>(Type == KnownClass::ArithmeticException ? raise(thread, Type, "/ by zero") : raise(thread, Type));
  GO_TO(unwind);
}
inline constexpr Function throw_null_pointer = throw_new<KnownClass::NullPointerException>;

// The site as it would be once linked; `link` is 0 if that threw.
[[gnu::noinline]] inline Site link_here(Thread& thread, InterpreterFrame* frame, const Unit* pc) {
  save(thread, frame, pc);
  return link_site(thread, *frame->method, offset_in_method(frame, pc)).value_or({});
}

// For the sites that need no class initialised, and so are linked afterwards.
HANDLER(link_and_retry) {
  if (link_here(thread, frame, pc).link == 0) GO_TO(unwind);
  DISPATCH();
}

// For the sites that stay unlinked while their class is being initialised. A handler that uses this has two forms:
// the usual one, and one (`Links`), named here, that runs from a linked copy.
#define WITH_SITE(number, ...)                                                         \
  const Site site = Links ? link_here(thread, frame, pc) : linked_part(sites[number]); \
  if (site.link == 0) [[unlikely]]                                                     \
  GO_TO((Links ? unwind : __VA_ARGS__))

inline Site linked_part(const Site& site) {
  const uint32_t link = load_acquire(site.link);
  return {.record = site.record, .link = link};
}

// Linking errors come before the NullPointerException.
HANDLER(link_and_throw_null_pointer) {
  if (link_here(thread, frame, pc).link == 0) GO_TO(unwind);
  GO_TO(throw_null_pointer);
}

// A site's `cache` and `cached_answer`, which are read and written together.
inline uint64_t& cache_of(Site& site) { return *reinterpret_cast<uint64_t*>(&site.cache); }

// Notes a class that missed the site's cache. The counts are hints, so races on them do no harm.
inline void note_miss(Site& site, ClassId id, uint32_t answer) {
  if (site.cache == 0) {
    compare_and_set(cache_of(site), 0, (uint64_t{answer} << 32) | id);
    return;
  }
  if (site.misses != UINT8_MAX) ++site.misses;
  if (site.has_third_class) return;
  if (site.second_class == 0) site.second_class = id;
  if (site.second_class != id) site.has_third_class = true;
}

}  // namespace dewar::handlers
