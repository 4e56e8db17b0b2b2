"""Loops of every shape, all of which end, and bodies that suit a vector unit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from generator.expressions import constant, expression, fill, operand
from generator.scope import NARROW, NUMBERS, Scope, Variable, braces
from generator.templates import LANE_FORMS


@dataclass(frozen=True)
class _Shape:
    """`#` is the counter, `@` an input array and `^` a step."""

    start: str
    test: str
    step: str
    indexes: str
    # What stops it if wild inputs make it run away: leaving an array by its first index, or only a count.
    brake: Literal["none", "bounds", "fuel"] = "none"
    type: str = "int"
    trips: int | None = None  # By default, about the arrays' length.


_NEAR = "#, #, #, # + 1, # + 2, # + 4, # + small, # + offset, count - #"
_TOP = "(Integer.MAX_VALUE - slack)"
_BOTTOM = "(Integer.MIN_VALUE + slack)"
_PLAIN_SHAPES = [
    _Shape("0", "# < count", "++#", _NEAR),
    _Shape("0", "# < @.length", "++#", "#"),
    _Shape("1", "# < @.length - 1", "++#", "#, # - 1, # + 1"),
    _Shape("small", "# < count", "++#", _NEAR + ", # - small"),
    _Shape("0", "# <= count", "++#", _NEAR),
    _Shape("8", "# < count", "++#", "#, #, # - 1, # - 2, # - 4, # - 8, # + 8, # - small"),
    _Shape("count - 1", "# >= 0", "--#", _NEAR),
]
_SHAPES = [
    *_PLAIN_SHAPES,
    _Shape("0", "# < count", "# += ^", _NEAR),
    _Shape("small", "count >= #", "# += ^", _NEAR),
    _Shape("count", "# > 0", "# -= ^", _NEAR + ", # - 1"),
    _Shape("@.length - 1", "# >= small", "--#", "#, # - small, @.length - 1 - #"),
    _Shape("0", "# + 3 < count", "# += 4", "#, # + 1, # + 2, # + 3"),
    _Shape("0", "# < count / 2", "++#", "2 * #, 2 * # + 1, (# << 1) + offset, count - 2 * #, #"),
    _Shape("0", "# < count / 3", "++#", "3 * #, 3 * # + 2, # * 3 + small, # + # + 1"),
    _Shape("0", "# < count / 5", "++#", "# * offset, # * small + 1, 4 * # + 3"),
    _Shape("-count", "# < 0", "++#", "- #, # + count, ~#"),
    _Shape("0", "# < count", "++#", "# >> 1, # & 7, # % 5, # ^ 1, # / 3, Math.min(#,9)"),
    _Shape("0", "# < count", "# += $boolean ? 1 : 2", _NEAR),
    _Shape("0", "# < count && $boolean", "++#", _NEAR),
    _Shape("0", "# != count", "++#", _NEAR, "bounds"),
    _Shape("count", "# != 0", "--#", _NEAR, "bounds"),
    _Shape("0", "# != (count & -2) + (slack == 0 ? 1 : 0)", "# += 2", _NEAR, "bounds"),
    _Shape("offset", "# < count", "++#", _NEAR, "bounds"),
    _Shape("offset", "# < offset + count", "++#", "#, # - offset", "bounds"),
    _Shape("0", "# < count", "# += small + 1", _NEAR, "fuel"),
    _Shape(f"{_TOP} - count", f"# <= {_TOP}", "# += ^", f"{_TOP} - #, # - ({_TOP} - count)", "bounds"),
    _Shape(f"{_TOP} - count", f"# < {_TOP}", "# += ^", f"# - ({_TOP} - count), {_TOP} - #", "bounds"),
    _Shape(f"{_BOTTOM} + count", f"# >= {_BOTTOM}", "# -= ^", f"# - {_BOTTOM}", "bounds"),
    _Shape(f"{_BOTTOM} + count", f"# > {_BOTTOM}", "# -= ^", f"# - {_BOTTOM}", "bounds"),
    _Shape("0", "# < count", "# += ^", "(int) #, (int) (# + offset), (int) # + 1", type="long"),
    _Shape("Long.MAX_VALUE - slack - count", "# <= Long.MAX_VALUE - slack", "# += ^", "(int) ~#", "bounds", "long"),
    _Shape("(char) count", "# > 0", "--#", "#, # - 1", "fuel", "char"),
    _Shape("0", "# < count", "++#", "# & 127", "fuel", "byte"),
    _Shape("(short) (32767 - small)", "# > 0", "++#", "32767 - #", "fuel", "short"),
    _Shape("0", "# < count", "# += 1.5f", "(int) #", type="float"),
    _Shape("1", "# < count", "# *= 2", _NEAR, trips=9),
    _Shape("Integer.MIN_VALUE", "# < 1 << 30", "# += 1 << 29", "(# >> 29) + 4", trips=7),
    _Shape("$int", "# != 0", "# >>>= 8", "# & 7", trips=4),
    _Shape("0", "# < small", "++#", "#, # + offset", trips=9),
    _Shape("0", "# < 1", "++#", "#, # + offset", trips=1),
    _Shape("0", "# < 3", "++#", "#, # + offset, 2 * #", trips=3),
    _Shape("4", "# > 0", "--#", "#, # - 1", trips=4),
    _Shape("0", "# <= 8", "++#", "#, 8 - #", trips=9),
    _Shape("$i & 3", "# < 4", "++#", "#, # + small", trips=4),
]


def _input_array(scope: Scope) -> str:
    return scope.pick_recent(scope.input_arrays(scope.pick(scope.plan.elements))).name


def loop(scope: Scope, body: Callable[[Scope], list[str]], is_plain: bool = False) -> list[str]:
    """Nothing, if the budget allows no loop."""
    full = scope.plan.length + 4
    shapes = [shape for shape in (_PLAIN_SHAPES if is_plain else _SHAPES) if (shape.trips or full) <= scope.budget]
    if not shapes:
        return []
    shape = scope.pick(shapes)
    counter = Variable(scope.plan.name("i"), shape.type, "counter")
    array, stride = _input_array(scope), str(scope.pick([1, 1, 2, 3, 4, 7]))
    inner = scope.nested(shape.trips or full)

    def complete(text: str) -> str:
        text = text.replace("#", counter.name).replace("@", array).replace("= ^", f"= {stride}")
        return fill(inner, text)

    start, test, step = complete(shape.start), complete(shape.test), complete(shape.step)
    indexes = complete(shape.indexes).split(", ")
    label = scope.plan.name("loop")
    inner.variables.append(counter)
    inner.labels.append(label)
    inner.indexes = indexes + (inner.indexes[:2] if scope.chance(0.5) else [])

    # The brake shares the head's line, where the reducer cannot remove it alone.
    before, brake = [], ""
    if shape.brake == "bounds" and scope.chance(0.7):
        brake = f" if ({array}[{indexes[0]}] == {array}[0]) sum++;"
    elif shape.brake != "none":
        fuel = scope.plan.name("fuel")
        before, brake = [f"int {fuel} = {full};"], f" if (--{fuel} < 0) break;"
    declaration = f"{shape.type} {counter.name} = {start}"
    if scope.chance(0.75):
        return before + braces(f"{label}: for ({declaration}; {test}; {step}) {{{brake}", body(inner))
    scope.variables.append(counter)
    before.append(f"{declaration};")
    if scope.chance(0.5) or shape.start == "$int":
        return before + braces(f"{label}: for (; {test}; {step}) {{{brake}", body(inner))
    tail = f"}} while ({test.replace(counter.name, f'({step})', 1)});"
    return before + braces(f"{label}: do {{{brake}", body(inner), tail)


def _lane(scope: Scope, type: str, element: str, depth: int) -> str:
    if depth > 0 and scope.chance(0.8):
        simple, hard = LANE_FORMS[type]
        forms = hard if scope.has("selection") and scope.chance(0.3) else simple
        return f"({fill(scope, scope.pick(forms), type, own=lambda: _lane(scope, type, element, depth - 1))})"
    if scope.chance(0.35):
        # The last variable is the counter, which few vector units take.
        invariants = [variable.name for variable in scope.variables[:-1] if variable.type == type]
        return scope.pick([*invariants[-8:], constant(scope, type), constant(scope, type), operand(scope, type)])
    source = element if scope.chance(0.85) else scope.pick(scope.plan.elements)
    text = f"{scope.pick(scope.input_arrays(source)).name}[{_lane_index(scope)}]"
    return f"({text} ? ({type}) 1 : 0)" if source == "boolean" else f"(({type}) {text})"


def _lane_index(scope: Scope) -> str:
    return scope.indexes[0] if scope.chance(0.6) else scope.pick(scope.indexes)


def _lane_statement(scope: Scope) -> str:
    element = scope.pick(scope.plan.elements)
    type = "int" if element in (*NARROW, "boolean") else element
    value = _lane(scope, type, element, scope.between(0, 4 if scope.has("crowds") else 2))
    totals = scope.assignable(*([type, "long"] if type == "int" else [type]))
    if totals and scope.chance(0.35):
        total = scope.pick_recent(totals).name
        forms = ["# += @", "# += @", "# -= @", "# *= @", "# = Math.min(#, @)", "# = Math.max(@, #)", "# = # * 31 + @"]
        forms += ["# = @", "if (@ > #) # = @"] + (["# ^= @", "# |= @", "# &= @"] if type in NUMBERS[:2] else [])
        return scope.pick(forms).replace("#", total).replace("@", value) + ";"
    target = f"{scope.pick(scope.input_arrays(element)).name}[{_lane_index(scope)}]"
    if element == "boolean":
        return f"{target} {scope.pick(['=', '^=', '&='])} {value} != 0;"
    guard = f"if ({_lane(scope, type, element, 0)} > {expression(scope, type, 0)}) " if scope.chance(0.08) else ""
    return f"{guard}{target} {scope.pick(['=', '=', '=', '+='])} ({element}) {value};"


def kernel(scope: Scope) -> list[str]:
    count = scope.pick([1, 1, 1, 2, 2, 3])
    return loop(scope, lambda inner: [_lane_statement(inner) for _ in range(count)], is_plain=scope.chance(0.8))
