// Finds the JDK's annotations for the VM in a RuntimeVisibleAnnotations attribute (JVMS 4.7.16).
#pragma once

#include "classfile/class_image.h"

namespace dewar {

struct VmAnnotations {
  uint16_t bits = 0;             // Of VmAnnotation.
  uint16_t contended_group = 0;  // As in FieldImage.
};

// The format check does not cover annotations: the search just ends at the first malformed one.
VmAnnotations find_vm_annotations(const ClassImage& image, Bytes attribute);

}  // namespace dewar
