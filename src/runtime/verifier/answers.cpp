// Answers the verifier's questions from loaded classes.
#include "runtime/verifier/answers.h"

#include "base/options.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/versions.h"

namespace dewar {
namespace {

Throws<Class*> class_named(Thread& thread, Class* asker, Question::ClassName name) {
  if (!name) return original_of(asker);
  return load_class(thread, asker->loader, *name);
}

bool has_superclass_named(const Class* klass, std::string_view name) {
  for (const Class* super = klass->super; super != nullptr; super = super->super) {
    if (super->name() == name) return true;
  }
  return false;
}

Throws<bool> is_foreign_protected(Thread& thread, Class* asker, const Question& question) {
  if (!question.subject || !has_superclass_named(asker, *question.subject)) return false;
  Class* owner = TRY(class_named(thread, asker, question.subject));
  if (!asker->is_subtype_of(owner)) return false;
  const Member* member = nullptr;
  if (question.kind == Question::Kind::IsForeignProtectedField) {
    member = lookup_field(owner, question.name, question.descriptor);
  } else {
    member = lookup_method(owner, question.name, question.descriptor);
  }
  return member != nullptr && member->is(kProtected) && !is_same_package(asker, member->holder);
}

}  // namespace

Throws<bool> answer(Thread& thread, Class* asker, const Question& question) {
  // HotSpot does not verify the boot path, so its classes may name others that cannot be loaded, or not yet. They are
  // believed about those; what is left to check is what the translator and the collector depend on.
  if (asker->is_from_path && !options.BytecodeVerificationLocal)
    return question.kind == Question::Kind::IsInterface || question.kind == Question::Kind::IsSubclass;
  if (question.kind == Question::Kind::IsInterface)
    return TRY(class_named(thread, asker, question.subject))->is(kInterface);
  if (question.kind != Question::Kind::IsSubclass) return is_foreign_protected(thread, asker, question);
  const Class* ancestor = TRY(class_named(thread, asker, question.ancestor));
  return TRY(class_named(thread, asker, question.subject))->is_subtype_of(ancestor);
}

}  // namespace dewar
