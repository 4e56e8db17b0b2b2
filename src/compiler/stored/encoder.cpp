// Numbers the journal's classes and objects, and adds steps for what the compiler read from their records.
#include "compiler/stored/encoder.h"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/program.h"
#include "compiler/stored/class_index.h"
#include "compiler/stored/format.h"
#include "runtime/classes/records.h"

namespace dewar::compiler {
namespace {

// Whether another loader could define a class just like it.
bool may_have_twin(const Class& klass) {
  return klass.image != nullptr && (klass.is_hidden || !klass.loader->is_bootstrap());
}

class Encoder {
 public:
  explicit Encoder(const Journal& journal) : journal_(journal) {}

  std::optional<std::vector<uint8_t>> encode(const Artefact& artefact) {
    add({.query = Query::Holder, .result = artefact.method->holder.get()});
    for (const Fact& fact : journal_.facts()) add(fact);
    for (const Symbol& symbol : artefact.map_symbols) add_symbol(symbol);
    ByteWriter rest;
    rest.number(artefact.map_symbols.size());
    rest.number(artefact.frame_bytes);
    rest.number(artefact.relocations.size());
    uint32_t last = 0;
    for (const Relocation& relocation : artefact.relocations) {
      rest.number(relocation.offset - std::exchange(last, relocation.offset));
      const auto found = symbol_numbers_.find({relocation.symbol.kind, relocation.symbol.subject});
      rest.number(found != symbol_numbers_.end() ? found->second : add_symbol(relocation.symbol));
    }
    rest.number(artefact.exits.size());
    last = 0;
    for (const ExitEntry& exit : artefact.exits) {
      rest.number(exit.return_offset - std::exchange(last, exit.return_offset));
      rest.number(exit.map_offset);
    }
    rest.run(artefact.maps);
    rest.run(artefact.code);
    add_relations();
    if (!is_complete_) return std::nullopt;

    ByteWriter version;
    version.fixed(compilation_context());
    version.fixed(artefact.effort);
    version.number(artefact.entry_pc + 1);
    version.number(known_steps_.size());
    version.raw(steps_.bytes);
    version.number(symbol_count_);
    version.raw(symbols_.bytes);
    version.raw(rest.bytes);
    return std::move(version.bytes);
  }

 private:
  void add(const Fact& fact) {
    ReplayStep step{.query = fact.query, .variant = fact.variant, .operand = fact.operand, .detail = fact.detail};
    step.subject = asks_object(fact.query) ? slot_of_object(fact.subject) : slot_of_class(fact.subject);
    step.second = slot_of_class(fact.second);
    // The bootstrap loader has one class of each name.
    if (fact.query == Query::IsSubtype && (step.subject == step.second || !may_have_twin(*as_class(fact.second))))
      return;
    bool is_new = false;
    if (fact.result != nullptr) {
      const auto entry = slots_.try_emplace(fact.result, slots_.size() + 1);
      step.result = entry.first->second;
      is_new = entry.second;
    }
    if (!known_steps_.insert(step).second) return;
    steps_.number(static_cast<uint32_t>(step.query) | (step.variant << kQueryBits));
    for (const uint64_t field : {step.subject, step.second, step.operand, step.result}) steps_.number(field);
    steps_.number(step.detail);
    if (fact.query == Query::ArchivedClass)
      steps_.run({reinterpret_cast<const uint8_t*>(fact.text.data()), fact.text.size()});
    if (is_new)
      gives_object(fact.query) ? introduce(fact, *static_cast<Handle*>(fact.result))
                               : introduce(*as_class(fact.result));
  }

  static Class* as_class(void* record) { return static_cast<Class*>(record); }

  void introduce(const Fact& fact, Handle& object) {
    if (fact.query != Query::Mirror) add({.query = Query::ClassOfObject, .subject = &object, .result = object.klass});
  }

  void introduce(Class& klass) {
    steps_.fixed(identity_of(klass));
    if (may_have_twin(klass)) twinnable_.push_back(&klass);
    classes_.push_back(&klass);
    if (klass.is_array()) add({.query = Query::Component, .subject = &klass, .result = klass.component.get()});
  }

  uint32_t slot_of_object(void* handle) {
    const auto found = slots_.find(handle);
    is_complete_ &= found != slots_.end();
    return found != slots_.end() ? found->second : 0;
  }

  uint32_t slot_of_class(void* record) {
    if (record == nullptr) return 0;
    if (!slots_.contains(record)) add(way_to(as_class(record)));
    return slots_[record];
  }

  // For a class that no answer gave: the compiler found it through another's record, or it is one of the library's, or
  // a profile suggested it. Any class of the same identity serves if it is related to the others in the same way.
  Fact way_to(Class* wanted) {
    if (wanted->is_primitive()) {
      return {.query = Query::Primitive, .operand = static_cast<uint32_t>(wanted->element_type), .result = wanted};
    }
    if (wanted->is_array()) return {.query = Query::ArrayClass, .subject = wanted->component.get(), .result = wanted};
    for (Class* other : classes_) {
      if (!other->is_subtype_of(wanted)) continue;
      for (uint32_t position = 0; supertype_at(*other, position) != nullptr; ++position) {
        if (supertype_at(*other, position) != wanted) continue;
        return {.query = Query::Supertype, .subject = other, .operand = position, .result = wanted};
      }
    }
    if (!journal_.can_load(*wanted))
      return {.query = Query::AnyClass,
              .variant = std::to_underlying(loader_hint(*wanted)),
              .operand = key_of(*wanted),
              .result = wanted};
    return {.query = Query::ArchivedClass,
            .operand = static_cast<uint32_t>(wanted->loader->kind),
            .result = wanted,
            .text = wanted->name()};
  }

  LoaderHint loader_hint(const Class& wanted) const {
    if (wanted.loader == classes_[0]->loader) return LoaderHint::Own;
    if (wanted.loader->is_bootstrap()) return LoaderHint::Bootstrap;
    return wanted.loader == system_loader() ? LoaderHint::System : LoaderHint::None;
  }

  // An identity tells what a class's supertypes are like, but not which loader's they are; and two loads of one class
  // have the same.
  void add_relations() {
    std::multimap<Identity, Class*> by_identity;
    for (Class* klass : twinnable_) by_identity.emplace(identity_of(*klass), klass);
    for (Class* below : twinnable_) {
      uint32_t position = 0;
      for (const Class* above = below; above != nullptr; above = supertype_at(*below, position++)) {
        if (!may_have_twin(*above)) continue;
        const auto [first, last] = by_identity.equal_range(identity_of(*above));
        for (auto entry = first; entry != last; ++entry) {
          Class* other = entry->second;
          add({.query = Query::IsSubtype, .subject = below, .second = other, .detail = below->is_subtype_of(other)});
        }
      }
    }
  }

  uint32_t add_symbol(const Symbol& symbol) {
    void* subject = pointer_to<void>(symbol.subject);
    uint32_t slot = 0;
    uint64_t number = symbol.subject_is == Symbol::Subject::Number ? symbol.subject : 0;
    if (symbol.subject_is == Symbol::Subject::Class) slot = slot_of_class(subject);
    if (symbol.subject_is == Symbol::Subject::Object) slot = slot_of_object(subject);
    if (symbol.subject_is == Symbol::Subject::Method) {
      const auto& method = *static_cast<Method*>(subject);
      slot = slot_of_class(method.holder.get());
      number = method.index();
      if (symbol.kind == Symbol::Kind::Builtin) {
        add({.query = Query::LeafBuiltin, .subject = method.holder.get(), .operand = method.index()});
      }
    }
    symbols_.fixed(symbol.kind);
    symbols_.fixed(symbol.subject_is);
    symbols_.number(slot);
    symbols_.number(number);
    symbol_numbers_.try_emplace({symbol.kind, symbol.subject}, symbol_count_);
    return symbol_count_++;
  }

  const Journal& journal_;
  Map<void*, uint32_t> slots_;
  List<Class*> classes_;
  List<Class*> twinnable_;
  std::set<ReplayStep> known_steps_;
  std::map<std::pair<Symbol::Kind, uintptr_t>, uint32_t> symbol_numbers_;
  uint32_t symbol_count_ = 0;
  ByteWriter steps_;
  ByteWriter symbols_;
  bool is_complete_ = true;
};

}  // namespace

std::optional<std::vector<uint8_t>> encode(const Artefact& artefact, const Journal& journal) {
  return Encoder(journal).encode(artefact);
}

}  // namespace dewar::compiler
