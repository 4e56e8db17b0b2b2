// The phrases that linkage errors share.
#include "runtime/classes/wording.h"

#include "base/format.h"
#include "gc/access.h"
#include "runtime/classes/modules.h"
#include "runtime/classes/records.h"
#include "runtime/objects/strings.h"

namespace dewar {

std::string_view describe_kind(const Class& klass) {
  if (klass.is(kInterface)) return "interface";
  return klass.is(kAbstract) ? "abstract class" : "class";
}

std::string quote_method(const Class& klass, std::string_view name, std::string_view descriptor) {
  return format("'{}'", source_signature({}, format("{}.{}", external_name(klass), name), descriptor));
}

std::string describe_java_loader(Object* java_loader) {
  if (java_loader == nullptr) return "'bootstrap'";
  Object* name = get_reference(java_loader, KnownField::ClassLoader_nameAndId);
  return name != nullptr ? text_of(name) : external_name(*java_loader->klass());
}

std::string describe_modules_of(const Class& first, const Class& second) {
  if (first.package->module == second.package->module) {
    return format("{} and {} are in {}", external_name(first), external_name(second), describe_module_of(first));
  }
  return format("{} is in {}; {} is in {}", external_name(first), describe_module_of(first), external_name(second),
                describe_module_of(second));
}

std::string describe_origin(const Class& klass) {
  std::string text = format("{} is in {}", external_name(klass), describe_module_of(klass));
  if (is_builtin_loader(klass.loader)) return text;
  Object* parent = get_reference(java_loader_of(klass.loader), KnownField::ClassLoader_parent);
  return format("{}, parent loader {}", text, describe_java_loader(parent));
}

}  // namespace dewar
