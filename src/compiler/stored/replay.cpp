// Takes the steps in order, and stops at the first whose answer is missing or different. A Program gives most answers,
// and gathers the assumptions, just as it did for the compiler.
#include "compiler/stored/replay.h"

#include <algorithm>
#include <bit>

#include "base/log.h"
#include "compiler/backend/machine.h"
#include "compiler/code/code_cache.h"
#include "compiler/listing.h"
#include "compiler/program.h"
#include "compiler/stored/class_index.h"
#include "compiler/stored/early_resolution.h"
#include "compiler/stored/format.h"
#include "compiler/stored/notes.h"
#include "compiler/stored_code.h"
#include "runtime/classes/constants.h"
#include "runtime/classes/resolution.h"
#include "runtime/natives.h"

namespace dewar::compiler {
namespace {

constexpr size_t kArenaBytes = 16 * kKiB;  // Enough for most; on the stack.

struct Answer {
  void* result = nullptr;
  uint64_t detail = 0;
};
using Reply = std::optional<Answer>;

Reply some(void* result) { return result != nullptr ? Reply(Answer{result}) : std::nullopt; }
Reply some(Method* method) { return method != nullptr ? Reply({method->holder.get(), method->index()}) : std::nullopt; }
Reply some(const std::optional<KnownValue>& value) {
  return value ? Reply({value->object, static_cast<uint64_t>(value->bits)}) : std::nullopt;
}
Reply once(bool has_happened) { return has_happened ? Reply(Answer{}) : std::nullopt; }
// For a step whose detail is 0, and whose answer will not change.
Answer always(bool is_true) { return {.detail = is_true ? 0U : 1U}; }

const LinkedCall* linked_call(Class* from, uint32_t operand) {
  const auto place = std::bit_cast<SitePlace>(operand);
  if (place.method == kByConstant) return peek_polymorphic_call(from, place.number);
  const Method& method = from->methods[place.method];
  if (load_acquire(method.code) == nullptr) return nullptr;
  const Site& site = method.sites.get()[place.number];
  return load_acquire(site.link) != 0 ? site.as<LinkedCall>() : nullptr;
}

std::string_view declared_name(const Class& from, uint32_t place) {
  const std::string_view rest = from.image->text(place >> 16).substr(place & UINT16_MAX);
  return class_name_of(rest.substr(0, rest.find(';') + 1));
}

class Replay {
 public:
  Replay(Thread& thread, Method& method, Bytes version)
      : method_(method),
        program_(thread, method),
        reader_(version),
        early_(thread, last_loader_to_ask(method, reader_.effort)) {}

  ReplayOutcome run() {
    uint64_t count = reader_.number();
    slots_.reserve(count + 1);
    slots_.push_back(nullptr);
    for (; count > 0; --count) {
      const ReplayStep step = read_step();
      const Reply reply = asks_object(step.query) ? ask_object(step) : ask_class(step);
      if (reply && accept(step, *reply)) continue;
      // A handle's form is replaced when it is compiled or customised.
      const bool is_final = reply && step.query != Query::FormTarget;
      LOG(Debug, Cache, "{}: stored {} code {} {}", title_of(method_, reader_.entry_pc), name_of(reader_.effort),
          is_final ? "refused by" : "waits for", describe(step));
      return is_final ? ReplayOutcome::Refused : ReplayOutcome::NotYet;
    }
    if (!is_storing_code) return ReplayOutcome::Refused;  // An agent has come meanwhile.
    const auto code = install(read_artefact());
    LOG(Debug, Cache, "{}: stored {} code {}", title_of(method_, reader_.entry_pc), name_of(reader_.effort),
        code ? "installed" : "refused late");
    if (!code) return ReplayOutcome::Refused;
    show_code(**code);
    return ReplayOutcome::Installed;
  }

 private:
  ReplayStep read_step() {
    const uint64_t first = reader_.number();
    const auto next = [&] { return static_cast<uint32_t>(reader_.number()); };
    return {static_cast<Query>(first & ((1 << kQueryBits) - 1)),
            static_cast<uint8_t>(first >> kQueryBits),
            next(),
            next(),
            next(),
            next(),
            reader_.number()};
  }

  Class* class_in(uint32_t slot) { return static_cast<Class*>(slots_[slot]); }

  Reply ask_assumption(const ReplayStep& step, Class* subject) {
    Assumption assumption{.kind = static_cast<Assumption::Kind>(step.variant), .klass = subject};
    if (subject == nullptr) {
      assumption.feature = static_cast<CpuFeature>(step.operand);
    } else if (step.operand != 0) {
      assumption.method = &subject->methods[step.operand - 1];
    }
    if (assumption.kind == Assumption::Kind::Initialized) return once(program_.is_initialized(subject));
    program_.assume(assumption);
    return always(holds_now(assumption));
  }

  Reply ask_class(const ReplayStep& step) {
    Class* subject = class_in(step.subject);
    Class* second = class_in(step.second);
    switch (step.query) {
      case Query::Holder: return some(method_.holder.get());
      case Query::Primitive: return some(primitive_class(static_cast<BasicType>(step.operand)));
      case Query::ArchivedClass: {
        const Bytes name = reader_.run();
        return some(early_.archived_class(static_cast<Loader::Kind>(step.operand),
                                          {reinterpret_cast<const char*>(name.data()), name.size()}));
      }
      case Query::AnyClass: {
        const Loader* const by_hint[] = {nullptr, method_.holder->loader, bootstrap_loader(), system_loader()};
        return some(find_class_by_key(step.operand, MapReader(reader_).fixed<Identity>(), by_hint[step.variant]));
      }
      case Query::Assumption: return ask_assumption(step, subject);
      case Query::Supertype: return some(supertype_at(*subject, step.operand));
      case Query::Component: return some(subject->component.get());
      case Query::ArrayClass: return some(early_.array_class(subject));
      case Query::ClassConstant: return some(early_.class_constant(subject, step.operand, step.variant != 0));
      case Query::DeclaredClass:
        return some(
            early_.class_named(naming_loader(*subject), declared_name(*subject, step.operand), step.variant != 0));
      case Query::IsSubtype: return Answer{.detail = subject->is_subtype_of(second) ? 1U : 0U};
      case Query::SameLoader: return always(subject->loader == second->loader);
      case Query::SamePackage: return always(is_same_package(subject, second));
      case Query::Nestmates: return once(early_.are_nestmates(subject, second));
      case Query::LoadersAgree: return once(early_.loaders_agree(subject, step.operand, *second));
      case Query::LeafBuiltin: return always(binding_of(subject->methods[step.operand]).leaf != nullptr);
      case Query::Sites:
        return once(load_acquire(subject->state) != ClassState::Loaded &&
                    translate(subject->methods[step.operand]) != nullptr);
      case Query::Mirror: return some(program_.mirror(subject));
      case Query::ObjectConstant: {
        Root* root = peek_constant(subject, step.operand);
        return root != nullptr ? Reply({program_.rooted_object(root, subject)}) : std::nullopt;
      }
      default: {
        const LinkedCall* call = linked_call(subject, step.operand);
        if (call == nullptr) return std::nullopt;
        if (step.query == Query::Adapter) return some(call->adapter.get());
        return Answer{call->appendix != nullptr ? program_.rooted_object(call->appendix, subject) : nullptr,
                      call->appendix != nullptr};
      }
    }
  }

  Reply ask_object(const ReplayStep& step) {
    auto* subject = static_cast<Handle*>(slots_[step.subject]);
    switch (step.query) {
      case Query::Field: return some(program_.constant_field(subject, class_in(step.second)->fields[step.operand]));
      case Query::Element:
        return some(program_.constant_element(subject, step.operand, static_cast<BasicType>(step.variant)));
      case Query::Length: return Answer{.detail = static_cast<uint64_t>(*program_.length_of(subject))};
      case Query::ClassOfObject: return some(subject->klass);
      case Query::ClassOfMirror: return some(program_.class_of_mirror(subject));
      case Query::MemberTarget: return some(program_.member_target(subject));
      default: return some(program_.form_target(subject));
    }
  }

  bool accept(const ReplayStep& step, const Answer& answer) {
    if (answer.detail != step.detail) return false;
    if (step.result < slots_.size()) return slots_[step.result] == answer.result;
    if (answer.result == nullptr) return false;
    if (gives_object(step.query)) {
      if (std::ranges::find(slots_, answer.result) != slots_.end()) return false;
    } else {
      // Classes of one identity are told apart by steps of their own.
      auto* klass = static_cast<Class*>(answer.result);
      if (identity_of(*klass) != reader_.fixed<Identity>()) {
        notes_of(method_).changed_class = klass->id;
        return false;
      }
      program_.hold(klass);
    }
    slots_.push_back(answer.result);
    return true;
  }

  std::string describe(const ReplayStep& step) {
    if (step.subject == 0) return std::string(name_of(step.query));
    const Class& subject =
        asks_object(step.query) ? *static_cast<Handle*>(slots_[step.subject])->klass : *class_in(step.subject);
    std::string text = format("{} of {}", name_of(step.query),
                              external_name(step.query == Query::Field ? *class_in(step.second) : subject));
    if (step.query == Query::Field) return format("{}: {}", text, class_in(step.second)->fields[step.operand].name());
    if (step.query == Query::ClassConstant) return format("{}: {}", text, subject.image->indirect_text(step.operand));
    if (step.query == Query::DeclaredClass) return format("{}: {}", text, declared_name(subject, step.operand));
    if (step.query != Query::Assumption) return text;
    if (step.operand != 0) return format("{}: {} is not overridden", text, subject.methods[step.operand - 1].name());
    const bool is_initialization = static_cast<Assumption::Kind>(step.variant) == Assumption::Kind::Initialized;
    return format("{}: it {}", text, is_initialization ? "is initialised" : "has no subclass");
  }

  Symbol read_symbol() {
    const auto kind = reader_.fixed<Symbol::Kind>();
    const auto subject_is = reader_.fixed<Symbol::Subject>();
    void* slot = slots_[reader_.number()];
    const uint64_t number = reader_.number();
    switch (subject_is) {
      case Symbol::Subject::Class: return {kind, static_cast<Class*>(slot)};
      case Symbol::Subject::Method: return {kind, &static_cast<Class*>(slot)->methods[number]};
      case Symbol::Subject::Object: return {kind, static_cast<Handle*>(slot)};
      default: return {kind, static_cast<Symbol::Number>(number)};
    }
  }

  template <typename T, typename Read>
  void read_list(List<T>& list, const Read& read) {
    uint64_t count = reader_.number();
    for (list.reserve(count); count > 0; --count) list.push_back(read());
  }

  Artefact read_artefact() {
    Artefact artefact{.method = &method_, .entry_pc = reader_.entry_pc, .effort = reader_.effort};
    List<Symbol> symbols;
    read_list(symbols, [&] { return read_symbol(); });
    artefact.map_symbols.assign(symbols.data(), symbols.data() + reader_.number());
    artefact.frame_bytes = reader_.number();
    uint32_t offset = 0;
    read_list(artefact.relocations, [&] { return Relocation{offset += reader_.number(), symbols[reader_.number()]}; });
    offset = 0;
    read_list(artefact.exits,
              [&] { return ExitEntry{offset += reader_.number(), static_cast<uint32_t>(reader_.number())}; });
    const Bytes maps = reader_.run();
    artefact.stored_maps = maps.data();
    artefact.code = reader_.run();
    artefact.assumptions = program_.assumptions();
    artefact.mortal_classes = program_.mortal_classes();
    return artefact;
  }

  Method& method_;
  Program program_;
  VersionReader reader_;
  EarlyResolver early_;
  List<void*> slots_;
};

[[gnu::noinline]] ReplayOutcome replay_in_arena(Thread& thread, Method& method, Bytes version) {
  alignas(8) char memory[kArenaBytes];
  const Arena arena(memory);
  return Replay(thread, method, version).run();
}

}  // namespace

ReplayOutcome replay(Thread& thread, Method& method, Bytes version) {
  note_reading_of_stored_code();
  const bool has_room = address_of(__builtin_frame_address(0)) - kArenaBytes > thread.true_native_limit;
  return has_room ? replay_in_arena(thread, method, version) : ReplayOutcome::NotYet;
}

}  // namespace dewar::compiler
