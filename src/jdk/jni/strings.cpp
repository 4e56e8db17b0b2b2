// Strings for native code. Their characters are always copied, since most are stored one byte each.
#include "runtime/objects/strings.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "classfile/modified_utf8.h"
#include "jdk/jni/functions.h"
#include "runtime/objects/exceptions.h"

namespace dewar::jni {
namespace {

jstring from_units(JNIEnv* env, const jchar* units, jsize length) {
  return static_cast<jstring>(in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    if (length < 0) return raise(thread, KnownClass::NegativeArraySizeException, "{}", length);
    return new_string(thread, std::u16string_view(reinterpret_cast<const char16_t*>(units), length));
  }));
}

jstring from_text(JNIEnv* env, const char* text) {
  if (text == nullptr) return nullptr;
  return static_cast<jstring>(in_vm(env, [&](Thread& thread) { return new_string(thread, std::string_view(text)); }));
}

jsize unit_count(JNIEnv* env, jstring string) {
  return in_vm(env, [&](Thread&) { return static_cast<jsize>(string_length(object_of(string))); });
}

jsize text_length(JNIEnv* env, jstring string) {
  return in_vm(env, [&](Thread&) {
    return static_cast<jsize>(std::min<size_t>(text_of(object_of(string)).size(), INT32_MAX - 1));
  });
}

const jchar* get_units(JNIEnv* env, jstring string, jboolean* is_copy) {
  return in_vm(env, [&](Thread& thread) -> Throws<const jchar*> {
    const size_t length = string_length(object_of(string));
    auto* units = static_cast<char16_t*>(TRY(allocate_copy(thread, (length + 1) * sizeof(jchar), is_copy)));
    copy_string_units(object_of(string), 0, length, units);
    units[length] = 0;
    return reinterpret_cast<const jchar*>(units);
  });
}

const char* get_text(JNIEnv* env, jstring string, jboolean* is_copy) {
  return in_vm(env, [&](Thread& thread) -> Throws<const char*> {
    const std::string text = text_of(object_of(string));
    void* copy = TRY(allocate_copy(thread, text.size() + 1, is_copy));
    return static_cast<const char*>(std::memcpy(copy, text.c_str(), text.size() + 1));
  });
}

template <typename Unit>
void release(JNIEnv* /*env*/, jstring /*string*/, const Unit* copy) {
  std::free(const_cast<Unit*>(copy));
}

Throws<void> check_region(Thread& thread, jstring string, jsize start, jsize count) {
  if (is_within(start, count, string_length(object_of(string)))) return {};
  return raise(thread, KnownClass::StringIndexOutOfBoundsException);
}

void get_unit_region(JNIEnv* env, jstring string, jsize start, jsize count, jchar* to) {
  in_vm(env, [&](Thread& thread) -> Throws<void> {
    TRY(check_region(thread, string, start, count));
    if (count != 0) copy_string_units(object_of(string), start, count, reinterpret_cast<char16_t*>(to));
    return {};
  });
}

// The JDK's libraries count on the final NUL.
void get_text_region(JNIEnv* env, jstring string, jsize start, jsize count, char* to) {
  in_vm(env, [&](Thread& thread) -> Throws<void> {
    TRY(check_region(thread, string, start, count));
    std::string text;
    if (static_cast<size_t>(count) == string_length(object_of(string))) {
      text = text_of(object_of(string));
    } else {
      std::u16string units(count, 0);
      copy_string_units(object_of(string), start, count, units.data());
      for (const char16_t unit : units) append_modified_utf8(text, unit);
    }
    if (to != nullptr) std::memcpy(to, text.c_str(), text.size() + 1);
    return {};
  });
}

}  // namespace

void add_string_functions(Table& table) {
  table.NewString = from_units;
  table.NewStringUTF = from_text;
  table.GetStringLength = unit_count;
  table.GetStringUTFLength = text_length;
  table.GetStringChars = get_units;
  table.ReleaseStringChars = release;
  table.GetStringCritical = get_units;
  table.ReleaseStringCritical = release;
  table.GetStringUTFChars = get_text;
  table.ReleaseStringUTFChars = release;
  table.GetStringRegion = get_unit_region;
  table.GetStringUTFRegion = get_text_region;
}

}  // namespace dewar::jni
