// The memory accesses of jdk.internal.misc.Unsafe. Their names spell out an operation, a type and an ordering; their
// arguments are the Unsafe, a base, an offset, and then any values.
#include "base/text.h"
#include "compiler/builder/builder.h"

namespace dewar::compiler {
namespace {

constexpr std::pair<std::string_view, BasicType> kTypes[] = {
    {"Reference", BasicType::Reference}, {"Boolean", BasicType::Boolean}, {"Byte", BasicType::Byte},
    {"Short", BasicType::Short},         {"Char", BasicType::Char},       {"Int", BasicType::Int},
    {"Long", BasicType::Long},           {"Float", BasicType::Float},     {"Double", BasicType::Double}};

BasicType take_type(std::string_view& text) {
  for (const auto& [name, type] : kTypes) {
    if (take_prefix(text, name)) return type;
  }
  return BasicType::Void;
}

Node* access(Builder& builder, Opcode op, BasicType type, uint16_t flags, Arguments arguments) {
  Node* base = arguments[1];
  List<Node*> inputs(arguments.rbegin(), arguments.rend() - 3);
  if (!base->is_null()) inputs.push_back(base);
  inputs.push_back(arguments[2]);
  Node* node = builder.new_access(op, type, {}, 0);
  node->inputs = copy_of(inputs);
  node->flags = flags;
  // Outside the heap, the memory may be a file that has been cut short. The interpreter raises the InternalError.
  if (type != BasicType::Reference && !builder.type_of(base).is_non_null) node->snapshot = builder.before();
  return builder.add(node);
}

std::optional<Node*> allocate(Builder& builder, Node* mirror) {
  if (!mirror->is(Opcode::ObjectConstant)) return std::nullopt;
  Class* klass = builder.program.class_of_mirror(mirror->handle);
  if (klass == nullptr || klass->shape != Shape::Instance || klass->is(kAbstract) || klass->is(kInterface)) {
    return std::nullopt;
  }
  builder.require_initialized(klass);
  return builder.new_instance(klass);
}

std::optional<Node*> get_or_put(Builder& builder, std::string_view name, Arguments arguments) {
  const bool is_get = take_prefix(name, "get");
  if (!is_get && !take_prefix(name, "put")) return std::nullopt;
  const BasicType type = take_type(name);
  if (type == BasicType::Void || arguments.size() != (is_get ? 3 : 4)) return std::nullopt;
  if (!is_get) {
    access(builder, Opcode::Store, type, name == "Volatile" ? kOrdered | kFullFence : kOrdered, arguments);
    return nullptr;
  }
  const bool is_plain = name.empty() || name == "Unaligned";
  Node* value = access(builder, Opcode::Load, type, is_plain ? kUnaliased : kUnaliased | kOrdered, arguments);
  return type == BasicType::Boolean ? builder.boolean({Predicate::NotEqual, value, builder.graph.integer(0)}) : value;
}

}  // namespace

std::optional<Node*> build_unsafe(Builder& builder, Method& method, Arguments arguments) {
  std::string_view name = method.name();
  if (name == "allocateInstance") return allocate(builder, arguments[1]);
  if (name == "loadFence" || name == "storeFence" || name == "fullFence") {
    builder.append(builder.graph.new_node(Opcode::Fence, Kind::None))->flags = name == "fullFence" ? kFullFence : 0;
    return nullptr;
  }
  if (!method.descriptor().starts_with("(Ljava/lang/Object;J")) return std::nullopt;
  const bool answers = take_prefix(name, "compareAndSet") || take_prefix(name, "weakCompareAndSet");
  Opcode op = Opcode::CompareExchange;
  if (take_prefix(name, "getAndAdd")) {
    op = Opcode::FetchAdd;
  } else if (take_prefix(name, "getAndSet")) {
    op = Opcode::Exchange;
  } else if (!answers && !take_prefix(name, "compareAndExchange")) {
    return get_or_put(builder, name, arguments);
  }
  // The library builds the other widths from these.
  const BasicType type = take_type(name);
  if (type != BasicType::Int && type != BasicType::Long && type != BasicType::Reference) return std::nullopt;
  Node* found = access(builder, op, type, 0, arguments);
  return answers ? builder.boolean({Predicate::Equal, found, arguments[3]}) : found;
}

}  // namespace dewar::compiler
