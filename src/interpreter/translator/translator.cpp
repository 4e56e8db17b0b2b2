// Stack bytecode to register form: control flow, locals, subroutines and the locking of synchronized methods.
// One pass over the reachable blocks, which relies on the bytecode being verified or trusted.
#include <algorithm>
#include <map>
#include <queue>

#include "base/log.h"
#include "base/options.h"
#include "base/system.h"
#include "interpreter/packed_form.h"
#include "interpreter/translator/locals.h"
#include "interpreter/translator/operations.h"
#include "interpreter/translator/probes.h"
#include "model/known.h"
#include "runtime/natives.h"

namespace dewar {
namespace {

using enum Bytecode;

constexpr uint32_t kNone = UINT32_MAX;
constexpr size_t kBlockLimit = 1 << 18;

// A subroutine is translated anew for each `jsr` that reaches it, so `ret` is a plain jump. Number 0 is the method.
struct Subroutine {
  uint32_t parent;
  uint32_t entry_index, call_index, return_index;
  std::vector<uint32_t> address_locals;
};

struct Block {
  uint32_t index;  // In the bytecode.
  uint32_t subroutine;
  bool is_catch;  // It only takes the exception, then goes on to the ordinary block at the same index.
  std::vector<StackValue> stack;
  uint32_t pc = kNone, end_pc = kNone;
  // If the block is a single conditional branch: its two successors.
  uint32_t taken = kNone, not_taken = kNone;
};

struct Branch {
  uint32_t instruction_pc, word_pc, block;
};

struct Coverage {
  uint32_t entry, block, catch_block;
};

class Translator {
 public:
  Translator(Method& method, const CodeAttribute& attribute, Numbering numbering)
      : method_(method),
        attribute_(attribute),
        locals_(method, attribute),
        local_count_(locals_.register_count() + (is_probing ? 1 : 0) + (method.is(kSynchronized) ? 1 : 0)),
        code_(attribute.bytecode.size()),
        stack_(code_, local_count_, attribute.max_stack, numbering),
        operations_(method, code_, stack_) {
    if (is_probing) probes_.emplace(method, code_, stack_, locals_.register_count());
  }

  // Whether run() gave up because the numbering does not suit the method.
  [[nodiscard]] bool needs_slots() const { return needs_slots_; }

  const RegisterCode* run() {
    if (probes_) probes_->enter();
    if (method_.is(kSynchronized)) lock();
    const uint32_t body_start = code_.pc();
    if (attribute_.bytecode.empty()) {
      call_native_body();
    } else if (!translate_body()) {
      return nullptr;
    }
    if (method_.is(kSynchronized)) unlock_on_exceptions(body_start);
    return code_.publish(method_, local_count_, stack_.register_count());
  }

 private:
  [[nodiscard]] Register lock_register() const { return static_cast<Register>(local_count_ - 1); }
  [[nodiscard]] bool may_fuse() const { return !probes_ || !probes_->is_stepped(); }
  [[nodiscard]] Bytecode code_at(uint32_t index) const { return static_cast<Bytecode>(attribute_.bytecode[index]); }

  void lock() {
    if (method_.is(kStatic)) {
      code_.emit(Op::OwnMirror, {lock_register()});
    } else {
      code_.emit(Op::MoveReference, {lock_register(), 0});
    }
    code_.emit(Op::MonitorEnter, {lock_register()});
    if (probes_) probes_->after_lock(lock_register());
  }

  void unlock() {
    if (probes_) probes_->before_unlock(lock_register());
    code_.emit(Op::MonitorExit, {lock_register()});
  }

  void unlock_on_exceptions(uint32_t body_start) {
    code_.add_handler({body_start, code_.pc(), code_.pc(), 0});
    code_.set_bytecode_index(0);
    stack_.restart({});
    stack_.emit(Op::Catch, 0);
    unlock();
    stack_.emit(Op::Throw, 1);
  }

  void call_native_body() {
    if (probes_) {
      probes_->step(0);
      probes_->note_call();  // It may call back.
    }
    call_binding();
    emit_return();
  }

  // An intrinsic comes first, and the bytecode runs only if it declines.
  void try_intrinsic() {
    call_binding();
    const Register result = stack_.pop().place;
    if (method_.result == BasicType::Reference) {
      code_.emit(Op::IfNull, {result});
    } else {
      code_.emit(Op::IfIntEqualImmediate, {result});
      code_.append_word(kDeclined);
    }
    const uint32_t branch_pc = code_.instruction_pc();
    const uint32_t word_pc = code_.pc();
    code_.append_word(0);
    if (method_.result != BasicType::Void) stack_.push({.kind = kind_of(method_.result), .place = result});
    emit_return();
    code_.set_word(word_pc, code_.pc() - branch_pc);
  }

  void call_binding() {
    Register place = 0;
    if (!method_.is(kStatic)) stack_.push({.kind = Kind::Reference, .place = place++});
    for (const std::string_view parameter : Parameters(method_.descriptor())) {
      stack_.push({.kind = kind_of(basic_type_of(parameter[0])), .place = place++});
    }
    stack_.emit_call(Op::CallNative, 0, place, native_result(method_));
  }

  void emit_return() {
    const bool has_result = method_.result != BasicType::Void;
    if (has_result) operations_.narrow(method_.result);
    if (method_.is(kSynchronized)) unlock();
    if (!has_result) return code_.emit(Op::ReturnVoid);
    stack_.emit(Op::ReturnInt + position_of(kind_of(method_.result)), 1);
  }

  [[nodiscard]] uint32_t next_index(uint32_t index) const {
    const uint32_t length = info_of(code_at(index)).length;
    return index + (length != 0 ? length : instruction_length(attribute_.bytecode, index));
  }

  void find_block_starts() {
    starts_block_.resize(attribute_.bytecode.size() + 1);
    method_blocks_.resize(attribute_.bytecode.size(), kNone);
    for (uint32_t index = 0; index < attribute_.bytecode.size(); index = next_index(index)) {
      const Bytecode code = code_at(index);
      if (is_between(code, Ifeq, Jsr) || is_between(code, Ifnull, JsrW)) {
        starts_block_[branch_target(attribute_.bytecode, index)] = 1;
      } else if (code == Tableswitch || code == Lookupswitch) {
        const SwitchTable table(attribute_.bytecode, index);
        starts_block_[table.default_target()] = 1;
        for (uint32_t position = 0; position < table.size(); ++position) starts_block_[table.target(position)] = 1;
      }
    }
    for (size_t entry = 0; entry < attribute_.exception_count; ++entry) {
      const ExceptionEntry range = attribute_.exception(entry);
      starts_block_[range.start] = starts_block_[range.end] = starts_block_[range.handler] = 1;
    }
  }

  // A block is queued when it is first named, with the stack as it is then, less the top `kept` values.
  uint32_t block_for(uint32_t index, uint32_t subroutine, size_t kept = 0, bool is_catch = false) {
    uint32_t& number =
        subroutine == 0 && !is_catch
            ? method_blocks_[index]
            : other_blocks_.try_emplace({subroutine, (2 * index) + (is_catch ? 1 : 0)}, kNone).first->second;
    const auto values = std::span(stack_.values()).first(stack_.size() - kept);
    if (number == kNone) {
      number = static_cast<uint32_t>(blocks_.size());
      blocks_.push_back({index, subroutine, is_catch, {values.begin(), values.end()}});
      waiting_.emplace(index, number);
    } else if (stack_.numbering() == Numbering::ByValue) {
      needs_slots_ |= !std::ranges::equal(values, blocks_[number].stack, {}, &StackValue::kind, &StackValue::kind);
    }
    return number;
  }

  void append_target(uint32_t block) {
    branches_.push_back({code_.instruction_pc(), code_.pc(), block});
    code_.append_word(0);
  }

  // In bytecode order as far as possible, which keeps forward branches forward.
  uint32_t next_block() {
    while (!waiting_.empty() && blocks_[waiting_.top().second].pc != kNone) waiting_.pop();
    if (successor_ != kNone && prefers_successor_ && blocks_[successor_].pc == kNone) return successor_;
    return waiting_.empty() ? kNone : waiting_.top().second;
  }

  bool translate_body() {
    find_block_starts();
    subroutines_.push_back({});
    if (method_.native_index != 0) try_intrinsic();
    if (method_.holder->super == nullptr && method_.name() == "<init>") code_.emit(Op::RegisterFinalizer, {0});
    for (uint32_t number = block_for(0, 0); number != kNone;) {
      translate_block(number);
      const uint32_t next = next_block();
      if (successor_ != kNone && successor_ != next) {
        code_.emit(Op::Goto);
        append_target(successor_);
      }
      blocks_[number].end_pc = code_.pc();
      if (needs_slots_ || code_.is_too_large() || blocks_.size() > kBlockLimit) return false;
      number = next;
    }
    for (const Branch& branch : branches_) {
      const Block& target = blocks_[branch.block];
      code_.set_word(branch.word_pc, target.pc - branch.instruction_pc);
      if (target.pc <= branch.instruction_pc) code_.add_loop_head({target.pc, target.index});
    }
    std::ranges::sort(coverage_, {},
                      [&](const Coverage& covered) { return Pair(covered.entry, blocks_[covered.block].pc); });
    for (const Coverage& covered : coverage_) {
      const Block& block = blocks_[covered.block];
      code_.add_handler(
          {block.pc, block.end_pc, blocks_[covered.catch_block].pc, attribute_.exception(covered.entry).catch_type});
    }
    return true;
  }

  void find_handlers(uint32_t index) {
    for (uint32_t entry = 0; entry < attribute_.exception_count; ++entry) {
      const ExceptionEntry range = attribute_.exception(entry);
      const auto covers = [&](uint32_t place) { return range.start <= place && place < range.end; };
      if (!covers(index)) continue;
      // A handler that also covers the `jsr` lies outside the subroutine.
      uint32_t owner = subroutine_;
      while (owner != 0 && covers(subroutines_[owner].call_index)) owner = subroutines_[owner].parent;
      coverage_.push_back({entry, block_, block_for(range.handler, owner, stack_.size(), true)});
    }
  }

  void translate_block(uint32_t number) {
    block_ = number;
    subroutine_ = blocks_[number].subroutine;
    successor_ = kNone;
    blocks_[number].pc = code_.pc();
    stack_.restart(blocks_[number].stack);
    uint32_t index = blocks_[number].index;
    if (blocks_[number].is_catch) {
      stack_.emit(Op::Catch, 0);
      return fall_into(index);
    }
    find_handlers(index);
    do {
      code_.set_bytecode_index(index);
      if (probes_) probes_->step(index);
      index = translate_instruction(index);
      if (index == kNone) return;
    } while (starts_block_[index] == 0);
    fall_into(index);
  }

  void fall_into(uint32_t index) { continue_at(index, subroutine_, true); }

  void continue_at(uint32_t index, uint32_t subroutine, bool is_adjacent) {
    // A return is copied rather than jumped to, so that its value need not pass through a temporary.
    if (is_between(code_at(index), Ireturn, Return) && !method_.is(kSynchronized) && may_fuse()) return emit_return();
    stack_.settle();
    successor_ = block_for(index, subroutine);
    prefers_successor_ = is_adjacent;
    // From beyond the test's target, the copy would be a second way into the cycle, which the compiler handles badly.
    const Block& next = blocks_[successor_];
    if (next.taken != kNone && blocks_[next.taken].index > blocks_[block_].index) repeat_loop_test(next);
  }

  // Jumping back to a lone test would cost two dispatches a turn; its negation here costs one.
  void repeat_loop_test(const Block& test) {
    const auto op = static_cast<Op>(code_[test.pc]);
    code_.emit(Op::IfIntEqual + ((op - Op::IfIntEqual) ^ 1));
    uint32_t pc = test.pc + 1;
    for (const char operand : info_of(op).operands) {
      for (int units = operand == 'i' ? 2 : operand == 't' ? 0 : 1; units > 0; --units) code_.append(code_[pc++]);
    }
    append_target(test.not_taken);
    successor_ = test.taken;
    prefers_successor_ = false;
  }

  // Returns the index of the next instruction, or kNone if the block has ended.
  uint32_t translate_instruction(uint32_t index) {
    const Bytecode code = code_at(index);
    const uint32_t next = next_index(index);
    if (is_between(code, Iload, Aload3) || is_between(code, Istore, Astore3) || code == Iinc || code == Ret ||
        code == Wide) {
      return access_local(&attribute_.bytecode[index]) ? next : kNone;
    }
    if (code == Lcmp && starts_block_[next] == 0 && is_between(code_at(next), Ifeq, Ifle) && may_fuse()) {
      branch(next, Op::IfLongEqual + (code_at(next) - Ifeq), 2);
      return kNone;
    }
    if (is_between(code, Ifeq, Return) || is_between(code, Ifnull, JsrW) || code == Athrow) {
      end_block(code, index);
      return kNone;
    }
    if (probes_) {
      probes_->surround(&attribute_.bytecode[index], [&] { operations_.translate(&attribute_.bytecode[index]); });
    } else {
      operations_.translate(&attribute_.bytecode[index]);
    }
    return next;
  }

  // Returns whether the block goes on.
  bool access_local(const uint8_t* at) {
    const auto [code, local] = local_operand(at);
    if (code == Ret) {
      uint32_t left = subroutine_;
      while (left != 0 && std::ranges::count(subroutines_[left].address_locals, local) == 0)
        left = subroutines_[left].parent;
      continue_at(subroutines_[left].return_index, subroutines_[left].parent, true);
      return false;
    }
    if (code == Iinc) {
      stack_.detach(locals_[local]);
      code_.emit(Op::AddIntImmediate, {locals_[local], locals_[local]});
      const bool is_wide = static_cast<Bytecode>(*at) == Wide;
      code_.append_word(is_wide ? static_cast<int16_t>(read_u16(at + 4)) : static_cast<int8_t>(at[2]));
    } else if (code <= Aload) {
      stack_.push({.kind = static_cast<Kind>("IJFDA"[code - Iload]), .place = locals_[local]});
    } else {
      if (stack_.peek().subroutine != 0) subroutines_[stack_.peek().subroutine].address_locals.push_back(local);
      stack_.store_local(locals_[local]);
    }
    return true;
  }

  void end_block(Bytecode code, uint32_t index) {
    if (is_between(code, Ireturn, Return)) return emit_return();
    if (is_between(code, Ifeq, Ifle)) {
      stack_.push_constant(Kind::Int, 0);
      return compare_ints(index, code - Ifeq);
    }
    if (is_between(code, IfIcmpeq, IfIcmple)) return compare_ints(index, code - IfIcmpeq);
    switch (code) {
      case IfAcmpeq: return branch(index, Op::IfSame, 2);
      case IfAcmpne: return branch(index, Op::IfNotSame, 2);
      case Ifnull: return branch(index, Op::IfNull, 1);
      case Ifnonnull: return branch(index, Op::IfNotNull, 1);
      case Goto:
      case GotoW: return continue_at(branch_target(attribute_.bytecode, index), subroutine_, false);
      case Jsr:
      case JsrW: return call_subroutine(index);
      case Athrow: return stack_.emit(Op::Throw, 1);
      default: return emit_switch(index);
    }
  }

  void compare_ints(uint32_t index, int condition) {
    if (stack_.peek(1).is_constant) {
      constexpr int kMirrored[] = {0, 1, 4, 5, 2, 3};
      stack_.swap();
      condition = kMirrored[condition];
    }
    if (!stack_.peek().is_constant) return branch(index, Op::IfIntEqual + condition, 2);
    const int64_t immediate = stack_.pop().bits;
    branch(index, Op::IfIntEqualImmediate + condition, 1, immediate);
  }

  // The inputs get their registers only after the rest is settled, so that no constant lands where that belongs.
  void branch(uint32_t index, Op op, size_t input_count, std::optional<int64_t> immediate = {}) {
    stack_.settle(input_count);
    stack_.emit(op, input_count);
    if (immediate) code_.append_word(static_cast<uint32_t>(*immediate));
    const uint32_t taken = block_for(branch_target(attribute_.bytecode, index), subroutine_);
    append_target(taken);
    successor_ = block_for(next_index(index), subroutine_);
    prefers_successor_ = true;
    if (code_.instruction_pc() == blocks_[block_].pc && stack_.size() == 0 && blocks_[block_].stack.empty()) {
      blocks_[block_].taken = taken;
      blocks_[block_].not_taken = successor_;
    }
  }

  void emit_switch(uint32_t index) {
    const SwitchTable table(attribute_.bytecode, index);
    const bool is_dense = code_at(index) == Tableswitch;
    stack_.settle(1);
    stack_.emit(is_dense ? Op::TableSwitch : Op::LookupSwitch, 1);
    append_target(block_for(table.default_target(), subroutine_));
    code_.append_word(table.size());
    for (uint32_t position = 0; position < table.size(); ++position) {
      if (!is_dense || position == 0) code_.append_word(static_cast<uint32_t>(table.key(position)));
      append_target(block_for(table.target(position), subroutine_));
    }
  }

  void call_subroutine(uint32_t index) {
    const uint32_t entry = branch_target(attribute_.bytecode, index);
    // Subroutines cannot recurse, so one that is still on the chain was left by a jump or an exception.
    uint32_t parent = subroutine_;
    for (uint32_t outer = subroutine_; outer != 0; outer = subroutines_[outer].parent) {
      if (subroutines_[outer].entry_index == entry) parent = subroutines_[outer].parent;
    }
    const auto [call, is_new] = calls_.try_emplace({parent, index}, static_cast<uint32_t>(subroutines_.size()));
    if (is_new) subroutines_.push_back({parent, entry, index, next_index(index), {}});
    stack_.push({.kind = Kind::Reference, .is_constant = true, .subroutine = call->second});
    continue_at(entry, call->second, true);
  }

  using Pair = std::pair<uint32_t, uint32_t>;

  Method& method_;
  const CodeAttribute attribute_;
  const Locals locals_;
  const uint32_t local_count_;
  CodeBuffer code_;
  OperandStack stack_;
  Operations operations_;
  std::optional<Probes> probes_;

  std::vector<uint8_t> starts_block_;
  std::vector<Block> blocks_;
  std::vector<uint32_t> method_blocks_;  // By index, for the ordinary blocks outside any subroutine.
  std::map<Pair, uint32_t> other_blocks_;
  std::priority_queue<Pair, std::vector<Pair>, std::greater<>> waiting_;
  std::vector<Subroutine> subroutines_;
  std::map<Pair, uint32_t> calls_;  // From the calling subroutine and the `jsr`, to the subroutine.
  std::vector<Branch> branches_;
  std::vector<Coverage> coverage_;

  uint32_t block_ = 0;
  uint32_t subroutine_ = 0;
  uint32_t successor_ = kNone;  // Where the block goes on; it takes a Goto unless that block comes next.
  bool prefers_successor_ = false;
  bool needs_slots_ = false;
};

const RegisterCode* translate_afresh(Method& method, const CodeAttribute& attribute) {
  LOG(Info, Interpreter, "Translating {}", qualified_name(method));
  Translator usual(method, attribute, Numbering::ByValue);
  const RegisterCode* code = usual.run();
  return usual.needs_slots() ? Translator(method, attribute, Numbering::BySlot).run() : code;
}

}  // namespace

const RegisterCode* translate(Method& method) {
  if (const RegisterCode* code = load_acquire(method.code)) return code;
  const bool has_bytecode = runs_bytecode(method);
  const Bytes stored = has_bytecode ? stored_form_of(method) : Bytes();
  const RegisterCode* code =
      !stored.empty()
          ? adopt_form(method, stored)
          : translate_afresh(method, has_bytecode ? method.holder->image->code(method.image()) : CodeAttribute{});
  if (code != nullptr && matches_method_pattern(options.PrintRegisterForm, method.holder->name(), method.name())) {
    write_output(print_register_code(method));
  }
  return code;
}

}  // namespace dewar
