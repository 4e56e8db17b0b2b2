#include "services/trace/record.h"

#include "classfile/modified_utf8.h"

namespace dewar::trace {

void List::add(std::string_view text) {
  next() += '"';
  for (const char16_t unit : decode_modified_utf8(text)) {
    if (unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\') {
      items_ += static_cast<char>(unit);
    } else {
      items_ += format("\\u{:04x}", static_cast<unsigned>(unit));
    }
  }
  items_ += '"';
}

}  // namespace dewar::trace
