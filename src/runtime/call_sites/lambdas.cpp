// Lambdas and method references: the class that LambdaMetafactory specifies, with one more method, which gives the
// site its instances. Reflection does not show a method whose name starts with '<'.
#include <algorithm>

#include "base/format.h"
#include "classfile/class_writer.h"
#include "gc/access.h"
#include "runtime/call_sites/direct_links.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

constexpr std::string_view kFactoryName = "<new>";
constexpr size_t kMostArity = 100;

struct Lambda {
  Signature erased, instantiated;  // Of the interface's method.
  Signature target;                // With the receiver as a parameter, and a constructor's class as its result.
  ReferenceKind kind = ReferenceKind::InvokeStatic;
  Class* owner = nullptr;
  const Method* method = nullptr;
};

bool is_void(const Class* type) { return basic_type_of(type) == BasicType::Void; }

bool is_assignable(Class* from, Class* to) {
  return from == to || (!from->is_primitive() && !to->is_primitive() && from->is_subtype_of(to));
}

// The library would also widen primitives.
bool is_adaptable(Class* from, Class* to) {
  if (from->is_primitive() == to->is_primitive()) return is_assignable(from, to);
  return from->is_primitive() ? is_assignable(wrapper_of(from), to) : from == wrapper_of(to);
}

bool are_parameters_adaptable(const Signature& site, const Lambda& lambda) {
  const size_t captured = site.parameters.size();
  const size_t arity = lambda.erased.parameters.size();
  const std::vector<Class*>& wanted = lambda.target.parameters;
  if (arity != lambda.instantiated.parameters.size() || captured + arity != wanted.size() || wanted.size() > kMostArity)
    return false;
  const bool has_receiver =
      lambda.kind != ReferenceKind::InvokeStatic && lambda.kind != ReferenceKind::NewInvokeSpecial;
  for (size_t index = 0; index < wanted.size(); ++index) {
    Class* given = index < captured ? site.parameters[index] : lambda.instantiated.parameters[index - captured];
    if (index >= captured && !is_assignable(given, lambda.erased.parameters[index - captured])) return false;
    const bool fits = index == 0 && has_receiver ? is_assignable(given, wanted[0])
                      : index < captured         ? given == wanted[index]
                                                 : is_adaptable(given, wanted[index]);
    if (!fits) return false;
  }
  return true;
}

bool is_result_adaptable(const Lambda& lambda) {
  Class* given = lambda.target.result;
  Class* wanted = lambda.instantiated.result;
  if (!is_assignable(wanted, lambda.erased.result)) return false;
  if (is_void(wanted) || is_void(given)) return is_void(wanted);
  return (!given->is_primitive() && !wanted->is_primitive()) || is_adaptable(given, wanted);
}

// Whether a plain instruction in a nestmate does what the method handle would.
bool is_plain_call(Class* from, const Lambda& lambda) {
  const Method& method = *lambda.method;
  Class* holder = method.holder;
  const bool is_constructor = method.name() == "<init>";
  if (method.is(kProtected) || method.has(kCallerSensitive) || is_signature_polymorphic(method) || holder->is_hidden ||
      method.is(kStatic) != (lambda.kind == ReferenceKind::InvokeStatic) ||
      is_constructor != (lambda.kind == ReferenceKind::NewInvokeSpecial)) {
    return false;
  }
  switch (lambda.kind) {
    case ReferenceKind::InvokeStatic: return holder == lambda.owner;
    case ReferenceKind::NewInvokeSpecial: return holder == lambda.owner && !holder->is(kAbstract);
    case ReferenceKind::InvokeSpecial: return holder == lambda.owner && holder == from && method.is(kPrivate);
    default:
      return can_access_class(from, holder) && (holder->is(kInterface) || !lambda.owner->is(kInterface)) &&
             (holder == lambda.owner || !method.is(kPrivate));
  }
}

// False if the library is to have the site.
Throws<bool> resolve_target(Thread& thread, Class* from, uint16_t handle_index, Lambda& lambda) {
  const uint8_t* handle = from->image->constant(handle_index);
  const uint16_t index = read_u16(handle + 1);
  const ConstantTag tag = from->image->tag(index);
  if (tag == ConstantTag::Field) return false;
  const MemberConstant member = from->image->member(index);
  lambda.kind = static_cast<ReferenceKind>(handle[0]);
  lambda.owner = TRY(resolve_class(thread, from, member.owner_index));
  const bool is_interface = lambda.owner->is(kInterface);
  if (lambda.owner->is_array() || is_interface != (tag == ConstantTag::InterfaceMethod)) return false;
  lambda.target = TRY(resolve_signature(thread, from, member.descriptor));
  if (link_class(thread, lambda.owner).ok()) {
    lambda.method =
        resolve_method(thread, from, lambda.owner, member.name, member.descriptor, is_interface).value_or(nullptr);
  }
  if (lambda.method == nullptr) {
    if (!is_pending(thread, KnownClass::LinkageError)) return Thrown{};
    take_exception(thread);  // It will recur, and the library words it.
    return false;
  }
  if (lambda.kind == ReferenceKind::NewInvokeSpecial) {
    lambda.target.result = lambda.owner;
  } else if (lambda.kind != ReferenceKind::InvokeStatic) {
    lambda.target.parameters.insert(lambda.target.parameters.begin(), lambda.owner);
  }
  return is_plain_call(from, lambda);
}

class Generator {
 public:
  Generator(const std::string& name, const DynamicSite& site, const Lambda& lambda)
      : site_(site), lambda_(lambda), file_(name) {}

  ByteWriter write(std::string_view erased_descriptor) {
    file_.add_interface(site_.signature.result->name());
    write_construction();
    write_forwarder(erased_descriptor);
    return file_.finish(kSuper | kFinal | kSynthetic);
  }

 private:
  // Of each method: every parameter may be a long, and there is the new object twice.
  [[nodiscard]] size_t most_slots() const { return (2 * lambda_.target.parameters.size()) + 4; }

  void write_construction() {
    const std::string_view descriptor = site_.member.descriptor;
    const std::string_view interface = result_descriptor(descriptor);
    const std::string constructor_descriptor =
        format("{}V", descriptor.substr(0, descriptor.size() - interface.size()));
    CodeWriter constructor;
    size_t local = constructor.load(BasicType::Reference, 0);
    constructor.emit(Bytecode::Invokespecial, method_constant(*known(KnownClass::Object), "<init>", "()V"));
    for (const std::string_view type : Parameters(descriptor)) {
      const std::string name = format("arg${}", fields_.size() + 1);
      file_.add_field(kPrivate | kFinal, name, type);
      fields_.push_back(file_.member_constant(ConstantTag::Field, ClassWriter::kThisClass, name, type));
      constructor.load(BasicType::Reference, 0);
      local = constructor.load(basic_type_of(type[0]), local);
      constructor.emit(Bytecode::Putfield, fields_.back());
    }
    constructor.emit_return(BasicType::Void);
    file_.add_method(kPrivate, "<init>", constructor_descriptor, constructor, /*stack*/ 3, local);

    // With nothing to capture, it hands back the site's appendix.
    CodeWriter factory;
    if (fields_.empty()) {
      factory.load(BasicType::Reference, 0);
    } else {
      factory.emit(Bytecode::New, ClassWriter::kThisClass);
      factory.emit(Bytecode::Dup);
      factory.load_parameters(descriptor, 0);
      factory.emit(Bytecode::Invokespecial, file_.member_constant(ConstantTag::Method, ClassWriter::kThisClass,
                                                                  "<init>", constructor_descriptor));
    }
    factory.emit_return(BasicType::Reference);
    file_.add_method(kPrivate | kStatic, kFactoryName,
                     fields_.empty() ? format("({0}){0}", interface) : std::string(descriptor), factory, local + 1,
                     local);
  }

  void write_forwarder(std::string_view descriptor) {
    if (lambda_.kind == ReferenceKind::NewInvokeSpecial) {
      code_.emit(Bytecode::New, file_.class_constant(lambda_.owner->name()));
      code_.emit(Bytecode::Dup);
    }
    for (const uint16_t field : fields_) {
      code_.load(BasicType::Reference, 0);
      code_.emit(Bytecode::Getfield, field);
    }
    size_t local = 1;
    for (size_t index = 0; index < lambda_.erased.parameters.size(); ++index) {
      Class* instantiated = lambda_.instantiated.parameters[index];
      local = code_.load(basic_type_of(instantiated), local);
      convert(lambda_.erased.parameters[index], instantiated);
      convert(instantiated, lambda_.target.parameters[fields_.size() + index]);
    }
    call_target();
    if (!is_void(lambda_.erased.result)) convert(lambda_.target.result, lambda_.erased.result);
    code_.emit_return(basic_type_of(lambda_.erased.result));
    file_.add_method(kPublic, site_.member.name, descriptor, code_, most_slots(), local);
  }

  void call_target() {
    const uint16_t constant = method_constant(*lambda_.owner, lambda_.method->name(), lambda_.method->descriptor());
    if (lambda_.kind == ReferenceKind::InvokeStatic) return code_.emit(Bytecode::Invokestatic, constant);
    if (lambda_.kind == ReferenceKind::NewInvokeSpecial) return code_.emit(Bytecode::Invokespecial, constant);
    if (!lambda_.owner->is(kInterface)) return code_.emit(Bytecode::Invokevirtual, constant);
    code_.emit(Bytecode::Invokeinterface, constant);
    size_t slots = 0;
    for (const Class* parameter : lambda_.target.parameters) slots += is_wide(basic_type_of(parameter)) ? 2 : 1;
    code_.add_byte(slots);
    code_.add_byte(0);
  }

  void convert(const Class* from, const Class* to) {
    if (from == to) return;
    if (from->is_primitive()) {
      const Class& wrapper = *wrapper_of(from);
      const std::string descriptor = format("({})L{};", descriptor_letter(from->element_type), wrapper.name());
      code_.emit(Bytecode::Invokestatic, method_constant(wrapper, "valueOf", descriptor));
    } else if (to->is_primitive()) {
      code_.emit(Bytecode::Invokevirtual, method_constant(*from, format("{}Value", to->name()),
                                                          format("(){}", descriptor_letter(to->element_type))));
    } else if (to != known(KnownClass::Object)) {
      code_.emit(Bytecode::Checkcast, file_.class_constant(to->name()));
    }
  }

  uint16_t method_constant(const Class& owner, std::string_view name, std::string_view descriptor) {
    return file_.member_constant(owner.is(kInterface) ? ConstantTag::InterfaceMethod : ConstantTag::Method,
                                 file_.class_constant(owner.name()), name, descriptor);
  }

  const DynamicSite& site_;
  const Lambda& lambda_;
  ClassWriter file_;
  CodeWriter code_;
  std::vector<uint16_t> fields_;
};

// From the library's own counter. 0 if a property asks the library for other classes than the usual ones.
Throws<int32_t> next_lambda_number(Thread& thread) {
  Object* statics = mirror_of(TRY(require(thread, KnownClass::LambdaFactory)));
  if (get_reference(statics, KnownField::LambdaFactory_dumper) != nullptr ||
      field_of<bool>(statics, KnownField::LambdaFactory_disableEagerInitialization)) {
    return 0;
  }
  Object* counter = get_reference(statics, KnownField::LambdaFactory_counter);
  return fetch_add(field_of<int32_t>(counter, KnownField::AtomicInteger_value), 1) + 1;
}

// A serialisable lambda needs more methods.
bool is_plain_interface(Class* type) {
  return !type->is_primitive() && !type->is_array() && type->is(kInterface) &&
         !type->is_subtype_of(known(KnownClass::Serializable)) &&
         !type->image->attribute(type->image->attributes, "PermittedSubclasses");
}

}  // namespace

Throws<DirectLink> link_lambda(Thread& thread, const DynamicSite& site) {
  Class* from = site.from;
  const ClassImage& image = *from->image;
  const BootstrapMethod& bootstrap = site.bootstrap;
  if (bootstrap.argument_count != 3 || image.tag(bootstrap.argument(0)) != ConstantTag::MethodType ||
      image.tag(bootstrap.argument(1)) != ConstantTag::MethodHandle ||
      image.tag(bootstrap.argument(2)) != ConstantTag::MethodType || !can_define_beside(*from) ||
      site.member.name.find_first_of("<>") != std::string_view::npos || !is_plain_interface(site.signature.result)) {
    return DirectLink{};
  }
  const std::string_view erased_descriptor = image.indirect_text(bootstrap.argument(0));
  Lambda lambda{.erased = TRY(resolve_signature(thread, from, erased_descriptor))};
  if (!TRY(resolve_target(thread, from, bootstrap.argument(1), lambda))) return DirectLink{};
  lambda.instantiated = TRY(resolve_signature(thread, from, image.indirect_text(bootstrap.argument(2))));
  if (!are_parameters_adaptable(site.signature, lambda) || !is_result_adaptable(lambda)) return DirectLink{};
  const int32_t number = TRY(next_lambda_number(thread));
  if (number == 0) return DirectLink{};

  const ByteWriter file =
      Generator(format("{}$$Lambda${}", from->name(), number), site, lambda).write(erased_descriptor);
  Class* klass = define_beside(thread, from, file.bytes(), false).value_or(nullptr);
  if (klass == nullptr || !initialize_class(thread, klass).ok()) {
    // An interface's initialiser has failed, which the library reports so.
    if (is_pending(thread, KnownClass::VirtualMachineError)) return Thrown{};
    const std::string message = describe_throwable(thread.pending_exception);
    return raise_with_cause(thread, KnownClass::InternalError, message, take_exception(thread));
  }
  Method* factory = klass->find_method(kFactoryName);
  factory->annotations = kForceInline;
  if (!site.signature.parameters.empty()) return DirectLink{factory};
  return DirectLink{factory, TRY(new_instance(thread, klass))};
}

}  // namespace dewar
