"""A whole program, made from a seed: a subclass of runtime/Program.java."""

import random

from generator import statements, templates
from generator.expressions import expression
from generator.scope import ELEMENTS, NUMBERS, Method, Plan, Scope, Variable, braces
from generator.statements import any_type, block, declare, finish

_IMPORTS = ["java.nio.ByteBuffer", "java.util.*", "java.util.concurrent.atomic.*", "java.util.function.*"]
_FEATURES = list(dict.fromkeys([*templates.FEATURES, *statements.FEATURES]))
# Features that belong together; each program gets one theme, and a few features at random.
_THEMES = [
    "identities conversion division selection bits branches",
    "floats conversion selection identities loops",
    "loops arrays phases",
    "loops arrays jumps exceptions",
    "kernels",
    "kernels loops conversion selection",
    "kernels crowds floats",
    "objects phases branches loops",
    "objects departures loops jumps",
    "objects locks phases exceptions calls",
    "objects boxes types phases branches arrays",
    "classes calls phases loops",
    "crowds calls loops floats effects",
    "switches branches jumps loops selection",
]
_INPUTS = [Variable(name, "int", "input") for name in ("count", "small", "offset")]
_PARAMETERS = {"first": "int", "second": "int", "wide": "long", "single": "float", "real": "double"}
_HIERARCHY = [
    "interface Shape { int apply(int x, Cell c); default int twice(int x) { return apply(x, new Cell(x)) * 2; } }",
    "abstract class Base implements Shape { int state; public int apply(int x, Cell c) { return x + state; } }",
    "static long initialized;",
]
_BUDGET = 700
_TAME_ROUNDS = 40
_ROUNDS_IN_ONE_CALL = 4000


def _plan(seed: int) -> Plan:
    source = random.Random(seed)
    features = {feature: source.uniform(1, 3) for feature in source.choice(_THEMES).split()}
    for feature in ["arithmetic", *source.sample(_FEATURES, source.randint(0, 4))]:
        features.setdefault(feature, source.uniform(0.5, 2))
    elements = list(dict.fromkeys(source.choices([*ELEMENTS, "int", "byte"], k=source.randint(1, 2))))
    length = source.choice([45, 80, 150, 300] if "kernels" in features else [14, 14, 20, 45])
    return Plan(source, features, elements, length, _TAME_ROUNDS)


def _fields(scope: Scope) -> list[str]:
    lines = []
    for _ in range(scope.between(0, 4)):
        variable = Variable(scope.plan.name("field"), scope.pick([*ELEMENTS, "int", "long"]), "field")
        scope.variables.append(variable)
        lines.append(f"{scope.pick(['', '', '', 'static ', 'static ', 'volatile '])}{variable.type} {variable.name};")
    return lines


def _body(outer: Scope, result: str, parameters: list[Variable], budget: int, count: int) -> list[str]:
    scope = Scope(outer.plan, outer.variables + parameters, budget, result, depth=1)
    lines = block(scope, count)
    return ["long sum = 0;", *lines, finish(scope)]


def _method(scope: Scope) -> list[str]:
    plan = scope.plan
    count = scope.between(7, 20) if scope.has("crowds") else scope.between(0, 3)
    parameters = [Variable(plan.name("p"), any_type(scope)) for _ in range(count)]
    result = "Cell" if scope.has("objects") and scope.chance(0.4) else scope.pick([*NUMBERS, "int", "int", "boolean"])
    name = plan.name("method")
    plan.highest_cost = 1
    body = _body(scope, result, parameters, scope.pick([1, 9, plan.length + 4]), scope.between(0, 3))
    declared = ", ".join(f"{each.type} {each.name}" for each in parameters)
    if scope.chance(0.15):
        # The depth is masked in the callee, so any int will do for it.
        levels = plan.name("levels")
        arguments = "".join(f"{each.name}, " for each in parameters)
        body.insert(scope.pick([1, len(body) - 1]), f"if (({levels} & 3) > 0) {name}({arguments}{levels} - 1);")
        declared += f"{', ' if parameters else ''}int {levels}"
        parameters.append(Variable(levels, "int"))
        plan.highest_cost *= 4
    plan.methods.append(Method(name, result, [each.type for each in parameters], plan.highest_cost))
    modifier = scope.pick(["", "private ", "final ", "synchronized " if scope.has("locks") else ""])
    return braces(f"{modifier}{result} {name}({declared}) {{", body)


def _classes(scope: Scope) -> list[str]:
    """A hierarchy of which one class is loaded at first, and classes whose initialisation leaves a mark."""
    plan = scope.plan
    weight = plan.features.pop("classes")  # So that no `apply` reaches itself.
    lines = list(_HIERARCHY)
    for _ in range(scope.between(2, 4)):
        parent = scope.pick(["Base", *plan.kinds])
        plan.kinds.append(plan.name("Kind"))
        members = ["public int twice(int x) { return x - state++; }"] * scope.chance(0.3)
        if scope.chance(0.8):
            parameters = [Variable("x", "int"), Variable("c", "Cell"), Variable("state", "int", "field")]
            body = _body(scope, "int", parameters, 1, scope.between(0, 1))
            body[1:1] = ["sum += super.apply(x, c);"] * scope.chance(0.3)
            members += braces("public int apply(int x, Cell c) {", body)
        lines += braces(f"class {plan.kinds[-1]} extends {parent} {{", members)
    plan.late_classes.append(plan.name("Late"))
    lines += [f"static class {plan.late_classes[-1]} {{ static long value = initialized += 9; }}"]
    lines += [f"Base base = new {plan.kinds[0]}();", "Shape shape = base;"]
    scope.variables.append(Variable("initialized", "long", "field"))
    plan.features["classes"] = weight
    return lines


def _run(outer: Scope, stays_in_one_call: bool) -> list[str]:
    parameters = [Variable(name, type) for name, type in _PARAMETERS.items()]
    scope = Scope(outer.plan, list(outer.variables), _BUDGET, "long")
    lines = ["long sum = 0;"]
    for array in [each for each in outer.variables if each.type.endswith("[]") and scope.chance(0.9)]:
        scope.variables.append(Variable(scope.plan.name("array"), array.type))
        lines.append(f"{array.type} {scope.variables[-1].name} = {array.name};")
    first = len(scope.variables)
    scope.variables += parameters
    for _ in range(scope.between(1, 3)):
        lines += declare(scope, depth=1)
    for _ in range(scope.between(1, 3) if scope.has("objects") else 0):
        lines += declare(scope, "Cell", 1)
    for element in scope.plan.elements if scope.has("kernels") else []:
        lines += declare(scope, element if element in NUMBERS else "int", 0)
    if stays_in_one_call:
        inner = scope.nested()
        inner.budget = 9
        head = f"for (round = 0; round < {_ROUNDS_IN_ONE_CALL}; round++) {{"
        lines += braces(head, block(inner, scope.between(2, 5)))
    count = scope.between(8, 16) if scope.chance(0.1) else scope.between(3, 6)
    lines += block(scope, 1 if stays_in_one_call else count, observed_from=first)
    lines += [statements.observe(scope, each) for each in outer.variables if each.role == "field"]
    declared = ", ".join(f"{each.type} {each.name}" for each in parameters)
    lines.append(f"return sum + {expression(scope, 'long')};")
    return braces(f"public long run(int count, int small, {declared}) {{", lines)


def class_name(seed: int) -> str:
    return f"Seed{seed}"


def generate(seed: int) -> str:
    plan = _plan(seed)
    arrays = [Variable(element + letter, f"{element}[]", "input") for element in plan.elements for letter in "AB"]
    scope = Scope(plan, [*arrays, *_INPUTS], _BUDGET)
    # Such a program gets to compiled code only by on-stack replacement.
    stays_in_one_call = not scope.has("kernels") and scope.chance(0.12)
    if stays_in_one_call:
        plan.late_round = _ROUNDS_IN_ONE_CALL - 300
    members = _fields(scope)
    if scope.has("classes"):
        members += _classes(scope)
    for _ in range(scope.between(1, 3) if scope.has("calls") else 0):
        members += _method(scope)
    members += _run(scope, stays_in_one_call)
    turn, rounds = scope.pick([0, _TAME_ROUNDS, _TAME_ROUNDS]), 160 if plan.highest_cost > 100 else 300
    if stays_in_one_call:
        turn, rounds = 2, 4
    mask = sum(1 << ELEMENTS.index(element) for element in plan.elements)
    name = class_name(seed)
    members.append(f"public {name}() {{ super({seed}, {plan.length}, {mask}, {turn}, {rounds}); }}")
    lines = [f"import {package};" for package in _IMPORTS] + braces(f"class {name} extends Program {{", members)
    return "\n".join(lines) + "\n"
