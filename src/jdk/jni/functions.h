// What the files of the JNI function table share. Each fills in its own part of the table.
//
// A typed family is one overload set: the type of a table slot picks the overload and its template argument.
#pragma once

#include "jdk/entry.h"

namespace dewar::jni {

using Table = JNINativeInterface_;

void add_reference_functions(Table& table);
void add_class_functions(Table& table);
void add_exception_functions(Table& table);
void add_call_functions(Table& table);
void add_field_functions(Table& table);
void add_string_functions(Table& table);
void add_array_functions(Table& table);
void add_buffer_functions(Table& table);
void add_binding_functions(Table& table);

bool is_supported_version(jint version);

// Records never move, so an id is the record's address.
inline Method* method_of(jmethodID id) { return reinterpret_cast<Method*>(id); }
inline Field* field_of(jfieldID id) { return reinterpret_cast<Field*>(id); }
inline jmethodID id_of(Method* method) { return reinterpret_cast<jmethodID>(method); }
inline jfieldID id_of(Field* field) { return reinterpret_cast<jfieldID>(field); }

inline bool is_within(jsize start, jsize count, size_t length) {
  return start >= 0 && count >= 0 && static_cast<size_t>(start) + static_cast<size_t>(count) <= length;
}

// Memory for a copy that native code later releases, with free(). Raises OutOfMemoryError.
Throws<void*> allocate_copy(Thread& thread, size_t bytes, jboolean* is_copy);

}  // namespace dewar::jni
