// Which register holds each of the bytecode's locals.
#pragma once

#include <vector>

#include "interpreter/register_code.h"

namespace dewar {

class Locals {
 public:
  Locals(const Method& method, const CodeAttribute& attribute);

  [[nodiscard]] uint32_t register_count() const { return register_count_; }
  Register operator[](uint32_t local) const { return registers_[local]; }

 private:
  std::vector<Register> registers_;
  Register register_count_;
};

}  // namespace dewar
