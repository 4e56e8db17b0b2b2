// A class file's code and constants as text.
#pragma once

#include "classfile/class_image.h"
#include "services/trace/record.h"

namespace dewar::trace {

// For each instruction: its index, mnemonic, operands, source line, the constant it names, and a call's argument count.
List list_code(const ClassImage& image, const MethodImage& method);
// For each named local: where its scope starts and ends, its slot, name and descriptor.
List list_locals(const ClassImage& image, const MethodImage& method);

// Empty unless the constant is a symbolic reference, or otherwise needs resolving.
std::string_view kind_of_reference(ConstantTag tag);
std::string describe_constant(const ClassImage& image, uint16_t index);

}  // namespace dewar::trace
