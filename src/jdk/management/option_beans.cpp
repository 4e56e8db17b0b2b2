// The VM's options, for HotSpotDiagnosticMXBean.
#include <algorithm>

#include "base/arguments.h"
#include "base/options.h"
#include "jdk/library_objects.h"
#include "jdk/management/management.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "services/settings.h"

namespace dewar::management {
namespace {

// What the library reads of an option. A null name is one that does not exist.
struct ReportedOption {
  enum class Type : jint { Boolean = 1, String = 2, Long = 3, Double = 4 };
  enum class Origin : jint { Default = 1, CommandLine = 2, Management = 3, Environment = 4, Ergonomic = 6, Attach = 7 };
  static constexpr uint32_t kWriteable = 1, kExternal = 2;

  jobject name;
  jvalue value;
  Type type;
  Origin origin;
  uint32_t flags;
  void* reserved[2];
};
static_assert(sizeof(ReportedOption) == 48);

ReportedOption::Origin reported_origin(OptionOrigin origin) {
  switch (origin) {
    case OptionOrigin::CommandLine: return ReportedOption::Origin::CommandLine;
    case OptionOrigin::Environment: return ReportedOption::Origin::Environment;
    case OptionOrigin::Ergonomic: return ReportedOption::Origin::Ergonomic;
    case OptionOrigin::Management: return ReportedOption::Origin::Management;
    case OptionOrigin::Attach: return ReportedOption::Origin::Attach;
    default: return ReportedOption::Origin::Default;
  }
}

template <typename T>
T value_of(const OptionRow& row) {
  return *static_cast<const T*>(row.value);
}

Throws<ReportedOption> report(Thread& thread, const OptionRow& row) {
  using Type = ReportedOption::Type;
  jobject name = new_local(thread, TRY(new_string(thread, row.name)));
  const auto as = [&](Type type, jvalue value) {
    return ReportedOption{name, value, type, reported_origin(row.origin),
                          ReportedOption::kExternal | (is_manageable(row) ? ReportedOption::kWriteable : 0)};
  };
  switch (row.type) {
    case OptionType::Flag: return as(Type::Boolean, {.z = static_cast<jboolean>(value_of<Options::Flag>(row))});
    case OptionType::Integer: return as(Type::Long, {.j = value_of<Options::Integer>(row)});
    case OptionType::Size: return as(Type::Long, {.j = static_cast<jlong>(value_of<Options::Size>(row))});
    case OptionType::Decimal: return as(Type::Double, {.d = value_of<Options::Decimal>(row)});
    case OptionType::Text: break;
  }
  Object* text = TRY(new_string(thread, value_of<Options::Text>(row)));
  return as(Type::String, {.l = new_local(thread, text)});
}

jobject get_option_names(JNIEnv* env) {
  return in_vm(env, [](Thread& thread) {
    const auto rows = option_rows();
    return generate_array(thread, known(KnownClass::String), rows.size(),
                          [&](size_t index) { return new_string(thread, rows[index].name); });
  });
}

// The named options, or all. Returns how many were found.
jint get_options(JNIEnv* env, jobjectArray names, ReportedOption* reported, jint capacity) {
  return in_vm(env, [&](Thread& thread) -> Throws<jint> {
    const auto rows = option_rows();
    const jint count = std::min(capacity, names != nullptr ? array_of(names)->length : static_cast<jint>(rows.size()));
    jint found = 0;
    for (jint index = 0; index < count; ++index) {
      auto row = rows.begin();
      if (names == nullptr) {
        row += index;
      } else if (Object* name = get_element(array_of(names), index)) {
        row = std::ranges::find(rows, std::string_view(text_of(name)), &OptionRow::name);
      } else {
        return raise(thread, KnownClass::NullPointerException, "flag name is null.");
      }
      reported[index] = row != rows.end() ? TRY(report(thread, *row)) : ReportedOption{};
      if (row != rows.end()) ++found;
    }
    return found;
  });
}

// The library has checked that the option exists and is writeable, and gives a value of its type.
void set_reported_option(JNIEnv* env, jstring name, jvalue value) {
  in_vm(env, [&](Thread& thread) {
    const OptionRow& row = *find_option(text_of(object_of(name)));
    const std::string text = row.type == OptionType::Text
                                 ? text_of(object_of(value.l))
                                 : format("{}", row.type == OptionType::Flag ? jlong{value.z} : value.j);
    return set_option(thread, row.name, text, OptionOrigin::Management);
  });
}

}  // namespace

void add_option_functions(Table& table) {
  table.set(Function::GetVMGlobalNames, get_option_names);
  table.set(Function::GetVMGlobals, get_options);
  table.set(Function::SetVMGlobal, set_reported_option);
}

}  // namespace dewar::management
