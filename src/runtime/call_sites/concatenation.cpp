// String concatenation: a hidden class whose one method calls java.lang.StringConcatHelper, as the method handles of
// StringConcatFactory would.
#include <algorithm>

#include "base/format.h"
#include "classfile/class_writer.h"
#include "runtime/call_sites/direct_links.h"
#include "runtime/classes/owners.h"
#include "runtime/classes/vm_classes.h"

namespace dewar {
namespace {

using enum BasicType;

constexpr std::string_view kClassName = "java/lang/StringConcatHelper$Site";
constexpr std::string_view kString = "Ljava/lang/String;";
// In a recipe.
constexpr char kArgumentTag = '\1', kConstantTag = '\2';

struct Argument {
  std::string_view prefix;  // The text that comes before it.
  BasicType type;
  size_t local;
};

// As the helper's methods take it.
std::string_view descriptor_of(BasicType type) {
  constexpr std::string_view kDescriptors[] = {"Z", "C", "F", "D", "I", "I", "I", "J", kString};
  return kDescriptors[static_cast<size_t>(type) - static_cast<size_t>(Boolean)];
}

class Generator {
 public:
  Generator(std::string_view recipe, const Signature& signature) : suffix_(recipe) {
    for (const Class* parameter : signature.parameters) {
      const BasicType type = basic_type_of(parameter);
      const size_t length = suffix_.find(kArgumentTag);
      arguments_.push_back({suffix_.substr(0, length), type, local_count_});
      local_count_ += is_wide(type) ? 2 : 1;
      all_text_ += arguments_.back().prefix;
      suffix_.remove_prefix(length + 1);
    }
    all_text_ += suffix_;
  }

  ByteWriter write(std::string_view descriptor) {
    constexpr size_t kMaxStack = 6;
    if (!join_simply()) join_in_buffer();
    code_.emit_return(Reference);
    file_.add_method(kStatic, "concatenate", erased_descriptor(descriptor), code_, kMaxStack, local_count_);
    return file_.finish(kFinal | kSynthetic);
  }

  [[nodiscard]] const SettledConstants& constants() const { return constants_; }

 private:
  void call(std::string_view name, std::string_view descriptor) {
    code_.emit(Bytecode::Invokestatic, file_.member_constant(ConstantTag::Method, helper_, name, descriptor));
  }

  void push(const Argument& argument) { code_.load(argument.type, argument.local); }

  void push_text_or_null(std::string_view text) {
    if (text.empty()) return code_.emit(Bytecode::AconstNull);
    code_.emit(Bytecode::LdcW, constants_.text(file_, text));
  }

  void push_as_string(const Argument& argument, std::string_view method_for_objects) {
    push(argument);
    if (argument.type == Reference) return call(method_for_objects, "(Ljava/lang/Object;)Ljava/lang/String;");
    const std::string descriptor = format("({}){}", descriptor_of(argument.type), kString);
    code_.emit(
        Bytecode::Invokestatic,
        file_.member_constant(ConstantTag::Method, file_.class_constant("java/lang/String"), "valueOf", descriptor));
  }

  // The library's special cases, which show in stack traces and in the identity of "" + true.
  bool join_simply() {
    const Argument& first = arguments_.front();
    const Argument& last = arguments_.back();
    if (arguments_.size() == 1 && all_text_.empty()) {
      push_as_string(first, "newStringOf");
      return true;
    }
    const bool has_two_parts =
        arguments_.size() == 1 ? first.prefix.empty() || suffix_.empty() : arguments_.size() == 2 && all_text_.empty();
    if (!has_two_parts || first.type != Reference || last.type != Reference) return false;
    if (!first.prefix.empty()) push_text_or_null(first.prefix);
    for (const Argument& argument : arguments_) push(argument);
    if (!suffix_.empty()) push_text_or_null(suffix_);
    call("simpleConcat", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/String;");
    return true;
  }

  // One long, with the length and the coding, stays on the stack. The parts are measured, then put in from the back.
  void join_in_buffer() {
    for (Argument& argument : arguments_) {
      if (argument.type != Reference && argument.type != Float && argument.type != Double) continue;
      push_as_string(argument, "stringOf");
      argument = {argument.prefix, Reference, local_count_};
      local_count_ = code_.store(Reference, local_count_);
    }
    const auto mix = [&](BasicType type) { call("mix", format("(J{})J", descriptor_of(type))); };
    call("initialCoder", "()J");
    if (!all_text_.empty()) {
      push_text_or_null(all_text_);
      mix(Reference);
    }
    for (const Argument& argument : arguments_) {
      push(argument);
      mix(argument.type);
    }
    code_.emit(Bytecode::Dup2);
    call("newArray", "(J)[B");
    const size_t buffer = local_count_;
    local_count_ = code_.store(Reference, buffer);

    if (!suffix_.empty()) {
      code_.load(Reference, buffer);
      push_text_or_null(suffix_);
      prepend(Reference, "");
    }
    for (auto argument = arguments_.rbegin(); argument != arguments_.rend(); ++argument) {
      code_.load(Reference, buffer);
      push(*argument);
      prepend(argument->type, argument->prefix);
    }
    const size_t coding = local_count_;
    local_count_ = code_.store(Long, coding);
    code_.load(Reference, buffer);
    code_.load(Long, coding);
    call("newString", "([BJ)Ljava/lang/String;");
  }

  void prepend(BasicType type, std::string_view prefix) {
    push_text_or_null(prefix);
    call("prepend", format("(J[B{}{})J", descriptor_of(type), kString));
  }

  ClassWriter file_{kClassName};
  uint16_t helper_ = file_.class_constant("java/lang/StringConcatHelper");
  CodeWriter code_;
  std::vector<Argument> arguments_;
  std::string_view suffix_;
  std::string all_text_;
  size_t local_count_ = 0;
  SettledConstants constants_;
};

}  // namespace

Throws<DirectLink> link_concatenation(Thread& thread, const DynamicSite& site) {
  const ClassImage& image = *site.from->image;
  if (site.bootstrap.argument_count != 1 || image.tag(site.bootstrap.argument(0)) != ConstantTag::String)
    return DirectLink{};
  const std::string_view recipe = image.indirect_text(site.bootstrap.argument(0));
  const size_t count = site.signature.parameters.size();
  if (count == 0 || std::cmp_not_equal(std::ranges::count(recipe, kArgumentTag), count) ||
      recipe.contains(kConstantTag) || site.signature.result != known(KnownClass::String)) {
    return DirectLink{};
  }
  Generator generator(recipe, site.signature);
  const ByteWriter file = generator.write(site.member.descriptor);
  // It skips checks because its arguments and result are erased.
  Class* klass = TRY(define_vm_class(thread, {.loader = bootstrap_loader(),
                                              .file = file.bytes(),
                                              .source = site.from->name(),
                                              .lookup = known(KnownClass::String),
                                              .is_strong = site.from->owner->is_permanent,
                                              .skips_checks = true}));
  keep_alive(site.from, klass);
  TRY(generator.constants().settle(thread, klass));
  return DirectLink{&klass->methods[0]};
}

}  // namespace dewar
