// Translates the bytecodes that do not transfer control within the method.
#include "interpreter/translator/operations.h"

#include <algorithm>
#include <bit>

#include "model/java_arithmetic.h"

namespace dewar {
namespace {

using enum Bytecode;

// The position of a field's type in a run of typed ops.
int access_position(BasicType type) {
  switch (type) {
    case BasicType::Boolean:
    case BasicType::Byte: return Op::GetByte - Op::GetInt;
    case BasicType::Char: return Op::GetChar - Op::GetInt;
    case BasicType::Short: return Op::GetShort - Op::GetInt;
    default: return position_of(kind_of(type));
  }
}

// Decided by name, since the translation may depend on no other class. Linking refuses a name that is no such method.
bool is_access_mode(std::string_view name) {
  for (const std::string_view ordering : {"Volatile", "Acquire", "Release", "Opaque", "Plain"}) {
    if (name.ends_with(ordering)) name.remove_suffix(ordering.size());
  }
  return name == "get" || name == "set" || name.starts_with("getAnd") || name.starts_with("compareAnd") ||
         name == "weakCompareAndSet";
}

struct IntegerRow {
  Bytecode code;  // For ints; the next one is for longs.
  Op op;
  Op immediate_op;
};

constexpr IntegerRow kIntegerRows[] = {
    {Iadd, Op::AddInt, Op::AddIntImmediate},
    {Isub, Op::SubtractInt, Op::AddIntImmediate},
    {Imul, Op::MultiplyInt, Op::MultiplyIntImmediate},
    {Idiv, Op::DivideInt, Op::DivideIntImmediate},
    {Irem, Op::RemainderInt, Op::RemainderIntImmediate},
    {Ishl, Op::ShiftLeftInt, Op::ShiftLeftIntImmediate},
    {Ishr, Op::ShiftRightInt, Op::ShiftRightIntImmediate},
    {Iushr, Op::ShiftRightUnsignedInt, Op::ShiftRightUnsignedIntImmediate},
    {Iand, Op::AndInt, Op::AndIntImmediate},
    {Ior, Op::OrInt, Op::OrIntImmediate},
    {Ixor, Op::XorInt, Op::XorIntImmediate},
};

}  // namespace

void Operations::emit_with_site(Op op, size_t input_count, uint16_t constant_index, BasicType range) {
  stack_.emit(op, input_count, range);
  code_.append(code_.add_site(constant_index));
}

void Operations::translate(const uint8_t* at) {
  const auto code = static_cast<Bytecode>(*at);
  if (is_between(code, Getstatic, Putfield)) return access_field(code, read_u16(at + 1));
  if (is_between(code, Invokevirtual, Invokedynamic)) return invoke(code, read_u16(at + 1));
  if (is_between(code, IconstM1, Iconst5)) return stack_.push_constant(Kind::Int, code - Iconst0);
  if (is_between(code, Lconst0, Lconst1)) return stack_.push_constant(Kind::Long, code - Lconst0);
  if (is_between(code, Fconst0, Fconst2))
    return stack_.push_constant(Kind::Float, std::bit_cast<int32_t>(static_cast<float>(code - Fconst0)));
  if (is_between(code, Dconst0, Dconst1))
    return stack_.push_constant(Kind::Double, std::bit_cast<int64_t>(static_cast<double>(code - Dconst0)));
  if (is_between(code, Iaload, Saload)) {
    const BasicType range = code == Baload ? BasicType::Byte : code == Caload ? BasicType::Char : BasicType::Int;
    return stack_.emit(Op::LoadInt + (code - Iaload), 2, range);
  }
  if (is_between(code, Iastore, Sastore)) return stack_.emit(Op::StoreInt + (code - Iastore), 3);
  if (is_between(code, Dup, Dup2X2)) return stack_.duplicate(shuffled_groups(code).upper, shuffled_groups(code).lower);
  if (is_between(code, Ineg, Dneg)) return stack_.emit(Op::NegateInt + (code - Ineg), 1);
  if (is_between(code, Iadd, Lxor)) return arithmetic(code);
  if (is_between(code, I2l, D2f)) return stack_.emit(Op::IntToLong + (code - I2l), 1);
  if (is_between(code, Lcmp, Dcmpg)) return stack_.emit(Op::CompareLong + (code - Lcmp), 2);

  switch (code) {
    case Nop: return;
    case AconstNull: return stack_.push_constant(Kind::Reference, 0);
    case Bipush: return stack_.push_constant(Kind::Int, static_cast<int8_t>(at[1]));
    case Sipush: return stack_.push_constant(Kind::Int, static_cast<int16_t>(read_u16(at + 1)));
    case Ldc: return load_constant(at[1]);
    case LdcW:
    case Ldc2W: return load_constant(read_u16(at + 1));
    case Pop: return stack_.drop(1);
    case Pop2: return stack_.drop(stack_.values_in(2));
    case Swap: return stack_.swap();
    case I2b: return narrow(BasicType::Byte);
    case I2c: return narrow(BasicType::Char);
    case I2s: return narrow(BasicType::Short);
    case New: return emit_with_site(Op::New, 0, read_u16(at + 1));
    case Anewarray: return emit_with_site(Op::NewArray, 1, read_u16(at + 1));
    case Newarray:
      emit_with_site(Op::NewArray, 1, 0);
      code_.last_site().set_primitive_type(static_cast<BasicType>(at[1]));
      return;
    case Multianewarray:
      return stack_.emit_call(Op::NewMultiArray, code_.add_site(read_u16(at + 1)), at[3], BasicType::Reference);
    case Arraylength: return stack_.emit(Op::ArrayLength, 1);
    case Checkcast:
      stack_.in_register(0);
      stack_.duplicate(1, 0);
      return emit_with_site(Op::CheckCast, 1, read_u16(at + 1));
    case Instanceof: return emit_with_site(Op::InstanceOf, 1, read_u16(at + 1), BasicType::Boolean);
    case Monitorenter: return stack_.emit(Op::MonitorEnter, 1);
    case Monitorexit: return stack_.emit(Op::MonitorExit, 1);
    default: fatal("the translator met an unverified bytecode");
  }
}

void Operations::narrow(BasicType type) {
  if (kind_of(type) != Kind::Int || type == BasicType::Int) return;
  const StackValue value = stack_.peek();
  if (value.is_constant) {
    stack_.drop(1);
    switch (type) {
      case BasicType::Boolean: return stack_.push_constant(Kind::Int, value.bits & 1);
      case BasicType::Byte: return stack_.push_constant(Kind::Int, static_cast<int8_t>(value.bits));
      case BasicType::Char: return stack_.push_constant(Kind::Int, static_cast<uint16_t>(value.bits));
      default: return stack_.push_constant(Kind::Int, static_cast<int16_t>(value.bits));
    }
  }
  if (value.range == type || value.range == BasicType::Boolean) return;
  if (type == BasicType::Boolean) {
    stack_.emit(Op::AndIntImmediate, 1, type);
    return code_.append_word(1);
  }
  stack_.emit(Op::IntToByte + (access_position(type) - access_position(BasicType::Byte)), 1, type);
}

void Operations::load_constant(uint16_t index) {
  const uint8_t* bytes = image_.constant(index);
  switch (image_.tag(index)) {
    case ConstantTag::Integer: return stack_.push_constant(Kind::Int, static_cast<int32_t>(read_u32(bytes)));
    case ConstantTag::Float: return stack_.push_constant(Kind::Float, static_cast<int32_t>(read_u32(bytes)));
    case ConstantTag::Long: return stack_.push_constant(Kind::Long, static_cast<int64_t>(read_u64(bytes)));
    case ConstantTag::Double: return stack_.push_constant(Kind::Double, static_cast<int64_t>(read_u64(bytes)));
    case ConstantTag::Dynamic:
      if (const Kind kind = kind_of(basic_type_of(image_.member(index).descriptor[0])); kind != Kind::Reference) {
        return emit_with_site(Op::LoadConstantInt + position_of(kind), 0, index);
      }
      [[fallthrough]];
    default: return emit_with_site(Op::LoadConstant, 0, index);
  }
}

void Operations::arithmetic(Bytecode code) {
  const Kind kind = stack_.peek(1).kind;
  if (kind == Kind::Float || kind == Kind::Double) {
    return stack_.emit((kind == Kind::Float ? Op::AddFloat : Op::AddDouble) + ((code - Iadd) / 4), 2);
  }
  const int is_long = kind == Kind::Long ? 1 : 0;
  const IntegerRow& row =
      *std::ranges::find_if(kIntegerRows, [&](const IntegerRow& each) { return code - each.code == is_long; });
  const int to_kind = is_long * (Op::AddLong - Op::AddInt);
  if (!with_immediate(row.op, row.immediate_op + to_kind)) stack_.emit(row.op + to_kind, 2);
}

// `op` is the int form, whatever the operands are.
bool Operations::with_immediate(Op op, Op immediate_op) {
  const bool commutes = op == Op::AddInt || op == Op::MultiplyInt || is_between(op, Op::AndInt, Op::XorInt);
  if (commutes && stack_.peek(1).is_constant) stack_.swap();
  if (!stack_.peek().is_small_constant()) return false;
  auto immediate = static_cast<int32_t>(stack_.peek().bits);
  if (op == Op::SubtractInt) {
    if (immediate == INT32_MIN) return false;
    immediate = -immediate;
  } else if (op == Op::DivideInt || op == Op::RemainderInt) {
    if (immediate == 0 || immediate == -1) return false;
  } else if (is_between(op, Op::ShiftLeftInt, Op::ShiftRightUnsignedInt)) {
    immediate &= stack_.peek(1).is_wide() ? java::kShiftMask<int64_t> : java::kShiftMask<int32_t>;
  }
  stack_.drop(1);
  stack_.emit(immediate_op, 1);
  code_.append_word(static_cast<uint32_t>(immediate));
  return true;
}

void Operations::access_field(Bytecode code, uint16_t index) {
  const BasicType type = basic_type_of(image_.member(index).descriptor[0]);
  const int position = access_position(type);
  if (type == BasicType::Boolean && (code == Putfield || code == Putstatic)) narrow(type);
  // Unsafe can leave any byte in a boolean field.
  const BasicType range = type == BasicType::Boolean ? BasicType::Byte : type;
  switch (code) {
    case Getfield: return emit_with_site(Op::GetInt + position, 1, index, range);
    case Putfield: return emit_with_site(Op::PutInt + position, 2, index);
    case Getstatic: return emit_with_site(Op::GetStaticInt + position, 0, index, range);
    default: return emit_with_site(Op::PutStaticInt + position, 1, index);
  }
}

Op Operations::call_op(Bytecode code, const MemberConstant& member) const {
  if (code == Invokedynamic) return Op::InvokeLinked;
  if (code == Invokeinterface) return Op::InvokeInterface;
  const std::string_view owner = image_.indirect_text(member.owner_index);
  // Registering is all that Object's constructor does.
  if (code == Invokespecial) return is_object_constructor(owner, member) ? Op::RegisterFinalizer : Op::InvokeSpecial;
  if (owner == name_of(KnownClass::MethodHandle)) {
    if (code == Invokevirtual && (member.name == "invoke" || member.name == "invokeExact")) return Op::InvokeLinked;
    // The primitives are package-private, and only the bootstrap loader defines that package.
    if (package_of(image_.name()) == package_of(owner)) {
      if (member.name == "invokeBasic") return Op::InvokeBasic;
      if (member.name == "linkToStatic") return Op::LinkToStatic;
      if (member.name == "linkToSpecial") return Op::LinkToSpecial;
      if (member.name == "linkToVirtual") return Op::LinkToVirtual;
      if (member.name == "linkToInterface") return Op::LinkToInterface;
    }
  }
  if (code == Invokestatic) return Op::InvokeStatic;
  return owner == name_of(KnownClass::VarHandle) && is_access_mode(member.name) ? Op::InvokeLinked : Op::InvokeVirtual;
}

void Operations::invoke(Bytecode code, uint16_t index) {
  const MemberConstant member = image_.member(index);
  const Op op = call_op(code, member);
  if (op == Op::RegisterFinalizer) return stack_.emit(op, 1);
  const size_t count = (code == Invokestatic || code == Invokedynamic ? 0 : 1) + Parameters(member.descriptor).size();
  stack_.emit_call(op, code_.add_site(index), count, basic_type_of(result_descriptor(member.descriptor)[0]));
}

}  // namespace dewar
