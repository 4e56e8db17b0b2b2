// Field and method descriptors (JVMS 4.3). These functions expect descriptors that passed the format check.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace dewar {

// The primitives are numbered as `newarray` numbers them.
enum class BasicType : uint8_t { Boolean = 4, Char, Float, Double, Byte, Short, Int, Long, Reference, Void };

constexpr BasicType basic_type_of(char descriptor_start) {
  switch (descriptor_start) {
    case 'Z': return BasicType::Boolean;
    case 'C': return BasicType::Char;
    case 'F': return BasicType::Float;
    case 'D': return BasicType::Double;
    case 'B': return BasicType::Byte;
    case 'S': return BasicType::Short;
    case 'I': return BasicType::Int;
    case 'J': return BasicType::Long;
    case 'V': return BasicType::Void;
    default: return BasicType::Reference;
  }
}
constexpr char descriptor_letter(BasicType type) { return "ZCFDBSIJLV"[static_cast<int>(type) - 4]; }
// Log2 of the bytes that a field or element takes.
constexpr int size_shift(BasicType type) { return type == BasicType::Reference ? 2 : static_cast<int>(type) & 3; }
constexpr bool is_wide(BasicType type) { return type == BasicType::Long || type == BasicType::Double; }

// for (std::string_view parameter : Parameters(descriptor)): each is a field descriptor.
class Parameters {
 public:
  explicit Parameters(std::string_view method_descriptor) : start_(method_descriptor.data() + 1) { measure(); }

  [[nodiscard]] Parameters begin() const { return *this; }
  [[nodiscard]] static std::nullptr_t end() { return nullptr; }
  bool operator==(std::nullptr_t) const { return *start_ == ')'; }
  std::string_view operator*() const { return {start_, end_}; }
  void operator++() {
    start_ = end_;
    measure();
  }
  [[nodiscard]] size_t size() const {
    size_t count = 0;
    for (Parameters rest = *this; rest != nullptr; ++rest) ++count;
    return count;
  }

 private:
  void measure() {
    end_ = start_;
    while (*end_ == '[') ++end_;
    if (*end_ == 'L') {
      while (*end_ != ';') ++end_;
    }
    ++end_;
  }
  const char* start_;
  const char* end_ = nullptr;
};

std::string_view result_descriptor(std::string_view method_descriptor);
// "Ljava/lang/String;" gives "java/lang/String"; an array descriptor is already its class's name.
std::string_view class_name_of(std::string_view reference_descriptor);
std::string_view package_of(std::string_view class_name);  // "java/lang"; empty for the unnamed package.

std::string dotted(std::string_view internal_name);               // "[Ljava.lang.String;"
std::string slashed(std::string_view external_name);              // The reverse.
std::string source_type_name(std::string_view field_descriptor);  // "java.lang.String[]", "int", "void"
// "void java.lang.Object.wait(long, int)"; without the class if its name is empty.
std::string source_signature(std::string_view class_name, std::string_view name, std::string_view descriptor);

// These take any bytes, and apply the rules of version 49 and later.
bool is_valid_class_name(std::string_view name, bool allow_arrays);
bool is_valid_field_descriptor(std::string_view descriptor);
bool is_valid_method_descriptor(std::string_view descriptor);

}  // namespace dewar
