// Calls a JNI function of any signature under the System V x86-64 convention, with no generated code.
//
// Integers fill six registers and floating-point values eight, each kind in its own order, and the rest go on the stack
// a word each. A callee ignores what it does not expect, so one C++ signature, with every register and a block passed
// by value, reaches them all.
#include <cstring>
#include <unordered_map>
#include <vector>

#include "jdk/entry.h"
#include "jdk/jni/invoker.h"
#include "model/class.h"

namespace dewar::jni {
namespace {

// The words of a call: integer registers, then vector registers, then the stack.
constexpr uint16_t kFirstVector = 6;
constexpr uint16_t kFirstStack = kFirstVector + 8;
// Over two words, so that it goes on the stack whatever registers are free.
constexpr size_t kSmallBlock = 8;
constexpr size_t kLargeBlock = 256;

struct Move {
  uint16_t word;
  bool is_reference;
};

// Where each argument goes, worked out once.
struct CallPlan {
  void* function = nullptr;
  std::vector<Move> moves;
  size_t stack_words = 0;
  NativeInvoker invoker = nullptr;
  uint32_t references = 0;  // For invoke_directly(): a bit for each parameter that is one.
};

// Returned in rax and xmm0.
struct Returned {
  uint64_t integer;
  double vector;
};

template <typename... Stack>
[[clang::no_sanitize("function"), gnu::always_inline]] inline Returned call_with(void* function, const uint64_t* words,
                                                                                 const Stack&... stack) {
  using Function = Returned (*)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, double, double, double,
                                double, double, double, double, double, Stack...);
  const auto vector = [&](size_t index) { return std::bit_cast<double>(words[kFirstVector + index]); };
  return reinterpret_cast<Function>(function)(words[0], words[1], words[2], words[3], words[4], words[5], vector(0),
                                              vector(1), vector(2), vector(3), vector(4), vector(5), vector(6),
                                              vector(7), stack...);
}

// The convention leaves the bits above a narrow result undefined.
Slot normalize(Returned returned, BasicType type) {
  switch (type) {
    case BasicType::Boolean: return static_cast<jboolean>(returned.integer) != 0;
    case BasicType::Byte: return static_cast<jbyte>(returned.integer);
    case BasicType::Char: return static_cast<jchar>(returned.integer);
    case BasicType::Short: return static_cast<jshort>(returned.integer);
    case BasicType::Float:
    case BasicType::Double: return returned.vector;
    case BasicType::Reference: return object_of(pointer_to<_jobject>(returned.integer));
    default: return returned.integer;
  }
}

template <typename Call>
[[gnu::always_inline]] inline Slot call_safely(Thread& thread, const Method& method, const Call& call) {
  const LocalFrame frame(thread);
  thread.become_safe();
  const Returned returned = call();
  thread.become_running();
  return thread.pending_exception == nullptr ? normalize(returned, method.result) : Slot(0);
}

// Arguments and the mirror's root are places that the collector updates, so their addresses serve as handles.
uint64_t word_of(const Slot& argument, bool is_reference) {
  // By halves: an int has just been stored as one, and a wider load would wait for that store to retire.
  const auto* halves = reinterpret_cast<const uint32_t*>(&argument);
  const uint64_t bits = load_relaxed(halves[0]) | (uint64_t{load_relaxed(halves[1])} << 32);
  return is_reference && bits != 0 ? address_of(&argument) : bits;
}

template <size_t StackWords>
Slot invoke(Thread& thread, Slot* arguments, Method& method) {
  const NativeBinding& binding = binding_of(method);
  // Another thread has just registered or unregistered it.
  if (binding.invoke != invoke<StackWords>) [[unlikely]]
    return binding.invoke(thread, arguments, method);
  const auto& plan = *static_cast<const CallPlan*>(binding.plan);

  uint64_t words[kFirstStack + StackWords] = {address_of(env_of(thread)), address_of(&method.holder->mirror.object)};
  const Slot* argument = arguments;
  for (const Move move : plan.moves) words[move.word] = word_of(*argument++, move.is_reference);
  return call_safely(thread, method, [&] {
    if constexpr (StackWords == 0) {
      return call_with(plan.function, words);
    } else {
      struct {
        uint64_t words[StackWords];
      } block;
      std::memcpy(&block, words + kFirstStack, sizeof(block));
      return call_with(plan.function, words, block);
    }
  });
}

// Most signatures have up to four parameters, all or none of them floating-point: each parameter then
// goes to both registers of its position, with no loop.
template <bool IsStatic, size_t... Positions>
[[clang::no_sanitize("function")]] Slot invoke_directly(Thread& thread, Slot* arguments, Method& method) {
  const NativeBinding& binding = binding_of(method);
  if (binding.invoke != invoke_directly<IsStatic, Positions...>) [[unlikely]]
    return binding.invoke(thread, arguments, method);
  const auto& plan = *static_cast<const CallPlan*>(binding.plan);
  [[maybe_unused]] const Slot* parameters = IsStatic ? arguments : arguments + 1;
  const void* subject = IsStatic ? static_cast<void*>(&method.holder->mirror.object) : arguments;
  return [&](auto... words) {
    using Function = Returned (*)(JNIEnv*, const void*, decltype(words)..., decltype(std::bit_cast<double>(words))...);
    return call_safely(thread, method, [&] {
      return reinterpret_cast<Function>(plan.function)(env_of(thread), subject, words...,
                                                       std::bit_cast<double>(words)...);
    });
  }(word_of(parameters[Positions], ((plan.references >> Positions) & 1) != 0)...);
}

// By the number of parameters.
template <bool IsStatic>
constexpr NativeInvoker kDirectInvokers[] = {invoke_directly<IsStatic>, invoke_directly<IsStatic, 0>,
                                             invoke_directly<IsStatic, 0, 1>, invoke_directly<IsStatic, 0, 1, 2>,
                                             invoke_directly<IsStatic, 0, 1, 2, 3>};

CallPlan make_plan(const Method& method, void* function) {
  CallPlan plan{.function = function};
  if (!method.is(kStatic)) plan.moves.push_back({1, true});
  uint16_t next_integer = 2;
  uint16_t next_vector = kFirstVector;
  for (const std::string_view parameter : Parameters(method.descriptor())) {
    const BasicType type = basic_type_of(parameter.front());
    const bool is_vector = type == BasicType::Float || type == BasicType::Double;
    uint16_t& next = is_vector ? next_vector : next_integer;
    const bool fits = next < (is_vector ? kFirstStack : kFirstVector);
    const auto word = fits ? next++ : static_cast<uint16_t>(kFirstStack + plan.stack_words++);
    plan.moves.push_back({word, type == BasicType::Reference});
  }
  const size_t count = plan.moves.size() - (method.is(kStatic) ? 0 : 1);
  if (count < std::size(kDirectInvokers<true>) && (next_integer == 2 || next_vector == kFirstVector)) {
    plan.invoker = (method.is(kStatic) ? kDirectInvokers<true> : kDirectInvokers<false>)[count];
    for (const Move move : std::span(plan.moves).last(count))
      plan.references |= move.is_reference ? 1U << (move.word - 2) : 0;
  } else if (plan.stack_words == 0) {
    plan.invoker = invoke<0>;
  } else {
    plan.invoker = plan.stack_words <= kSmallBlock ? invoke<kSmallBlock> : invoke<kLargeBlock>;
  }
  return plan;
}

// Plans are shared and kept for good: a thread may be inside one when its method is rebound, and a class that is loaded
// again and again must not use up bindings.
CallPlan& plan_for(const Method& method, void* function) {
  static constinit Mutex lock;
  static auto& plans = *new std::unordered_map<std::string, CallPlan>;
  std::string key(reinterpret_cast<const char*>(&function), sizeof(function));
  key += method.is(kStatic) ? 's' : 'i';
  for (const std::string_view parameter : Parameters(method.descriptor())) key += parameter.front();
  const Locked locked(lock);
  const auto [position, is_new] = plans.try_emplace(std::move(key));
  if (is_new) position->second = make_plan(method, function);
  return position->second;
}

}  // namespace

NativeBinding binding_for(const Method& method, void* function) {
  CallPlan& plan = plan_for(method, function);
  return {plan.invoker, &plan, function};
}

}  // namespace dewar::jni
