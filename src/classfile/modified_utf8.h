// The JVM's modified UTF-8 (JVMS 4.4.7), to and from UTF-16.
#pragma once

#include <string>
#include <string_view>

namespace dewar {

bool is_ascii(std::string_view text);  // No NUL and no byte over 127.
// Class files before version 48 may spend more bytes on a character than it needs.
bool is_valid_modified_utf8(std::string_view text, bool allow_overlong = false);
// A malformed byte decodes to the character of the same value.
std::u16string decode_modified_utf8(std::string_view text);
void append_modified_utf8(std::string& text, char16_t unit);

}  // namespace dewar
