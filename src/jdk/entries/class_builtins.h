// The families that register_class_builtins() is made of. Each lives beside the entry points that share its code.
#pragma once

namespace dewar {

void register_reflective_array_builtins();
void register_reflective_call_builtins();
void register_stack_trace_builtins();
void register_caller_builtins();
void register_access_control_builtins();

}  // namespace dewar
