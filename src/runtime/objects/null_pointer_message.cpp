// The messages of JEP 358, worded as HotSpot words them.
#include "runtime/objects/null_pointer_message.h"

#include "base/format.h"
#include "classfile/attributes.h"
#include "classfile/operand_origins.h"

namespace dewar {
namespace {

using enum Bytecode;

constexpr int kMaxDepth = 5;  // Of a chain of fields and elements.
constexpr std::string_view kLanguagePackage = "java.lang.";

bool is_call(Bytecode code) { return code >= Invokevirtual && code <= Invokeinterface; }

class NullPointerMessage {
 public:
  NullPointerMessage(const ClassImage& image, const MethodImage& method, uint32_t failed)
      : image_(image), method_(method), code_(image.code(method)), failed_(failed), origins_(image, code_, failed) {}

  [[nodiscard]] std::string text() const {
    std::string action = failed_action();
    const uint16_t origin = origins_.of(failed_).first;
    const std::string cause = action.empty() ? "" : expression(origin, failed_, kMaxDepth);
    if (cause.empty()) return action;
    return format(R"({} because {}"{}" is null)", action, is_call(code_at(origin)) ? "the return value of " : "",
                  cause);
  }

 private:
  [[nodiscard]] Bytecode code_at(uint32_t index) const { return static_cast<Bytecode>(code_.bytecode[index]); }
  [[nodiscard]] MemberConstant member_at(uint32_t index) const {
    return image_.member(read_u16(&code_.bytecode[index + 1]));
  }

  [[nodiscard]] std::string failed_action() const {
    static constexpr std::string_view kElements[] = {"int",    "long",         "float", "double",
                                                     "object", "byte/boolean", "char",  "short"};
    const Bytecode code = code_at(failed_);
    const auto element = [&](Bytecode first) { return kElements[static_cast<int>(code) - static_cast<int>(first)]; };
    switch (code) {
      case Iaload ... Saload: return format("Cannot load from {} array", element(Iaload));
      case Iastore ... Sastore: return format("Cannot store to {} array", element(Iastore));
      case Arraylength: return "Cannot read the array length";
      case Athrow: return "Cannot throw exception";
      case Monitorenter: return "Cannot enter synchronized block";
      case Monitorexit: return "Cannot exit synchronized block";
      case Getfield: return format("Cannot read field \"{}\"", member_at(failed_).name);
      case Putfield: return format("Cannot assign field \"{}\"", member_at(failed_).name);
      case Invokevirtual:
      case Invokespecial:
      case Invokeinterface:
        return member_at(failed_).name == "<init>" ? "" : format("Cannot invoke \"{}\"", callee(failed_));
      default: return "";
    }
  }

  // What the instruction at `index` pushed for the one at `user`; empty if that cannot be said.
  [[nodiscard]] std::string expression(uint16_t index, uint32_t user, int depth) const {
    if (index == OperandOrigins::kUnknown || depth == 0) return "";
    const uint8_t* instruction = &code_.bytecode[index];
    const OperandOrigins::Origins& operands = origins_.of(index);
    switch (code_at(index)) {
      case AconstNull: return "null";
      case IconstM1 ... Iconst5: return std::to_string(*instruction - static_cast<int>(Iconst0));
      case Bipush: return std::to_string(static_cast<int8_t>(instruction[1]));
      case Sipush: return std::to_string(static_cast<int16_t>(read_u16(instruction + 1)));
      case Iload ... Aload3:
      case Wide: return variable(local_operand(instruction).slot, index, user);
      case Iaload:
      case Aaload: {
        const std::string array = expression(operands.first, index, depth - 1);
        // Nested indices are all spelled out, up to a length of code that only a generator would write.
        const std::string position = ++indices_ < kMaxIndices ? expression(operands.second, index, depth) : "";
        return format("{}[{}]", array.empty() ? "<array>" : array, position.empty() ? "..." : position);
      }
      case Getstatic: return qualified_name(member_at(index));
      case Getfield: {
        const std::string object = expression(operands.first, index, depth - 1);
        return format("{}{}{}", object, object.empty() ? "" : ".", member_at(index).name);
      }
      case Invokevirtual ... Invokeinterface: return callee(index);
      default: return "";
    }
  }

  [[nodiscard]] std::string variable(uint16_t slot, uint32_t index, uint32_t user) const {
    if (const std::string_view name = declared_name(slot, index); !name.empty()) return std::string(name);
    if (slot < 64 && ((origins_.of(user).stored_locals >> slot) & 1) == 0) {
      uint32_t next_slot = (method_.access & kStatic) != 0 ? 0 : 1;
      if (slot < next_slot) return "this";
      int number = 1;
      for (const std::string_view parameter : Parameters(image_.text(method_.descriptor_index))) {
        next_slot += is_wide(basic_type_of(parameter[0])) ? 2 : 1;
        if (slot < next_slot) return format("<parameter{}>", number);
        ++number;
      }
    }
    return format("<local{}>", slot);
  }

  [[nodiscard]] std::string_view declared_name(uint16_t slot, uint32_t index) const {
    std::string_view found;
    for_each_attribute(image_, code_.attributes, [&](std::string_view attribute_name, Bytes body) {
      if (attribute_name != name_of(AttributeKind::LocalVariableTable)) return true;
      for (size_t entry = 2; entry < body.size() && found.empty(); entry += 10) {
        const uint32_t start = read_u16(&body[entry]);
        const uint16_t name = read_u16(&body[entry + 4]);
        if (read_u16(&body[entry + 8]) != slot || index < start || index > start + read_u16(&body[entry + 2])) continue;
        if (image_.tag(name) == ConstantTag::Utf8) found = image_.text(name);
      }
      return found.empty();
    });
    return found;
  }

  [[nodiscard]] std::string qualified_name(const MemberConstant& member) const {
    std::string owner = dotted(image_.indirect_text(member.owner_index));
    if (owner == "java.lang.Object" || owner == "java.lang.String") owner.erase(0, kLanguagePackage.size());
    return format("{}.{}", owner, member.name);
  }

  [[nodiscard]] std::string callee(uint32_t index) const {
    const MemberConstant member = member_at(index);
    std::string parameters;
    for (const std::string_view parameter : Parameters(member.descriptor)) {
      std::string type = source_type_name(parameter);
      // Here a prefix is enough, so StringBuilder loses its package too.
      if (type.starts_with("java.lang.Object") || type.starts_with("java.lang.String"))
        type.erase(0, kLanguagePackage.size());
      parameters += parameters.empty() ? type : ", " + type;
    }
    return format("{}({})", qualified_name(member), parameters);
  }

  static constexpr int kMaxIndices = 64;

  const ClassImage& image_;
  const MethodImage& method_;
  CodeAttribute code_;
  uint32_t failed_;
  OperandOrigins origins_;
  mutable int indices_ = 0;
};

}  // namespace

std::string describe_null_pointer(const Method& method, uint32_t bytecode_index) {
  const ClassImage& image = *method.holder->image;
  if (method.image().code_offset == 0 || bytecode_index >= image.code(method.image()).bytecode.size()) return "";
  return NullPointerMessage(image, method.image(), bytecode_index).text();
}

}  // namespace dewar
