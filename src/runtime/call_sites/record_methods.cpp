// A record's equals, hashCode and toString: a hidden class whose one method does what the method handles of
// java.lang.runtime.ObjectMethods would, in the same order.
#include <algorithm>

#include "base/format.h"
#include "base/text.h"
#include "classfile/class_writer.h"
#include "runtime/call_sites/direct_links.h"
#include "runtime/calls.h"
#include "runtime/classes/constants.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

using enum Bytecode;

// Of the bootstrap method: the record, its components' names, and then a getter for each.
constexpr size_t kFirstGetter = 2;

struct Component {
  const Field* field;
  Class* type;
};

class Generator {
 public:
  Generator(const DynamicSite& site, std::span<const Component> components, Class* objects)
      : site_(site), components_(components), objects_(objects), file_(format("{}$$Methods", site.from->name())) {}

  void write_equals() {
    code_.load(BasicType::Reference, 0);
    code_.load(BasicType::Reference, 1);
    return_unless(IfAcmpne, Iconst1);
    code_.load(BasicType::Reference, 1);
    code_.emit(Instanceof, record_);
    return_unless(Ifne, Iconst0);
    code_.load(BasicType::Reference, 1);
    code_.emit(Checkcast, record_);
    code_.store(BasicType::Reference, 1);
    for (auto component = components_.rbegin(); component != components_.rend(); ++component) {
      push(*component, 0);
      push(*component, 1);
      const BasicType type = basic_type_of(component->type);
      if (type == BasicType::Reference) {
        call(Invokestatic, objects_, "equals", "(Ljava/lang/Object;Ljava/lang/Object;)Z");
        return_unless(Ifne, Iconst0);
      } else if (type == BasicType::Long) {
        code_.emit(Lcmp);
        return_unless(Ifeq, Iconst0);
      } else if (type == BasicType::Float || type == BasicType::Double) {
        call(Invokestatic, wrapper_of(component->type), "compare", format("({0}{0})I", descriptor_letter(type)));
        return_unless(Ifeq, Iconst0);
      } else {
        return_unless(IfIcmpeq, Iconst0);
      }
    }
    code_.emit(Iconst1);
  }

  void write_hash_code() {
    constexpr size_t kMultiplier = 31;
    code_.emit(Iconst0);
    for (const Component& component : components_) {
      code_.emit(Bipush);
      code_.add_byte(kMultiplier);
      code_.emit(Imul);
      apply_to(component, "hashCode", "I");
      code_.emit(Iadd);
    }
  }

  void write_to_string(Class* builder, std::string text, std::string_view names) {
    const auto append = [&] {
      call(Invokevirtual, builder, "append", "(Ljava/lang/String;)Ljava/lang/StringBuilder;");
    };
    const auto append_text = [&](std::string_view piece) {
      code_.emit(LdcW, constants_.text(file_, piece));
      append();
    };
    code_.emit(New, constants_.type(file_, builder));
    code_.emit(Dup);
    call(Invokespecial, builder, "<init>", "()V");
    text += '[';
    for (const Component& component : components_) {
      append_text(format("{}{}=", std::exchange(text, ", "), take_until(names, ';')));
      apply_to(component, "toString", "Ljava/lang/String;");
      append();
    }
    append_text(components_.empty() ? text + ']' : "]");
    call(Invokevirtual, builder, "toString", "()Ljava/lang/String;");
  }

  Throws<DirectLink> define(Thread& thread) {
    constexpr size_t kMaxStack = 4, kMaxLocals = 2;
    code_.emit_return(basic_type_of(site_.signature.result));
    file_.add_method(kStatic, site_.member.name, site_.member.descriptor, code_, kMaxStack, kMaxLocals);
    const ByteWriter file = file_.finish(kFinal | kSynthetic);
    Class* klass = TRY(define_beside(thread, site_.from, file.bytes(), true));  // It has no stack maps.
    TRY(constants_.settle(thread, klass));
    return DirectLink{&klass->methods[0]};
  }

 private:
  void return_unless(Bytecode branch, Bytecode result) {
    constexpr uint16_t kPastReturn = 5;
    code_.emit(branch, kPastReturn);
    code_.emit(result);
    code_.emit_return(BasicType::Int);
  }

  void push(const Component& component, size_t local) {
    code_.load(BasicType::Reference, local);
    code_.emit(Getfield, file_.member_constant(ConstantTag::Field, record_, component.field->name(),
                                               component.field->descriptor()));
  }

  void call(Bytecode code, Class* owner, std::string_view name, std::string_view descriptor) {
    code_.emit(code, file_.member_constant(ConstantTag::Method, constants_.type(file_, owner), name, descriptor));
  }

  // The static method of that name in java.util.Objects, or in the wrapper class.
  void apply_to(const Component& component, std::string_view name, std::string_view result) {
    push(component, 0);
    const bool is_primitive = component.type->is_primitive();
    call(Invokestatic, is_primitive ? wrapper_of(component.type) : objects_, name,
         format("({}){}", is_primitive ? component.field->descriptor() : "Ljava/lang/Object;", result));
  }

  const DynamicSite& site_;
  std::span<const Component> components_;
  Class* objects_;
  ClassWriter file_;
  SettledConstants constants_;
  uint16_t record_ = constants_.type(file_, site_.from);
  CodeWriter code_;
};

bool has_signature(const DynamicSite& site, std::string_view name, std::initializer_list<Class*> parameters,
                   Class* result) {
  return site.member.name == name && std::ranges::equal(site.signature.parameters, parameters) &&
         site.signature.result == result;
}

// Null unless the constant is a getter of an instance field that the class itself declares.
const Field* field_of_getter(const Class& from, uint16_t index) {
  const ClassImage& image = *from.image;
  if (image.tag(index) != ConstantTag::MethodHandle ||
      static_cast<ReferenceKind>(image.constant(index)[0]) != ReferenceKind::GetField) {
    return nullptr;
  }
  const MemberConstant member = image.member(read_u16(image.constant(index) + 1));
  const Field* field =
      member.owner_index == image.this_class ? from.find_field(member.name, member.descriptor) : nullptr;
  return field != nullptr && !field->is(kStatic) ? field : nullptr;
}

}  // namespace

Throws<DirectLink> link_record_method(Thread& thread, const DynamicSite& site) {
  Class* from = site.from;
  const ClassImage& image = *from->image;
  const BootstrapMethod& bootstrap = site.bootstrap;
  if (bootstrap.argument_count < kFirstGetter || bootstrap.argument_count > kMostParameters ||
      !can_define_beside(*from) || bootstrap.argument(0) != image.this_class ||
      image.tag(bootstrap.argument(1)) != ConstantTag::String) {
    return DirectLink{};
  }
  std::vector<Component> components;
  for (size_t position = kFirstGetter; position < bootstrap.argument_count; ++position) {
    const Field* field = field_of_getter(*from, bootstrap.argument(position));
    if (field == nullptr) return DirectLink{};
    components.push_back({field, TRY(accessible_type(thread, from, field->descriptor()))});
  }

  Generator generator(site, components, TRY(load_class(thread, bootstrap_loader(), "java/util/Objects")));
  if (has_signature(site, "equals", {from, known(KnownClass::Object)}, primitive_class(BasicType::Boolean))) {
    generator.write_equals();
  } else if (has_signature(site, "hashCode", {from}, primitive_class(BasicType::Int))) {
    generator.write_hash_code();
  } else if (has_signature(site, "toString", {from}, known(KnownClass::String))) {
    const std::string_view names = image.indirect_text(bootstrap.argument(1));
    const size_t name_count = names.empty() ? 0 : std::ranges::count(names, ';') + 1;
    Method* get_simple_name = known(KnownMethod::Class_getSimpleName);
    const std::string name = text_of(TRY(call(thread, get_simple_name, {mirror_of(from)})).as<Object*>());
    // The library makes a format of the names.
    if (name_count != components.size() || names.ends_with(';') || names.contains('%') || name.contains('%') ||
        name.size() + names.size() > kLongestHostName) {
      return DirectLink{};
    }
    generator.write_to_string(TRY(load_class(thread, bootstrap_loader(), "java/lang/StringBuilder")), name, names);
  } else {
    return DirectLink{};
  }
  return generator.define(thread);
}

}  // namespace dewar
