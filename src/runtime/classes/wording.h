// The phrases that linkage errors share, as programs and their users know them from HotSpot.
#pragma once

#include "model/class.h"
#include "model/object.h"

namespace dewar {

std::string_view describe_kind(const Class& klass);  // "class", "abstract class" or "interface"
// "'void p.A.m(int)'", where the class is the one that a reference names.
std::string quote_method(const Class& klass, std::string_view name, std::string_view descriptor);
inline std::string quote_method(const Class& klass, const Method& method) {
  return quote_method(klass, method.name(), method.descriptor());
}

std::string describe_java_loader(Object* java_loader);  // As describe_loader(), for one that may have no record.
// "A and B are in unnamed module of loader 'app'"
std::string describe_modules_of(const Class& first, const Class& second);
// "A is in unnamed module of loader 'plugins' @1b2c, parent loader 'app'"
std::string describe_origin(const Class& klass);

}  // namespace dewar
