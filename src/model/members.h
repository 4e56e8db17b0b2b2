// The records of fields and methods: what one load of a class adds to their images.
#pragma once

#include "base/near.h"
#include "classfile/class_image.h"

namespace dewar {

struct Class;
struct CompiledCode;  // compiler
struct RegisterCode;  // interpreter
struct Site;          // interpreter

// Accessors that need the holder are defined in class.h.
struct Member {
  Near<Class> holder;
  uint16_t access = 0;
  uint16_t annotations = 0;  // VmAnnotation bits; 0 unless the class is trusted.

  [[nodiscard]] bool is(AccessFlag flag) const { return (access & flag) != 0; }
  [[nodiscard]] bool has(VmAnnotation annotation) const { return (annotations & annotation) != 0; }
};

struct Field : Member {
  uint32_t offset = 0;  // In the instance or, if static, in the holder's mirror. Never 0.
  BasicType type = BasicType::Void;

  [[nodiscard]] inline uint32_t index() const;  // In declaration order; also the reflection slot.
  [[nodiscard]] inline const FieldImage& image() const;
  [[nodiscard]] inline std::string_view name() const;
  [[nodiscard]] inline std::string_view descriptor() const;
};

struct alignas(8) Method : Member {
  static constexpr uint16_t kNoVtableIndex = 0xffff;
  static constexpr int32_t kNotCounting = -1;

  // Where compiled callers jump: this method's compiled code, or the stub that enters the interpreter. Starts as
  // `interpreter_entry`.
  uintptr_t entry = 0;

  // The interpreter's own, zero until the first call.
  const RegisterCode* code = nullptr;
  Near<Site> sites;
  // Positive: calls left until the method is hot. Zero sends a call down the slow path, which translates the method,
  // reports it hot, or enters its compiled code. Updated without synchronisation.
  int32_t countdown = 0;
  uint32_t reference_maps = 0;

  Near<CompiledCode> compiled;    // The compiler's own. If not null, `entry` is its code.
  uint32_t compiler_history = 0;  // The compiler's own.
  uint32_t native_index = 0;      // See runtime/natives.h.

  uint16_t vtable_index = kNoVtableIndex;  // None if static, private, a constructor or declared by an interface.
  uint8_t argument_count = 0;              // In values, with the receiver.
  BasicType result = BasicType::Void;
  bool is_overridden = false;  // By a class defined so far. Not kept for interface methods.
  bool has_run = false;
  uint16_t heat = 0;  // The compiler's own.

  [[nodiscard]] inline uint32_t index() const;  // In declaration order; also the reflection slot.
  [[nodiscard]] inline const MethodImage& image() const;
  [[nodiscard]] inline std::string_view name() const;
  [[nodiscard]] inline std::string_view descriptor() const;
};

// The compiler sets this before the first class is defined.
extern uintptr_t interpreter_entry;

}  // namespace dewar
