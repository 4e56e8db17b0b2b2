// The DiagnosticCommand bean, and heap dumps for HotSpotDiagnosticMXBean.
#include <algorithm>

#include "jdk/library_objects.h"
#include "jdk/management/management.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "services/commands/commands.h"
#include "services/heap_dump/heap_dump.h"

namespace dewar::management {
namespace {

// What the library reads of a command, and of a parameter.
struct ReportedCommand {
  const char *name, *description, *impact;
  const char *permission_class, *permission_name, *permission_action;
  jint parameter_count;
  bool is_enabled;
};
struct ReportedParameter {
  const char *name, *description, *type, *default_value;
  bool is_required, is_option, is_repeatable;
  jint position;
};
static_assert(sizeof(ReportedCommand) == 56 && sizeof(ReportedParameter) == 40);

Throws<std::string> required_text(Thread& thread, Object* string) {
  if (string == nullptr) return raise(thread, KnownClass::NullPointerException);
  return text_of(string);
}

Throws<const Command*> command_named(Thread& thread, Object* name) {
  return find_command(thread, TRY(required_text(thread, name)), CommandSource::Bean);
}

jobject get_command_names(JNIEnv* env) {
  return in_vm(env, [](Thread& thread) {
    std::vector<std::string_view> names;
    for (const Command& command : all_commands()) {
      if (command.access != Command::Access::AttachOnly) names.emplace_back(command.name);
    }
    return generate_array(thread, known(KnownClass::String), names.size(),
                          [&](size_t index) { return new_string(thread, names[index]); });
  });
}

void describe_commands(JNIEnv* env, jobjectArray names, ReportedCommand* reported) {
  in_vm(env, [&](Thread& thread) -> Throws<void> {
    std::fill_n(reported, array_of(names)->length, ReportedCommand{});
    for (int32_t index = 0; index < array_of(names)->length; ++index) {
      const Command* command = TRY(command_named(thread, get_element(array_of(names), index)));
      reported[index] = {.name = command->name,
                         .description = command->description,
                         .impact = command->impact,
                         .permission_class = "java.lang.management.ManagementPermission",
                         .permission_name = command->access == Command::Access::Monitor ? "monitor" : "control",
                         .parameter_count = static_cast<jint>(command->parameters.size()),
                         .is_enabled = true};
    }
    return {};
  });
}

void describe_parameters(JNIEnv* env, jstring name, ReportedParameter* reported) {
  using enum CommandParameter::Use;
  in_vm(env, [&](Thread& thread) -> Throws<void> {
    jint position = 0;
    for (const CommandParameter& parameter : TRY(command_named(thread, object_of(name)))->parameters) {
      *reported++ = {.name = parameter.name,
                     .description = parameter.description,
                     .type = parameter.type_name(),
                     .default_value = parameter.type == CommandParameter::Type::Boolean ? "false" : nullptr,
                     .is_required = parameter.use == Required,
                     .is_option = parameter.use == Option,
                     .position = parameter.use == Option ? -1 : position++};
    }
    return {};
  });
}

jobject execute_command(JNIEnv* env, jstring line) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    const std::string text = TRY(required_text(thread, object_of(line)));
    return new_string(thread, TRY(run_command(thread, text, CommandSource::Bean)));
  });
}

// The set of commands never changes, so there is nothing to notify anybody of.
void watch_commands(JNIEnv* /*env*/, jboolean /*is_enabled*/) {}

jint write_heap_dump(JNIEnv* env, jstring path, jboolean only_live) {
  return in_vm(env, [&](Thread& thread) -> Throws<jint> {
    const HeapDumpResult result =
        dump_heap(thread, {TRY(required_text(thread, object_of(path))), only_live != JNI_FALSE});
    if (result) return 0;
    return raise(thread, TRY(library_class(thread, "java/io/IOException")), result.error().c_str());
  });
}

}  // namespace

void add_command_functions(Table& table) {
  table.set(Function::GetDiagnosticCommands, get_command_names);
  table.set(Function::GetDiagnosticCommandInfo, describe_commands);
  table.set(Function::GetDiagnosticCommandArgumentsInfo, describe_parameters);
  table.set(Function::ExecuteDiagnosticCommand, execute_command);
  table.set(Function::SetDiagnosticFrameworkNotificationEnabled, watch_commands);
  table.set(Function::DumpHeap, write_heap_dump);
}

}  // namespace dewar::management
