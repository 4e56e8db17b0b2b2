// Gives native methods their JNI functions: by name at the first call, or through RegisterNatives.
#include <vector>

#include "base/log.h"
#include "classfile/modified_utf8.h"
#include "jdk/boot/home.h"
#include "jdk/builtins/jar_inflation.h"
#include "jdk/builtins/zlib_steps.h"
#include "jdk/jni/functions.h"
#include "jdk/jni/invoker.h"
#include "jdk/jvmti/agents.h"
#include "runtime/calls.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace jni {
namespace {

// JNI specification, "Resolving Native Method Names". False if the result would read as an escape sequence, in which
// case the method cannot be linked by that name.
bool append_mangled(std::string& symbol, std::string_view text) {
  bool follows_separator = true;
  for (const char16_t unit : decode_modified_utf8(text)) {
    if (follows_separator && unit >= '0' && unit <= '3') return false;
    follows_separator = unit == '/';
    if ((unit >= 'a' && unit <= 'z') || (unit >= 'A' && unit <= 'Z') || (unit >= '0' && unit <= '9')) {
      symbol += static_cast<char>(unit);
      continue;
    }
    switch (unit) {
      case '/': symbol += '_'; break;
      case '_': symbol += "_1"; break;
      case ';': symbol += "_2"; break;
      case '[': symbol += "_3"; break;
      default: symbol += format("_0{:04x}", static_cast<unsigned>(unit));
    }
  }
  return true;
}

// The short name, then the long one.
void add_symbols(std::vector<std::string>& symbols, const Method& method, std::string_view name) {
  std::string symbol = "Java_";
  if (!append_mangled(symbol, method.holder->name()) || !append_mangled(symbol += '_', name)) return;
  symbols.push_back(symbol);
  std::string parameters;
  for (const std::string_view parameter : Parameters(method.descriptor())) parameters += parameter;
  if (append_mangled(symbol += "__", parameters)) symbols.push_back(std::move(symbol));
}

// The method that an agent has put in the place of this one, or null.
const Method* wrapper_of(const Method& method) {
  const std::string_view name = jvmti::without_native_prefixes(method.name());
  if (name == method.name() || !method.is(kNative)) return nullptr;
  const Method* wrapper = method.holder->find_method(name, method.descriptor());
  return wrapper != nullptr && !wrapper->is(kNative) ? wrapper : nullptr;
}

Method* unwrap(Method* method) {
  if (method == nullptr || method->is(kNative)) return method;
  for (Method& candidate : method->holder->methods) {
    if (wrapper_of(candidate) == method) return &candidate;
  }
  return method;
}

// Null if no library has it.
Throws<void*> find_function(Thread& thread, const Method& method) {
  std::vector<std::string> symbols;
  add_symbols(symbols, method, method.name());
  if (const Method* wrapper = wrapper_of(method)) add_symbols(symbols, method, wrapper->name());
  const Loader* loader = method.holder->loader;
  if (loader == bootstrap_loader()) {
    const SafeRegion safe(thread);  // The dynamic linker's lock may be held for long.
    for (const std::string& symbol : symbols) {
      if (void* function = find_in_libjava(symbol.c_str())) return function;
    }
  }
  TRY(require(thread, KnownClass::ClassLoader));
  for (const std::string& symbol : symbols) {
    Object* name = TRY(new_string(thread, symbol));
    const Slot address = TRY(call(thread, known(KnownMethod::ClassLoader_findNative), {java_loader_of(loader), name}));
    if (address.bits != 0) return pointer_to<void>(address.bits);
  }
  return nullptr;
}

// A null function unbinds the method. One that has a builtin keeps it.
void rebind(Method& method, void* function) {
  if (is_builtin(method)) return;
  store_release(method.native_index, function != nullptr ? add_native_binding(binding_for(method, function)) : 0);
}

Throws<void> register_native(Thread& thread, Class* klass, const JNINativeMethod& entry) {
  if (!is_valid_method_descriptor(entry.signature)) {
    return raise(thread, KnownClass::NoSuchMethodError, "Method '{}.{}{}' name or signature does not match",
                 external_name(*klass), entry.name, entry.signature);
  }
  Method* method = klass->image != nullptr ? unwrap(lookup_method(klass, entry.name, entry.signature)) : nullptr;
  if (method == nullptr || !method->is(kNative)) {
    return raise(thread, KnownClass::NoSuchMethodError, "Method '{}' {}",
                 source_signature(klass->name(), entry.name, entry.signature),
                 method == nullptr ? "name or signature does not match" : "is not declared as native");
  }
  LOG(Debug, Jni, "[Registering JNI native method {}.{}]", external_name(*method->holder), method->name());
  rebind(*method, entry.fnPtr);
  return {};
}

jint register_natives(JNIEnv* env, jclass mirror, const JNINativeMethod* entries, jint count) {
  return in_vm(env, [&](Thread& thread) {
    for (jint index = 0; index < count; ++index) {
      if (!register_native(thread, class_of(mirror), entries[index]).ok()) return JNI_ERR;
    }
    return JNI_OK;
  });
}

jint unregister_natives(JNIEnv* env, jclass mirror) {
  const RunningRegion running(thread_of(env));
  for (Method& method : class_of(mirror)->methods) {
    if (method.is(kNative)) rebind(method, nullptr);
  }
  return JNI_OK;
}

}  // namespace

void add_binding_functions(Table& table) {
  table.RegisterNatives = register_natives;
  table.UnregisterNatives = unregister_natives;
}

}  // namespace jni

Throws<void> bind_native_method(Thread& thread, Method& method) {
  void* function = TRY(jni::find_function(thread, method));
  if (function == nullptr) return raise(thread, KnownClass::UnsatisfiedLinkError, "'{}'", source_signature(method));
  LOG(Debug, Jni, "[Dynamic-linking native method {}.{} ... JNI]", external_name(*method.holder), method.name());
  function = with_jar_inflation(method, with_zlib_steps(method, function));
  // A function that was registered meanwhile wins.
  compare_and_set(method.native_index, 0, add_native_binding(jni::binding_for(method, function)));
  return {};
}

}  // namespace dewar
