// The record of one load of a class: plain data in its owner's arena, followed by its vtable.
#pragma once

#include "model/answer_cache.h"
#include "model/members.h"
#include "model/owner.h"

namespace dewar {

struct Loader;   // runtime
struct Package;  // runtime

// How the collector finds an instance's size and references.
enum class Shape : uint8_t {
  Instance,
  Mirror,
  SoftReference,
  WeakReference,
  FinalReference,
  PhantomReference,
  ReferenceArray,
  PrimitiveArray,
  Primitive,  // int.class and its kin: no instances.
};

enum class ClassState : uint8_t { Loaded, Linked, Initializing, Failed, Initialized };

// Adjacent reference fields.
struct ReferenceRun {
  uint32_t offset;
  uint32_t count;
};

// A member's name and descriptor, hashed once for a search through several classes.
struct MemberKey {
  MemberKey(std::string_view member_name, std::string_view member_descriptor)
      : name(member_name), descriptor(member_descriptor), hash(hash_member(name, descriptor)) {}
  explicit MemberKey(const Method& method);

  std::string_view name, descriptor;
  uint32_t hash;
};

struct alignas(8) Class {
  static constexpr uint8_t kDisplaySize = 8;

  ClassId id = 0;
  uint32_t instance_size = 0;  // Aligned. For a mirror, without the statics.
  Shape shape = Shape::Instance;
  ClassState state = ClassState::Loaded;
  BasicType element_type = BasicType::Void;  // Of an array; or the type that a Primitive stands for.
  uint8_t element_shift = 0;
  // This class's position in its own and its subclasses' displays; kDisplaySize for interfaces, arrays of them, and
  // classes too deep to fit. An array's display follows Java's subtyping: Object, Object[], Number[], Integer[].
  uint8_t depth = 0;
  bool has_finalizer = false;  // A non-empty finalize(), declared or inherited.
  uint16_t access = 0;         // As in the class file.
  // With the inherited ones; without Reference.referent and Reference.discovered, or a mirror's statics.
  NearSpan<ReferenceRun> reference_runs;
  Near<Owner> owner;
  Near<AnswerCache> answers;
  Near<Class> display[kDisplaySize];

  Near<Class> super;  // Object, for an interface or an array.
  Near<Class> component;
  Near<Class> array_class;               // Null until asked for.
  Near<Class> nest_host;                 // Null until asked for.
  NearSpan<Near<Class>> interfaces;      // Direct, in declaration order.
  NearSpan<Near<Class>> all_interfaces;  // Transitive, each once.
  Near<Class> first_subclass;
  Near<Class> next_sibling;
  Near<Class> next_in_owner;
  // For an interface: null, or the only class defined so far that implements it without inheriting it, or the
  // interface itself if there are several.
  Near<Class> implementor;

  Root mirror;
  const ClassImage* image = nullptr;  // Null for arrays and primitives.
  const char* name_text = nullptr;    // Ends in NUL.
  uint32_t name_length = 0;
  Near<Loader> loader;
  Near<Package> package;
  NearSpan<Field> fields;    // Declared, in order; the injected ones are not among them.
  NearSpan<Method> methods;  // Declared, in order.
  uint32_t vtable_length = 0;

  // The runtime's own.
  Near<uint32_t> resolutions;  // One for each constant; 0 until resolved.
  uint32_t fields_end = 0;     // Where a subclass's fields may start.
  uint32_t initializing_thread = 0;
  Near<Root> failure;  // Why initialisation failed.
  bool is_hidden = false;
  bool is_trusted = false;     // Its VM annotations count.
  bool skips_checks = false;   // Not verified, and may access anything: reflection accessors, some VM classes.
  bool is_from_path = false;   // Of the bootstrap loader, but from -Xbootclasspath/a or --patch-module.
  bool is_from_image = false;  // As the JDK's module image has it, which nobody writes while the program runs.
  bool is_cloneable = false;
  bool has_default_methods = false;  // Declared here or by a superinterface.
  uint8_t bias_revocations = 0;
  uint32_t defined_at = 0;  // See runtime/classes/timeline.h.
  uint32_t initialized_at = 0;
  mutable int32_t modifiers = -1;  // As reflection gives them, once asked for.

  // The compiler's own.
  uint32_t dependents = 0;
  uint32_t compiler_notes = 0;
  Near<Class> next_in_index;

  // Internal form: "java/lang/String", "[I", "int"; a hidden class's ends in "+0x...", which users see as "/0x...".
  [[nodiscard]] std::string_view name() const { return {name_text, name_length}; }
  [[nodiscard]] bool is(AccessFlag flag) const { return (access & flag) != 0; }
  [[nodiscard]] bool is_array() const { return shape == Shape::ReferenceArray || shape == Shape::PrimitiveArray; }
  [[nodiscard]] bool is_primitive() const { return shape == Shape::Primitive; }
  // Acquire, paired with the release that ends initialisation: whoever sees it also sees what <clinit> stored.
  [[nodiscard]] bool is_initialized() const { return load_acquire(state) == ClassState::Initialized; }
  [[nodiscard]] uint32_t fresh_status() const { return id << Object::kClassShift; }  // Of a new instance.
  [[nodiscard]] Near<Method>* vtable() { return reinterpret_cast<Near<Method>*>(this + 1); }

  // Assignability, as `checkcast` defines it. Never reaches a safepoint.
  [[nodiscard]] bool is_subtype_of(const Class* other) {
    if (other->depth < kDisplaySize) return display[other->depth] == other;
    const uint32_t answer = load_acquire(answers)->find(other);
    return answer == AnswerCache::kYes || (answer == AnswerCache::kUnknown && search_supertypes(other));
  }

  // Declared members only. An empty descriptor matches any.
  [[nodiscard]] Field* find_field(std::string_view field_name, std::string_view descriptor = {}) const;
  [[nodiscard]] Method* find_method(std::string_view method_name, std::string_view descriptor = {}) const;
  [[nodiscard]] Field* find_field(const MemberKey& key) const;
  [[nodiscard]] Method* find_method(const MemberKey& key) const;

 private:
  bool search_supertypes(const Class* other);
};

inline uint32_t Field::index() const { return static_cast<uint32_t>(this - holder->fields.begin()); }
inline const FieldImage& Field::image() const { return holder->image->fields()[index()]; }
inline std::string_view Field::name() const { return holder->image->text(image().name_index); }
inline std::string_view Field::descriptor() const { return holder->image->text(image().descriptor_index); }

inline uint32_t Method::index() const { return static_cast<uint32_t>(this - holder->methods.begin()); }
inline const MethodImage& Method::image() const { return holder->image->methods()[index()]; }
inline std::string_view Method::name() const { return holder->image->text(image().name_index); }
inline std::string_view Method::descriptor() const { return holder->image->text(image().descriptor_index); }

// The class itself; or, for an array, that of its innermost elements.
inline const Class* element_class_of(const Class* klass) {
  while (klass->is_array()) klass = klass->component;
  return klass;
}

inline bool is_instance(const Object* object, const Class* klass) {
  return object != nullptr && object->klass()->is_subtype_of(klass);
}

inline MemberKey::MemberKey(const Method& method)
    : name(method.name()), descriptor(method.descriptor()), hash(method.image().hash) {}

// Final, and beyond the reach of reflection: static, or in a hidden class or a record.
bool is_trusted_final(const Field& field);

std::string external_name(const Class& klass);       // As Class.getName() gives it.
std::string qualified_name(const Method& method);    // "java.lang.Object.wait(J)V"
std::string source_signature(const Method& method);  // "void java.lang.Object.wait(long)"

}  // namespace dewar
