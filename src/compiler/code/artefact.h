// What a compilation produces: code that runs at any address once its relocations are applied, and what it assumed.
#pragma once

#include "compiler/arena.h"
#include "compiler/effort.h"
#include "model/class.h"

namespace dewar::compiler {

struct Handle;

enum class CpuFeature : uint8_t {
  Rounding,
  CountBits,
  LeadingZeros,
  TrailingZeros,
  Shifts,
  FusedMultiplyAdd,
  Vectors,
  LongVectors
};

struct Assumption {
  enum class Kind : uint8_t {
    Initialized,     // `klass` is. This stays true for the rest of the run.
    Processor,       // It has `feature`. So does this.
    NotOverridden,   // No class overrides `method` of `klass`.
    NoSubclass,      // Of `klass`.
    CallSiteTarget,  // That of `call_site` is `target`.
  };

  Kind kind;
  CpuFeature feature{};
  Class* klass = nullptr;
  Method* method = nullptr;
  Handle* call_site = nullptr;
  Handle* target = nullptr;

  bool operator==(const Assumption&) const = default;
};

// Something outside the code that it names in 32 bits.
struct Symbol {
  enum class Kind : uint8_t {
    Record,         // The address of a Class or a Method.
    ClassId,        // Of a Class.
    Header,         // The status word of a new instance of a Class.
    Root,           // The address of a root that holds a Handle's object.
    Stub,           // The distance to a Stub, from the end of the field.
    Routine,        // The address of the word that holds a Routine's address.
    Builtin,        // The same, for a Method's leaf builtin.
    StressCounter,  // Its address.
  };

  // A Number means the same in every run. Stored code finds each of the others again.
  enum class Subject : uint8_t { Number, Class, Method, Object };
  enum class Number : uint64_t {};

  Kind kind;
  Subject subject_is = Subject::Number;
  uintptr_t subject = 0;

  explicit Symbol(Kind symbol_kind) : kind(symbol_kind) {}
  Symbol(Kind symbol_kind, const Class* klass)
      : kind(symbol_kind), subject_is(Subject::Class), subject(address_of(klass)) {}
  Symbol(Kind symbol_kind, const Method* method)
      : kind(symbol_kind), subject_is(Subject::Method), subject(address_of(method)) {}
  Symbol(Kind symbol_kind, const Handle* object)
      : kind(symbol_kind), subject_is(Subject::Object), subject(address_of(object)) {}
  template <typename Id>
    requires std::is_enum_v<Id>
  Symbol(Kind symbol_kind, Id id) : kind(symbol_kind), subject(static_cast<uintptr_t>(id)) {}
};

struct Relocation {
  uint32_t offset;
  Symbol symbol;
};

// A place where the code may be left, or seen by the collector. Sorted by `return_offset`.
struct ExitEntry {
  uint32_t return_offset;
  uint32_t map_offset;  // See code/frame_map.h.
};

inline constexpr uint32_t kMethodEntry = UINT32_MAX;

struct Artefact {
  Method* method = nullptr;
  uint32_t entry_pc = kMethodEntry;  // Or the start of the loop whose interpreter frame it replaces.
  Effort effort = Effort::Quick;
  uint32_t frame_bytes = 0;  // Without the return address.
  std::span<const uint8_t> code;
  List<Relocation> relocations;
  List<ExitEntry> exits;
  List<uint8_t> maps;
  const uint8_t* stored_maps = nullptr;  // Instead of those. They last, and few are ever read, so they are not copied.
  List<Symbol> map_symbols;              // The methods and roots that the maps name by number.
  std::span<const Assumption> assumptions;
  std::span<Class* const> mortal_classes;
};

}  // namespace dewar::compiler
