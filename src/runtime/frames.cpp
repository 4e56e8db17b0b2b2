// The frame walker.
#include "runtime/frames.h"

#include "model/class.h"
#include "runtime/upcalls.h"

namespace dewar {

void walk_frames(Thread& thread, FunctionRef<bool(InterpreterFrame&)> interpreted,
                 FunctionRef<bool(CompiledFrame&)> compiled) {
  uintptr_t anchor = thread.compiled_anchor;
  InterpreterFrame* frame = thread.top_frame;
  while (frame != nullptr) {
    for (CompiledFrame native{anchor, nullptr}; native.anchor != 0 && identify(native);
         native.anchor = caller_anchor(native)) {
      if (!compiled(native)) return;
    }
    for (; frame->method != nullptr; frame = frame->caller()) {
      if (frame->is_replaced == 0 && !interpreted(*frame)) return;
    }
    if (frame->caller_distance == 0) return;
    anchor = frame->saved_anchor();
    frame = frame->caller();
  }
}

void walk_java_frames(Thread& thread, FunctionRef<bool(const JavaFrame&)> visit) {
  walk_frames(
      thread, [&](InterpreterFrame& frame) { return visit({frame.method, bytecode_index_of(frame), false}); },
      [&](CompiledFrame& frame) { return visit_methods(frame, visit); });
}

void visit_frame_references(Thread& thread, RootVisitor visit) {
  const auto visit_frame = [&](auto& frame) {
    visit_references(frame, visit);
    return true;
  };
  walk_frames(thread, visit_frame, visit_frame);
}

bool extends(Class* klass, KnownClass base) { return known(base) != nullptr && klass->is_subtype_of(known(base)); }

bool forwards_call(const Method& method) {
  return &method == known(KnownMethod::ReflectMethod_invoke) || method.has(kCompiledLambdaForm) ||
         extends(method.holder, KnownClass::MethodAccessorImpl);
}

}  // namespace dewar
