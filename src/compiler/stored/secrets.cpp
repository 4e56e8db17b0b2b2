// Tells the library's settings and layouts from the program's data.
#include "compiler/stored/secrets.h"

#include "compiler/stored_code.h"
#include "interpreter/register_code.h"
#include "model/known.h"
#include "runtime/classes/loaders.h"

namespace dewar::compiler {
namespace {

// The library's static offsets, scales and limits lie below this; its seeds and addresses do not.
constexpr int64_t kLibrarySettingLimit = 1 << 16;
// Generated code counts arguments with such numbers. They stop short of the printable characters.
constexpr int64_t kPlumbingLiteralLimit = ' ';

bool is_within(int64_t value, int64_t limit) { return value >= -1 && value < limit; }

// Its instances hold kinds, flags and offsets. A bound method handle's or a lambda's hold the program's values.
bool describes_members(const Class& klass) {
  const std::string_view name = klass.name();
  if (klass.is_hidden || name.contains("$Species")) return false;
  return name.starts_with("java/lang/invoke/") || name.contains("FieldUpdater$");
}

}  // namespace

bool is_public_value(const Field& field, int64_t bits) {
  const Class& holder = *field.holder;
  // These are drawn at random in each run, so code that had folded one would seldom fit again.
  if (holder.name() == "java/util/ImmutableCollections") return false;
  if (field.type == BasicType::Boolean) return true;
  if (holder.loader != bootstrap_loader() || !holder.is_from_image) return false;
  if (field.is(kStatic)) return is_within(bits, kLibrarySettingLimit);
  return describes_members(holder) || (&holder == known(KnownClass::String) && field.name() == "coder");
}

bool has_private_literals(const Method& method) {
  if (!is_generated(*method.holder)) return false;
  bool has_any = false;
  for (uint32_t pc = 0; pc < method.code->unit_count;) {
    const Instruction instruction(method, pc);
    has_any |= !is_within(instruction.immediate(), kPlumbingLiteralLimit);
    if (instruction.op() == Op::TableSwitch || instruction.op() == Op::LookupSwitch) {
      instruction.for_each_case(
          [&](int32_t key, uint32_t /*target*/) { has_any |= !is_within(key, kPlumbingLiteralLimit); });
    }
    pc = instruction.next_pc();
  }
  return has_any;
}

}  // namespace dewar::compiler
