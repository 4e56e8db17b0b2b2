// A frame as people read it: a StackTraceElement, or a line of a dump.
#include "base/format.h"
#include "gc/access.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/modules.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/strings.h"
#include "runtime/rooted_list.h"

namespace dewar {
namespace {

constexpr int kNativeLine = -2;  // As StackTraceElement.isNativeMethod expects.

int line_of(const JavaFrame& frame) {
  const Method& method = *frame.method;
  return method.is(kNative) ? kNativeLine : method.holder->image->line_number(method.image(), frame.bytecode_index);
}

Throws<void> set_text(Thread& thread, const Rooted<>& element, KnownField field, std::string_view text) {
  Object* string = TRY(intern(thread, text));
  set_reference(element, field, string);
  return {};
}

}  // namespace

std::optional<std::string_view> source_file_of(const Class& klass) {
  if (klass.image == nullptr) return std::nullopt;
  const std::optional<Bytes> body = klass.image->attribute(klass.image->attributes, "SourceFile");
  if (!body) return std::nullopt;
  return klass.image->text(read_u16(body->data()));
}

Throws<Object*> class_name_string(Thread& thread, Class* klass) {
  if (Object* name = get_reference(mirror_of(klass), KnownField::Class_name)) return name;
  Object* name = TRY(intern(thread, external_name(*klass)));
  set_reference(mirror_of(klass), KnownField::Class_name, name);
  return name;
}

Throws<void> fill_stack_trace_element(Thread& thread, Object* element, const JavaFrame& frame) {
  const Rooted<> rooted(thread, element);
  Class* holder = frame.method->holder;
  set_reference(rooted, KnownField::StackTraceElement_declaringClassObject, mirror_of(holder));
  field_of<int32_t>(rooted, KnownField::StackTraceElement_lineNumber) = line_of(frame);
  if (Object* loader = java_loader_of(holder->loader)) {
    set_reference(rooted, KnownField::StackTraceElement_classLoaderName,
                  get_reference(loader, KnownField::ClassLoader_name));
  }

  Object* class_name = TRY(class_name_string(thread, holder));
  set_reference(rooted, KnownField::StackTraceElement_declaringClass, class_name);
  TRY(set_text(thread, rooted, KnownField::StackTraceElement_methodName, frame.method->name()));
  if (const auto file = source_file_of(*holder))
    TRY(set_text(thread, rooted, KnownField::StackTraceElement_fileName, *file));
  if (const std::string_view module = module_name_of(*holder); !module.empty()) {
    TRY(set_text(thread, rooted, KnownField::StackTraceElement_moduleName, module));
    const std::string_view version = module_version_of(*holder);
    if (!version.empty()) TRY(set_text(thread, rooted, KnownField::StackTraceElement_moduleVersion, version));
  }
  return {};
}

Throws<Array*> new_stack_trace(Thread& thread, std::span<const JavaFrame> frames) {
  // The frames may be another thread's, and may have returned since.
  RootedList classes(thread, frames.size());
  for (const JavaFrame& frame : frames) {
    if (!frame.method->holder->owner->is_permanent) classes.add(mirror_of(frame.method->holder));
  }
  Class* element_class = TRY(require(thread, KnownClass::StackTraceElement));
  const Rooted<Array> trace(thread, TRY(new_array_of(thread, element_class, static_cast<int32_t>(frames.size()))));
  for (size_t index = 0; index < frames.size(); ++index) {
    Object* element = TRY(new_instance(thread, element_class));
    set_element(trace, index, element);
    TRY(fill_stack_trace_element(thread, element, frames[index]));
  }
  return trace.get();
}

std::string describe_frame(const JavaFrame& frame) {
  const Class& holder = *frame.method->holder;
  std::string text = format("{}.{}(", external_name(holder), frame.method->name());
  if (const std::string_view module = module_name_of(holder); !module.empty()) {
    const std::string_view version = module_version_of(holder);
    text += format("{}{}{}/", module, version.empty() ? "" : "@", version);
  }
  const int line = line_of(frame);
  const auto file = source_file_of(holder);
  if (line == kNativeLine) return text + "Native Method)";
  if (!file) return text + "Unknown Source)";
  return text + (line >= 0 ? format("{}:{})", *file, line) : format("{})", *file));
}

}  // namespace dewar
