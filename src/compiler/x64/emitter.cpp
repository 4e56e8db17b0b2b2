// The frame, control flow, calls and exits.
#include "compiler/x64/emitter.h"

#include <algorithm>

#include "compiler/code/routines.h"

namespace dewar::compiler {
namespace {

// The room below the stack's limit covers a frame of the first size; a larger one is checked whole.
constexpr uint32_t kSmallFrameBytes = kKiB;
constexpr uint32_t kMostFrameBytes = 32 * kKiB;
constexpr size_t kMostCodeBytes = 4 * kMiB;

}  // namespace

bool generate_code(const Graph& graph, const Allocation& allocation, bool has_flexible_shifts, Artefact& artefact) {
  // Most code fits the first buffer.
  for (size_t size = (64 * size_t{graph.node_count()}) + kKiB; size <= kMostCodeBytes * 4; size *= 8) {
    Artefact attempt = artefact;
    const std::span buffer(ArenaAllocator<uint8_t>::allocate(size), size);
    Xbyak::ClearError();
    Emitter emitter(buffer, graph, allocation, has_flexible_shifts, attempt);
    emitter.emit_method();
    if (Xbyak::GetError() == Xbyak::ERR_CODE_IS_TOO_BIG) continue;
    if (Xbyak::GetError() != 0) fatal(Xbyak::ConvertErrorToString(Xbyak::GetError()));
    artefact = std::move(attempt);
    artefact.code = buffer.first(emitter.offset());
    return artefact.code.size() <= kMostCodeBytes && artefact.frame_bytes <= kMostFrameBytes;
  }
  return false;
}

Emitter::Emitter(std::span<uint8_t> buffer, const Graph& graph, const Allocation& allocation, bool has_flexible_shifts,
                 Artefact& artefact)
    : Assembler(buffer.data(), buffer.size()),
      graph_(graph),
      allocation_(allocation),
      layout_(graph, allocation),
      has_flexible_shifts_(has_flexible_shifts),
      artefact_(artefact),
      maps_(allocation, artefact),
      block_targets_(make_array<Target>(graph.blocks.size())) {}

void Emitter::emit_method() {
  emit_prologue();
  for (size_t position = 0; position < layout_.order.size(); ++position) {
    next_block_ = position + 1 < layout_.order.size() ? layout_.order[position + 1] : nullptr;
    emit_block(*layout_.order[position]);
  }
  for (const Deferred& deferred : deferred_) {
    bind(*deferred.start);
    placed_ = deferred.placed;
    deferred.emit(deferred.closure);
  }
  for (const auto& [map_offset, target] : landing_pads_) maps_.set_landing_pad(map_offset, target->offset);
  emit_literals();
}

void Emitter::emit_literals() {
  // Room to trap the last return.
  for (size_t count = 0; count < kReturnTrapBytes; ++count) int3();
  for (auto& [bits, target] : literals_) {
    while (offset() % 8 != 0 && Xbyak::GetError() == 0) int3();
    bind(target);
    dq(bits);
  }
}

// A method that calls no other cannot recurse, and its loops poll, so it needs no check.
void Emitter::emit_prologue() {
  uint16_t call_effects = 0;
  for (const Block* block : graph_.blocks) {
    for (const Node* each : block->nodes) call_effects |= each->does(kCalls) ? each->effects() : 0;
  }
  const uint32_t bytes = artefact_.frame_bytes =
      8 * (call_effects != 0 ? allocation_.frame_words | 1 : allocation_.frame_words);
  if (artefact_.entry_pc == kMethodEntry && ((call_effects & kSafepoint) != 0 || bytes > kSmallFrameBytes)) {
    if (bytes > kSmallFrameBytes) lea(r11, ptr[rsp - bytes]);
    cmp(bytes > kSmallFrameBytes ? r11 : rsp, thread_word(offsetof(Thread, native_limit)));
    start_far_jump(Flags::BelowOrEqual);
    dd(0);
    relocate({Symbol::Kind::Stub, Stub::InterpreterEntry});
  }
  if (bytes != 0) sub(rsp, bytes);
}

void Emitter::emit_block(const Block& block) {
  block_ = &block;
  if (layout_.is_aligned[block.id]) nop((0 - offset()) % 16);
  bind(block_targets_[block.id]);
  const PlacedBlock& placed = allocation_.blocks[block.id];
  for (size_t number = 0; number < block.phis.size(); ++number) {
    if (placed.phis[number] != kHome) finish_definition(block.phis[number], placed.phis[number]);
  }
  for (const PlacedNode& each : placed.nodes) {
    placed_ = &each;
    emit_moves(each.before, false);
    emit_node();
    if (each.result != kHome) finish_definition(each.node, each.result);
  }
}

void Emitter::finish_definition(const Node* value, Location location) {
  const Home& home = allocation_.homes[value->id];
  if (home.is_address && value->kind == Kind::Int && (value->is(Opcode::Parameter) || value->does(kCalls))) {
    mov(general(location, Kind::Int), general(location, Kind::Int));
  }
  if (home.is_written_at_definition) transfer({{location}, place_of(value, kHome), value->kind, vector_bytes(*value)});
}

void Emitter::emit_node() {
  const Node& current = node();
  if (current.does(kEnds)) return emit_control();
  if (current.does(kCalls)) return emit_call();
  if (current.is_vector() || current.is(Opcode::FirstLane)) return emit_vector();
  switch (current.op) {
    case Opcode::EndVectors: return vzeroupper();
    case Opcode::Parameter:
      if (const int64_t index = current.value - std::ssize(kArgumentRegisters); index >= 0) {
        mov(out(), slot_address((artefact_.frame_bytes / 8) + 1 + index));
      }
      return;
    case Opcode::Convert:
    case Opcode::Narrow:
    case Opcode::Reinterpret: return emit_conversion();
    case Opcode::Compare: return emit_three_way_comparison();
    case Opcode::Boolean: return emit_boolean();
    case Opcode::Select: return emit_select();
    case Opcode::Guard: return emit_guard();
    case Opcode::Load: return emit_load();
    case Opcode::Store: return emit_store();
    case Opcode::Exchange:
    case Opcode::FetchAdd:
    case Opcode::CompareExchange: return emit_atomic();
    case Opcode::Fence: return emit_fence();
    case Opcode::KeepAlive: return;
    case Opcode::CurrentThread:
      return mov(out(),
                 thread_word(current.kind == Kind::Long ? offsetof(Thread, details) : offsetof(Thread, java_thread)));
    case Opcode::ClassOf: return load_class(out64(), in64(0));
    case Opcode::TakeException:
      mov(out(), thread_word(offsetof(Thread, pending_exception)));
      return mov(thread_word(offsetof(Thread, pending_exception)), 0);
    case Opcode::New:
    case Opcode::NewArray: return emit_allocation();
    case Opcode::IdentityHash: return emit_identity_hash();
    case Opcode::Poll:
      cmp(rsp, thread_word(offsetof(Thread, native_limit)));
      return call_exit_if(Flags::BelowOrEqual, Stub::Poll, true);
    case Opcode::Heat:
      mov(r10d, kPlaceholder);
      relocate({Symbol::Kind::Record, current.method});
      add(word[r10 + offsetof(Method, heat)], current.value);
      return call_exit_if(Flags::Below, Stub::Heat, current.trap == Trap::Improved);
    case Opcode::Count: mov(r10, current.value); return inc(dword[r10]);
    case Opcode::MonitorEnter:
    case Opcode::MonitorExit: return emit_locking();
    default: return current.is_floating() ? emit_float() : emit_integer();
  }
}

Target& Emitter::target_of(size_t successor) {
  return block_targets_[layout_.destinations[block_->successors[successor]->id]->id];
}

void Emitter::go_to(size_t successor) {
  if (layout_.destinations[block_->successors[successor]->id] != next_block_) jump(target_of(successor));
}

void Emitter::emit_control() {
  const Node& current = node();
  const auto leave_frame = [&] {
    if (artefact_.frame_bytes != 0) add(rsp, artefact_.frame_bytes);
  };
  const bool throws = (current.is(Opcode::Unwind) || current.is(Opcode::Deoptimize)) && !current.inputs.empty();
  if (throws) mov(thread_word(offsetof(Thread, pending_exception)), in64(0));
  switch (current.op) {
    case Opcode::Jump: emit_moves(allocation_.blocks[block_->id].leaving, true); return go_to(0);
    case Opcode::CallOutcome: return go_to(1);
    case Opcode::Branch: return emit_branch();
    case Opcode::Switch: return emit_switch();
    case Opcode::Return:
      if (!current.inputs.empty()) load_input(kResultRegister, 0);
      leave_frame();
      return ret();
    case Opcode::Unwind:
      leave_frame();
      start_far_jump(Flags::Always);
      dd(0);
      return relocate({Symbol::Kind::Stub, Stub::Throw});
    case Opcode::Deoptimize: return call_exit(Stub::Deoptimize);
    default: return ud2();
  }
}

void Emitter::emit_branch() {
  const Flags holds = emit_test(target_of(0), target_of(1));
  const bool first_is_near = layout_.destinations[block_->successors[0]->id] == next_block_ ||
                             (block_->successors[1]->is_cold && !block_->successors[0]->is_cold);
  jump(target_of(first_is_near ? 1 : 0), first_is_near ? !holds : holds);
  go_to(first_is_near ? 0 : 1);
}

void Emitter::emit_switch() { emit_search(in64(0).cvt32(), *node().cases); }

// A table for each dense run of cases, and a binary search among the runs.
void Emitter::emit_search(const Xbyak::Reg32& key, std::span<const SwitchCase> cases) {
  const int64_t spread = int64_t{cases.back().key} - cases.front().key;
  if (cases.size() <= 3) {
    for (const SwitchCase& each : cases) {
      cmp(key, each.key);
      jump(target_of(each.successor), Flags::Equal);
    }
    return jump(target_of(0));
  }
  if (spread >= 4 * std::ssize(cases)) {
    Target upper;
    const size_t middle = cases.size() / 2;
    cmp(key, cases[middle].key);
    jump(upper, Flags::GreaterOrEqual);
    emit_search(key, cases.first(middle));
    bind(upper);
    return emit_search(key, cases.subspan(middle));
  }
  mov(r10d, key);
  if (cases.front().key != 0) sub(r10d, cases.front().key);
  cmp(r10d, spread);
  jump(target_of(0), Flags::Above);
  const std::span<Target*> entries = make_array(spread + 1, &target_of(0));
  for (const SwitchCase& each : cases) entries[int64_t{each.key} - cases.front().key] = &target_of(each.successor);
  lea(r11, ptr[rip]);
  refer_to(defer([this, entries] {
    const uint32_t table = offset();
    for (const Target* entry : entries) dd(entry->offset - table);
  }));
  movsxd(r10, dword[r11 + r10 * 4]);
  add(r10, r11);
  jmp(r10);
}

// As Stub::SelectMethod. A hot call makes the first probe itself.
void Emitter::emit_selection() {
  if (!is_hot()) return call_stub(Stub::SelectMethod);
  auto* selected = make<Target>();
  load_class(r10, rdi);
  start_probe(r10, rax);
  read_probe(r10, rax, rax);
  jump(defer([this, selected] {
         call_stub(Stub::SelectMethod);
         jump(*selected);
       }),
       Flags::NotEqual);
  shr(rax, 32);
  bind(*selected);
}

void Emitter::emit_call() {
  const Node& current = node();
  transfers_.clear();
  uint32_t words = 0;
  for (size_t position = 0; position < current.inputs.size(); ++position) {
    const Location location = argument_location(current, position);
    transfers_.push_back(
        {operand_place(position), {location, location == kHome ? words++ : Home::kNoSlot}, input(position)->kind});
  }
  transfer_all(transfers_);
  const auto load_symbol = [&](const Xbyak::Reg32& to, Symbol symbol) {
    mov(to, kPlaceholder);
    relocate(symbol);
  };
  const Symbol routine{Symbol::Kind::Routine, static_cast<Routine>(current.value)};
  std::optional<Stub> stub;
  switch (current.op) {
    case Opcode::CallLeaf: mov(rdi, r15); [[fallthrough]];
    case Opcode::CallBuiltin:
      call(absolute(kPlaceholder));
      return relocate(current.is(Opcode::CallLeaf) ? routine : Symbol(Symbol::Kind::Builtin, current.method));
    case Opcode::CallNative:
      stub = pass_jni_arguments();
      if (stub) break;
      stub = Stub::CallRoutine;
      mov(rsi, rsp);
      load_symbol(edx, {Symbol::Kind::Record, current.method});
      load_symbol(eax, {Symbol::Kind::Routine, Routine::CallNative});
      break;
    case Opcode::CopyElements:
      call(absolute(kPlaceholder));
      return relocate({Symbol::Kind::Routine, Routine::CopyElements});
    case Opcode::CallRoutine:
      stub = Stub::CallRoutine;
      load_symbol(eax, routine);
      break;
    case Opcode::CallDirect: load_symbol(eax, {Symbol::Kind::Record, current.method}); break;
    case Opcode::CallVirtual:
      load_class(rax, rdi);
      mov(eax, dword[rax + sizeof(Class) + size_t{4} * current.method->vtable_index]);
      break;
    case Opcode::CallInterface:
      load_symbol(r11d, {Symbol::Kind::Record, current.method});
      if (current.has(kAnyAccess)) or_(r11d, kAnyAccessKey);
      emit_selection();
      break;
    default:
      // Two returns may be no closer than the trap that is written at one.
      mov(eax, eax);
  }
  if (stub) {
    call_stub(*stub);
  } else {
    call(qword[rax + offsetof(Method, entry)]);
  }
  const bool has_landing_pad = placed_[1].node->is(Opcode::CallOutcome);
  const uint32_t map_offset =
      maps_.write(*placed_, has_landing_pad ? MapWriter::Exit::WithLandingPad : MapWriter::Exit::Plain);
  note_exit(offset(), map_offset);
  if (has_landing_pad) landing_pads_.emplace_back(map_offset, &target_of(0));
}

// Of the last four bytes.
void Emitter::relocate(Symbol symbol) { artefact_.relocations.push_back({offset() - 4, symbol}); }

void Emitter::call_stub(Stub stub) {
  db(0xe8);
  dd(0);
  relocate({Symbol::Kind::Stub, stub});
}

void Emitter::note_exit(uint32_t return_offset, uint32_t map_offset) {
  artefact_.exits.push_back({return_offset, map_offset});
}

void Emitter::call_exit(Stub stub) {
  call_stub(stub);
  note_exit(offset(), maps_.write(*placed_));
}

// With `may_leave`, the frame deoptimises if the stub gives anything but 0.
void Emitter::call_exit_if(Flags when, Stub stub, bool may_leave) {
  auto* resume = make<Target>();
  jump(defer([this, resume, stub, may_leave] {
         call_exit(stub);
         if (!may_leave) return jump(*resume);
         test(r10d, r10d);
         jump(*resume, Flags::Equal);
         call_exit(Stub::Deoptimize);
       }),
       when);
  bind(*resume);
}

Target& Emitter::deoptimization() {
  const uint32_t map_offset = maps_.write(*placed_);
  if (std::exchange(last_deoptimization_map_, map_offset) != map_offset) {
    last_deoptimization_ = &defer([this, map_offset] {
      call_stub(Stub::Deoptimize);
      note_exit(offset(), map_offset);
    });
  }
  return *last_deoptimization_;
}

// Of the next instruction.
void Emitter::note_possible_fault() {
  if (node().snapshot != nullptr) note_exit(fault_exit_of(offset()), maps_.write(*placed_, MapWriter::Exit::Fault));
}

}  // namespace dewar::compiler
