// Instructions whose meaning the code reads from the interpreter's site as it runs, because the run that installs it
// will not have linked them yet. The first execution deoptimises, and the interpreter links the site.
#include "compiler/builder/builder.h"
#include "interpreter/units.h"
#include "model/known.h"
#include "runtime/classes/constants.h"

namespace dewar::compiler {
namespace {

constexpr float kFirstTime = 0.0001F;

Node* object_of_root(Builder& builder, Node* root) {
  Node* load = builder.append(builder.new_access(Opcode::Load, BasicType::Long, {root}, offsetof(Root, object)));
  load->kind = Kind::Reference;
  load->flags = kUnaliased;
  return load;
}

// The instruction itself interns it, since String.intern() can tell whether that has been done.
Node* load_string(Builder& builder, Class* from, uint16_t index) {
  // The words are made when the class is linked, so their address may not be read ahead of time.
  Node* words =
      builder.load_fixed(BasicType::Int, builder.graph.record(from), offsetof(Class, resolutions), kUnaliased);
  Node* root = builder.append(
      builder.new_access(Opcode::Load, BasicType::Int, {words}, int64_t{index} * int64_t{sizeof(uint32_t)}));
  root->flags = kUnaliased;
  const auto resolve_it = [&] {
    builder.block->is_cold = true;
    return builder.call_routine(Routine::ResolveString, Kind::Reference,
                                {builder.graph.record(from), builder.graph.integer(index)});
  };
  Node* string = builder.choose(builder.fork({Predicate::Equal, root, builder.graph.integer(0)}, kFirstTime),
                                resolve_it, [&] { return object_of_root(builder, root); });
  if (!builder.is_dead()) string->type = Type::exactly(known(KnownClass::String));
  return string;
}

}  // namespace

// The link is read first, as it is stored last.
Builder::LinkedSite Builder::require_linked(const Instruction& instruction) {
  const Method& method = scope_->method;
  Node* methods = load_fixed(BasicType::Int, graph.record(method.holder), offsetof(Class, methods));
  Node* sites = load_fixed(BasicType::Int, methods, (method.index() * sizeof(Method)) + offsetof(Method, sites));
  const auto read = [&](size_t offset) {
    Node* load = append(new_access(Opcode::Load, BasicType::Int, {sites},
                                   static_cast<int64_t>((instruction.site() * sizeof(Site)) + offset)));
    load->flags = kUnaliased;
    return load;
  };
  Node* link = read(offsetof(Site, link));
  guard({Predicate::NotEqual, link, graph.integer(0)}, Trap::Uninitialized);
  return {read(offsetof(Site, record)), link};
}

Node* Builder::build_late_site(const Instruction& instruction) {
  const Op op = instruction.op();
  const Method& method = scope_->method;
  const uint16_t index = method.sites.get()[instruction.site()].constant_index;
  if (method.holder->image->tag(index) == ConstantTag::String) return load_string(*this, method.holder, index);
  const LinkedSite site = require_linked(instruction);
  if (is_between(op, Op::GetInt, Op::PutStaticShort)) return build_late_field_access(instruction, site);
  if (is_between(op, Op::InvokeStatic, Op::InvokeLinked)) return build_late_call(instruction, site);
  switch (op) {
    case Op::LoadConstant: return object_of_root(*this, site.record);
    case Op::New: return call_routine(Routine::NewInstance, Kind::Reference, {site.record});
    case Op::NewArray: return new_array(site.record, size_shift(BasicType::Reference), input(0));
    default: deoptimize(Trap::Unreached, before()); return nullptr;
  }
}

// The field may be any, and volatile.
Node* Builder::build_late_field_access(const Instruction& instruction, const LinkedSite& site) {
  const Method& method = scope_->method;
  const uint16_t index = method.sites.get()[instruction.site()].constant_index;
  const BasicType type = basic_type_of(method.holder->image->member(index).descriptor[0]);
  const bool is_static = instruction.op() >= Op::GetStaticInt;
  Node* base = is_static ? mirror_of(site.record) : input(0);
  require_non_null(base);
  Node* offset = binary_with(Opcode::And, site.link, ~(Site::kVolatile | Site::kReferent));
  if (instruction.result_kind() != Kind::None) {
    Node* load = append(new_access(Opcode::Load, type, {base, offset}, 0));
    load->flags = kUnaliased | kOrdered;
    return load;
  }
  append(new_access(Opcode::Store, type, {input(is_static ? 0 : 1), base, offset}, 0))->flags = kOrdered;
  only_if({Predicate::Less, site.link, graph.integer(0)},
          [&] { append(graph.new_node(Opcode::Fence, Kind::None))->flags = kFullFence; });
  return nullptr;
}

Node* Builder::build_late_call(const Instruction& instruction, const LinkedSite& site) {
  const Op op = instruction.op();
  List<Node*> arguments = arguments_of(instruction);
  Node* target = site.record;
  if (op == Op::InvokeLinked) {
    const Method& method = scope_->method;
    const uint16_t index = method.sites.get()[instruction.site()].constant_index;
    if (method.holder->image->tag(index) != ConstantTag::InvokeDynamic) require_non_null(arguments[0]);
    Node* appendix = load_fixed(BasicType::Int, site.record, offsetof(LinkedCall, appendix));
    // An adapter that takes no appendix ignores the extra argument.
    arguments.push_back(choose(
        fork({Predicate::Equal, appendix, graph.integer(0)}), [&] { return graph.null(); },
        [&] { return object_of_root(*this, appendix); }));
    target = load_fixed(BasicType::Int, site.record, offsetof(LinkedCall, adapter));
  } else if (op != Op::InvokeStatic) {
    require_non_null(arguments[0]);
  }
  if (op == Op::InvokeInterface || (op == Op::InvokeSpecial && scope_->method.holder->is(kInterface))) {
    only_if({Predicate::NotEqual, site.link, graph.integer(Site::kLinked)},
            [&] { guard({Predicate::Subtype, class_of(arguments[0]), site.link}, Trap::Cast); });
  }
  return call_indirectly(target, op == Op::InvokeVirtual || op == Op::InvokeInterface, arguments,
                         instruction.result_kind());
}

// Null needs no resolution.
Node* Builder::build_late_type_test(const Instruction& instruction) {
  Node* object = input(0);
  return unless_null(object, [&] {
    Node* klass = require_linked(instruction).record;
    const Check check{Predicate::Subtype, class_of(object), klass};
    if (instruction.op() == Op::InstanceOf) return boolean(check);
    require(check, Trap::Cast, Routine::RaiseCast, {object, klass});
    return graph.integer(0);
  });
}

}  // namespace dewar::compiler
