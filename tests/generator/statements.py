"""Random statements, one to a line. Every jump is conditional, so that javac finds no code unreachable."""

from collections.abc import Callable

from generator import loops
from generator.expressions import any_array, call, condition, element_of, expression, fill, integer, rare_condition
from generator.scope import ELEMENTS, NARROW, NUMBERS, Scope, Variable, braces

_MOST_DEPTH = 4
_TYPES_OF_FEATURES = {
    "arithmetic": ["int", "int", "int", "long", "long", "boolean"],
    "floats": ["float", "double"],
    "conversion": [*NARROW, *NUMBERS],
    "objects": ["Cell"],
    "locks": ["Cell"],
    "boxes": ["Integer", "Integer", "Long", "Double"],
    "types": ["Object"],
    "library": ["String"],
    "classes": ["Base", "Shape"],
    "lambdas": ["IntUnaryOperator"],
}
_CAUGHT = "RuntimeException RuntimeException Signal ArithmeticException IndexOutOfBoundsException NullPointerException"
_FRESH_OBJECTS = [
    ("Cell", "new Cell($int)"),
    ("Cell", "new Cell($int, new Cell($int, $Cell))"),
    ("Cell", "new Cell.Heavy($int, $long, $double)"),
    ("Integer", "Integer.valueOf($int)"),
    ("short[]", "new short[] {$short, 0, $short}"),
]
_SIMPLE_FORMS = {
    "objects": [
        *(f"$Cell.{type}Value = ${type};" for type in ELEMENTS),
        "$Cell.intValue += $int;",
        "$Cell.volatileValue = $int;",
        "$Cell.next = $Cell;",
        "$Cell.next = $Cell;",
        "$Cell.item = $array;",
        "if $rare escaped = $Cell;",
        "if $rare sum += digest($Cell);",
        "if ($boolean) escaped = $Cell;",
        "if $rare shared = $Cell;",
    ],
    "boxes": ["if $rare escaped = $Integer;", "$Cell.item = $Long;", "if $rare sum += digest($Double);"],
    "types": ["things[$int & 3] = $Object;", "$Cell.item = $Object;", "escaped = $Object;"],
    "classes": ["if $rare base = $Base;", "shape = $Shape;", "$Base.state = $int;", "sum += $Base.apply($int, $Cell);"],
    "lambdas": ["sum += $IntUnaryOperator.applyAsInt($int);"],
    "exceptions": ["if ($boolean && small == 3) throw new Signal($int);", "if $rare throw new Signal($int);"],
    "phases": ["if $rare sum += $long;", "if $rare trail += opaque($int);", "if $rare opaque(thing);"],
    "effects": ["trail = trail * 31 + $long;", "opaque(thing);"],
}


def any_type(scope: Scope) -> str:
    return scope.pick(_TYPES_OF_FEATURES[scope.pick_feature(list(_TYPES_OF_FEATURES)) or "arithmetic"])


def observe(scope: Scope, variable: Variable) -> str:
    """Makes the result depend on the variable, mostly without letting an object escape."""
    name = variable.name
    if variable.type in ("float", "double"):
        value = f"bits({name})"
    elif variable.type == "boolean":
        value = f"({name} ? 1 : 0)"
    elif variable.type in ELEMENTS:
        value = name
    elif variable.type == "Cell" and scope.chance(0.7):
        value = f"{name}.tag + {name}.intValue + {name}.longValue + {name}.nextOrSelf().byteValue"
    else:
        value = f"({rare_condition(scope) if scope.chance(0.8) else 'true'} ? digest({name}) : 0)"
    return f"sum = sum * 31 + {value};"


def declare(scope: Scope, type: str | None = None, depth: int = 2) -> list[str]:
    type = type or any_type(scope)
    value = expression(scope, type, depth)
    variable = Variable(scope.plan.name("v"), type, "final" if scope.chance(0.2) else "local")
    scope.variables.append(variable)
    return [f"{type} {variable.name} = {value};"]


def _declare_array(scope: Scope) -> list[str]:
    element = "Cell" if scope.has("objects") and scope.chance(0.3) else scope.pick(ELEMENTS)
    length = scope.between(1, 4)
    value = f"new {element}[] {{{', '.join(expression(scope, element, 1) for _ in range(length))}}}"
    if element != "Cell" and scope.chance(0.5):
        size = scope.pick([f"{length}", f"{length}", f"{length} + small"])
        value = scope.pick([f"new {element}[{size}]"] * 3 + [f"(new {element}[2][{size}])[1]", f"{value}.clone()"])
    variable = Variable(scope.plan.name("v"), f"{element}[]", "final", length)
    scope.variables.append(variable)
    return [f"{variable.type} {variable.name} = {value};"]


def _update(scope: Scope, target: str, type: str) -> list[str]:
    operators = ["="]
    if type in (*NUMBERS, *NARROW):
        operators += ["+=", "+=", "-=", "*="] + ([] if type in ("float", "double") else ["^=", "|=", ">>>=", "<<="])
    return [f"{target} {scope.pick(operators)} {expression(scope, type)};"]


def _assign(scope: Scope) -> list[str]:
    variables = scope.assignable(any_type(scope))
    if not variables or scope.chance(0.3):
        return declare(scope)
    variable = scope.pick_recent(variables)
    return _update(scope, variable.name, variable.type)


def _use_array(scope: Scope) -> list[str]:
    if scope.chance(0.2):
        return _declare_array(scope)
    array = any_array(scope)
    element = array.type.removesuffix("[]")
    if array.length is not None or scope.budget < scope.plan.length or scope.chance(0.75):
        return _update(scope, element_of(scope, array), element)
    other = scope.pick(scope.input_arrays(element)).name
    forms = [
        f"System.arraycopy({array.name}, small, {other}, offset, {scope.pick(['count', 'small', '1', '4'])});",
        f"Arrays.fill({array.name}, small, count + 4, ${element});",
        f"sum += Arrays.mismatch({array.name}, {other});",
        f"escaped = {scope.pick([f'{array.name}.clone()', f'Arrays.copyOf({array.name}, count)'])};",
    ]
    if array.role == "local":
        forms += [f"{array.name} = {other};"] * 2
    return [fill(scope, scope.pick(forms))]


def _branch(scope: Scope) -> list[str]:
    lines = braces(f"if {condition(scope)} {{", block(scope.nested()))
    return lines[:-1] + braces("} else {", block(scope.nested())) if scope.chance(0.4) else lines


def _jump(scope: Scope) -> list[str]:
    jumps = [f"{word} {label}" for label in scope.labels for word in ("break", "continue")]
    if scope.result is not None and (not jumps or scope.chance(0.2)):
        return [f"if {rare_condition(scope)} {finish(scope)}"]
    return [f"if {condition(scope)} {scope.pick(jumps)};"] if jumps else []


def _switch(scope: Scope) -> list[str]:
    count = scope.between(2, 6)
    if scope.chance(0.6):
        base = scope.pick([0, 0, 1, -2, 2**31 - 8, -(2**31)])
        selector = f"({expression(scope, 'int', 1)} & 7) + {base}" if scope.chance(0.7) else f"offset + {base}"
        keys = [str(base + key) for key in scope.plan.random.sample(range(8), count)]
    elif scope.has("library"):
        selector, keys = "text", ['"Aa"', '"BB"', '""', '"tame text"']
    else:
        selector = expression(scope, "int", 1)
        keys = list(dict.fromkeys(str(integer(scope, 32)) for _ in range(count)))
    heads = [f"case {key}" for key in keys]
    heads.insert(scope.between(0, len(heads)), "default")
    cases = []
    for head in heads:
        cases += braces(f"{head}: {{", block(scope.nested(), scope.between(0, 1)) + ["break;"] * scope.chance(0.7))
    return braces(f"switch ({selector}) {{", cases)


def _attempt(scope: Scope) -> list[str]:
    body = block(scope.nested())
    risks = ["sum += $int / small;", "if ($boolean) throw new Signal($int);", "sum += digest($array[offset - 1]);"]
    body.insert(scope.pick([0, len(body)]), fill(scope, scope.pick(risks)))
    lines = braces("try {", body)
    has_finally = scope.chance(0.3)
    if not has_finally or scope.chance(0.6):
        name = scope.plan.name("thrown")
        uses = [f"sum += digest({name});", f"if {rare_condition(scope)} throw {name};", "sum++;"]
        handler = [scope.pick(uses), *block(scope.nested(), scope.between(0, 1))]
        lines[-1:] = braces(f"}} catch ({scope.pick(_CAUGHT.split())} {name}) {{", handler)
    if has_finally:
        lines[-1:] = braces("} finally {", ["trail += sum;", *block(scope.nested(), 1)])
    return lines


def _lock(scope: Scope) -> list[str]:
    lines = [] if scope.of_type("Cell") and scope.chance(0.6) else declare(scope, "Cell")
    name = scope.pick_recent(scope.of_type("Cell")).name
    check = f"if {rare_condition(scope)} {scope.pick([f'{name}.notify();', f'sum += digest({name});', 'sum++;'])}"
    return lines + braces(f"synchronized ({name}) {{", [check, *block(scope.nested())])


def _departure(scope: Scope) -> list[str]:
    """An object that escapes on one way only, and is forgotten where the ways meet."""
    inner = scope.nested()
    type, value = scope.pick(_FRESH_OBJECTS)
    fresh = Variable(scope.plan.name("v"), type, "final", 3 if type.endswith("[]") else None)
    lines = [f"{type} {fresh.name} = {fill(inner, value)};"]
    inner.variables.append(fresh)
    lines += block(inner, scope.between(0, 2))
    leaves, stays = inner.nested(), inner.nested()
    escape = scope.pick(["escaped = #;", "sum += digest(#);", "opaque((Object) #);", "$Cell.item = #;"])
    way = [*block(leaves, scope.between(0, 1)), fill(leaves, escape.replace("#", fresh.name)), *block(leaves, 1)]
    lines += braces(f"if {scope.pick([condition(inner), '(small == 1)', '(round % 3 == 0)'])} {{", way)[:-1]
    return braces("{", lines + braces("} else {", [*block(stays, scope.between(0, 1)), observe(stays, fresh)]))


def _crowd(scope: Scope) -> list[str]:
    """More live values than there are registers, or a cycle of moves among them."""
    type = any_type(scope)
    names = [variable.name for variable in scope.assignable(type) if variable.role == "local"]
    if len(names) < 3:
        return [line for _ in range(scope.between(5, 16)) for line in declare(scope, type, 1)]
    cycle = scope.plan.random.sample(names, scope.between(2, len(names)))
    spare = scope.plan.name("spare")
    moves = " ".join(f"{target} = {source};" for target, source in zip(cycle, [*cycle[1:], spare]))
    return [f"{{ {type} {spare} = {cycle[0]}; {moves} }}"]


def _call(scope: Scope) -> list[str]:
    text = call(scope, None, 1)
    return [f"{text};"] if text else []


_Maker = Callable[[Scope], list[str]]
_FLAT: dict[str, _Maker] = {
    "arithmetic": _assign,
    "arrays": _use_array,
    "jumps": _jump,
    "crowds": _crowd,
    "calls": _call,
}
_NESTING: dict[str, _Maker] = {
    "branches": _branch,
    "loops": lambda scope: loops.loop(scope, block),
    "kernels": loops.kernel,
    "switches": _switch,
    "exceptions": _attempt,
    "locks": _lock,
    "departures": _departure,
}
FEATURES = list(dict.fromkeys([*_FLAT, *_NESTING, *_SIMPLE_FORMS]))


def _statement(scope: Scope) -> list[str]:
    if scope.chance(0.6 * (1 - scope.depth / _MOST_DEPTH) ** 2) and scope.depth < _MOST_DEPTH:
        if (feature := scope.pick_feature(list(_NESTING))) and (lines := _NESTING[feature](scope)):
            return lines
    feature = scope.pick_feature([*_FLAT, *_SIMPLE_FORMS]) or "arithmetic"
    lines = _FLAT[feature](scope) if feature in _FLAT else [fill(scope, scope.pick(_SIMPLE_FORMS[feature]))]
    return lines or _assign(scope)


def block(scope: Scope, count: int | None = None, observed_from: int | None = None) -> list[str]:
    """Ends by observing most of the variables that it declared, or those from a position in the scope."""
    first = len(scope.variables) if observed_from is None else observed_from
    lines = [line for _ in range(scope.between(1, 3) if count is None else count) for line in _statement(scope)]
    return lines + [observe(scope, variable) for variable in scope.variables[first:] if scope.chance(0.9)]


def finish(scope: Scope) -> str:
    if scope.result == "Cell":
        return f"{{ trail += sum; return {expression(scope, 'Cell')}; }}"
    if scope.result == "boolean":
        return f"return {expression(scope, 'boolean')} ^ sum % 3 == 0;"
    return f"return ({scope.result}) ({expression(scope, scope.result or 'int', 1)} + (sum ^ sum >>> 32));"
