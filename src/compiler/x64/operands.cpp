// What the instructions allow of the places of their operands.
#include "compiler/backend/machine.h"
#include "compiler/ir/node.h"

namespace dewar::compiler {

bool is_loose(const Node& node, size_t position) {
  if (node.is_vector()) return position == 1 && node.op >= Opcode::ShiftLeft && node.op <= Opcode::RotateLeft;
  switch (node.op) {
    case Opcode::Store: return position == 0 && node.inputs[0]->is(Opcode::Constant);
    case Opcode::NewArray: return node.inputs[position]->is_constant();
    case Opcode::KeepAlive:
    case Opcode::MonitorEnter:
    case Opcode::MonitorExit:
    case Opcode::Return: return true;
    default: break;
  }
  if (node.does(kTests) && node.predicate >= Predicate::Subtype) return position < 2;
  return position == 1 && node.does(kLooseSecond);
}

bool overwrites_first_input(const Node& node) { return node.op >= Opcode::Add && node.op <= Opcode::Negate; }

}  // namespace dewar::compiler
