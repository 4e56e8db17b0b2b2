"""Random expressions. Each is a primary, so that it can be an operand or a receiver as it stands."""

import re
from collections.abc import Callable

from generator.scope import NARROW, NUMBERS, Scope, Variable
from generator.templates import FORMS

_HOLE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")
_KEPT_HOLES = {"x", "y", "i", "j", "o", "s"}
_BOXES = {"int": "Integer", "long": "Long", "float": "Float", "double": "Double"}
_ORDERS = ["<", "<=", ">", ">=", "==", "!=", "<", ">"]
_SHIFTS = [0, 1, 1, 2, 3, 4, 7, 8, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, -1]
_CLASSES = "Cell Cell.Heavy Integer Number String Comparable Cloneable Object[] int[] Comparable[]".split()
_REALS = "0.0 -0.0 1.0 -1.0 2.0 0.5 0.1 3.0 -2.5 1e10 1e-30 0x1p31 0x1p63 16777217.0".split()
_REAL_LIMITS = "NaN MAX_VALUE MIN_VALUE POSITIVE_INFINITY NEGATIVE_INFINITY".split()
_SIMPLEST = {
    "Cell": ["new Cell(5)", "shared"],
    "Object": ["thing"],
    "String": ["text", '"Aa"', '"tame text"'],
    "Integer": ["Integer.valueOf(small)", "Integer.valueOf(round)"],
    "Long": ["Long.valueOf(round)"],
    "Double": ["Double.valueOf(small)"],
    "Base": ["base"],
    "Shape": ["shape"],
    "IntUnaryOperator": ["((IntUnaryOperator) Math::abs)"],
    "boolean": ["(small > 1)", "((round & 1) == 0)"],
}


def integer(scope: Scope, bits: int) -> int:
    """Mostly small, or next to a power of two."""
    if scope.chance(0.45):
        return scope.between(-3, 12)
    power = 1 << scope.pick([7, 8, 15, 16, 31, bits - 1, scope.between(1, bits - 1)])
    value = scope.pick([power, -power]) + scope.between(-1, 1) if scope.chance(0.8) else scope.between(0, 1 << bits)
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def constant(scope: Scope, type: str) -> str:
    if type in ("int", "long"):
        text = str(integer(scope, 32)) if type == "int" else f"{integer(scope, 64)}L"
    elif scope.chance(0.06):
        text = f"{_BOXES[type]}.{scope.pick(_REAL_LIMITS)}"
    else:
        text = scope.pick(_REALS) + type[0]
    return f"({text})" if text.startswith("-") else text


def _divisor(scope: Scope, type: str) -> str:
    text = constant(scope, type)
    return f"(({type}) 7)" if text in ("0", "0L") else text


def rare_condition(scope: Scope) -> str:
    """False while the compiler watches, and true at times afterwards."""
    late = scope.plan.late_round + scope.between(0, 40)
    forms = [f"round > {late}", f"round == {late}", f"round > {late} && small == 2", "small > 4", "slack < 2"]
    forms += [f"round > {late} && ({index}) == {scope.between(1, 6)}" for index in scope.indexes[-2:]]
    return f"({scope.pick(forms)})"


def operand(scope: Scope, type: str) -> str:
    """A variable or a constant."""
    variables = scope.of_type(type, *(NARROW if type == "int" else []))
    if variables and scope.chance(0.85):
        variable = scope.pick_recent(variables)
        return variable.name if variable.type == type else f"((int) {variable.name})"
    return constant(scope, type) if type in NUMBERS else scope.pick(_SIMPLEST[type])


def any_array(scope: Scope) -> Variable:
    return scope.pick_recent([variable for variable in scope.variables if variable.type.endswith("[]")])


def element_of(scope: Scope, array: Variable, depth: int = 1) -> str:
    if array.length is not None and scope.chance(0.8):
        index = str(scope.between(0, array.length - 1))
    elif array.length is None and scope.indexes and scope.chance(0.85):
        index = scope.pick(scope.indexes)
    elif array.length is None and scope.chance(0.7):
        index = scope.pick([str(scope.between(0, 8)), "small", "offset + 1", "count", f"{array.name}.length - 1"])
    else:
        index = f"({expression(scope, 'int', depth)} >>> 1) % {array.name}.length"
    return f"{array.name}[{index}]"


def _element(scope: Scope, type: str, depth: int) -> str:
    array = any_array(scope)
    element = array.type.removesuffix("[]")
    text = element_of(scope, array, depth)
    if element == "Cell":
        return f"{text}.{type}Value"
    if element == "boolean":
        return text if type == "boolean" else f"({text} ? ({type}) 1 : 0)"
    return f"({text} {scope.pick(_ORDERS)} 50)" if type == "boolean" else f"(({type}) {text})"


def call(scope: Scope, type: str | None, depth: int) -> str | None:
    methods = [method for method in scope.plan.methods if type in (None, method.result) and method.cost <= scope.budget]
    if not methods:
        return None
    method = scope.pick_recent(methods)
    scope.nested(method.cost)
    depth = depth if len(method.parameters) < 4 else 0
    return f"{method.name}({', '.join(expression(scope, each, depth) for each in method.parameters)})"


def _lambda(scope: Scope) -> str:
    parameter = Variable(scope.plan.name("given"), "int", "final")
    # It can reach no lambda and no method, and so not itself.
    visible = [each for each in scope.variables if each.role in ("final", "field", "input")]
    inner = Scope(scope.plan, [each for each in visible if each.type != "IntUnaryOperator"] + [parameter], budget=0)
    return f"((IntUnaryOperator) {parameter.name} -> {parameter.name} + {expression(inner, 'int', 1)})"


def _assignable(scope: Scope, type: str) -> str:
    variables = scope.assignable(type)
    return scope.pick_recent(variables).name if variables else f"shared.{type}Value"


_HOLES: dict[str, Callable[[Scope, str, int], str]] = {
    "T": lambda scope, type, depth: expression(scope, type, depth),
    "type": lambda scope, type, depth: type,
    "Box": lambda scope, type, depth: _BOXES[type],
    "x": lambda scope, type, depth: operand(scope, type),
    "y": lambda scope, type, depth: operand(scope, type),
    "i": lambda scope, type, depth: operand(scope, "int"),
    "j": lambda scope, type, depth: operand(scope, "int"),
    "o": lambda scope, type, depth: operand(scope, "Object"),
    "c": lambda scope, type, depth: constant(scope, type),
    "intConstant": lambda scope, type, depth: constant(scope, "int"),
    "longConstant": lambda scope, type, depth: constant(scope, "long"),
    "divisor": lambda scope, type, depth: _divisor(scope, type),
    "intDivisor": lambda scope, type, depth: _divisor(scope, "int"),
    "s": lambda scope, type, depth: str(scope.pick(_SHIFTS)),
    "shift": lambda scope, type, depth: str(scope.pick(_SHIFTS)),
    "small": lambda scope, type, depth: str(scope.between(-1, 4)),
    "order": lambda scope, type, depth: scope.pick(_ORDERS),
    "rare": lambda scope, type, depth: rare_condition(scope),
    "variable": lambda scope, type, depth: _assignable(scope, type),
    "array": lambda scope, type, depth: any_array(scope).name,
    "element": _element,
    "class": lambda scope, type, depth: scope.pick(_CLASSES),
    "kind": lambda scope, type, depth: scope.pick(scope.plan.kinds),
    "late": lambda scope, type, depth: scope.pick(scope.plan.late_classes),
    "call": lambda scope, type, depth: call(scope, type, depth) or operand(scope, type),
    "lambda": lambda scope, type, depth: _lambda(scope),
}


def fill(scope: Scope, form: str, type: str = "int", depth: int = 1, own: Callable[[], str] | None = None) -> str:
    """Fills the holes of a form; templates.py explains them. `own`, if given, fills `$T`."""
    kept: dict[str, str] = {}

    def replace(match: re.Match[str]) -> str:
        hole = match[1] or match[2]
        if hole == "T" and own is not None:
            return own()
        if hole not in _HOLES:
            return expression(scope, hole, depth)
        if hole not in _KEPT_HOLES or hole not in kept:
            kept[hole] = _HOLES[hole](scope, type, depth)
        return kept[hole]

    return _HOLE.sub(replace, form)


def expression(scope: Scope, type: str, depth: int = 2) -> str:
    if type in NARROW:
        return f"(({type}) {expression(scope, 'int', depth)})"
    feature = scope.pick_feature(list(FORMS[type]))
    if depth <= 0 or feature is None or scope.chance(0.2 if type in (*NUMBERS, "boolean") else 0.4):
        return operand(scope, type)
    if scope.chance(0.12) and (earlier := [text for its_type, text in scope.seen if its_type == type]):
        return scope.pick_recent(earlier)
    text = f"({fill(scope, scope.pick(FORMS[type][feature]), type, depth - 1)})"
    # A call might be too costly in a deeper loop, and a lambda declares a name.
    if "method" not in text and "given" not in text:
        scope.seen.append((type, text))
    return text


def condition(scope: Scope) -> str:
    if scope.has("phases") and scope.chance(0.4):
        return rare_condition(scope)
    forms = FORMS["boolean"][scope.pick_feature(list(FORMS["boolean"])) or "arithmetic"]
    return f"({fill(scope, scope.pick(forms), 'boolean')})"
