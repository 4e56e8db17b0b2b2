"""What a program has declared so far, and what a place in it can see."""

import dataclasses
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

T = TypeVar("T")

ELEMENTS = ["boolean", "byte", "short", "char", "int", "long", "float", "double"]  # In the order of Inputs.java.
NARROW = ["byte", "short", "char"]
NUMBERS = ["int", "long", "float", "double"]


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    # A counter may only be read. An input is a field that may only be read.
    role: Literal["local", "final", "counter", "field", "input"] = "local"
    length: int | None = None  # Of an array that is shorter than the inputs.


@dataclass(frozen=True)
class Method:
    name: str
    result: str
    parameters: list[str]
    cost: int  # How often its innermost loop's body may run in one call.


@dataclass
class Plan:
    """The choices that hold for a whole program. Each has few features, so that those meet often."""

    random: random.Random
    features: dict[str, float]  # With their weights.
    elements: list[str]  # The types of its input arrays.
    length: int  # Of those arrays.
    late_round: int  # Rare conditions hold only from here on.
    methods: list[Method] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)  # The concrete subclasses of Base.
    late_classes: list[str] = field(default_factory=list)
    highest_cost: int = 1
    names: int = 0

    def name(self, stem: str) -> str:
        """Only these names end in a number, and each is declared where it first appears: the reducer relies on it."""
        self.names += 1
        return f"{stem}{self.names}"


@dataclass
class Scope:
    plan: Plan
    variables: list[Variable]
    budget: int  # How often a loop that starts here may run its body.
    result: str | None = None  # What `return` takes, if it is allowed.
    repeats: int = 1  # How often this place may run in one call of its method.
    depth: int = 0
    labels: list[str] = field(default_factory=list)
    indexes: list[str] = field(default_factory=list)  # Within the input arrays, while the inputs are tame.
    seen: list[tuple[str, str]] = field(default_factory=list)  # Types and expressions, to be used again.

    def nested(self, trips: int = 1) -> "Scope":
        self.plan.highest_cost = max(self.plan.highest_cost, self.repeats * trips)
        return dataclasses.replace(
            self,
            variables=list(self.variables),
            budget=self.budget // trips,
            repeats=self.repeats * trips,
            depth=self.depth + 1,
            labels=list(self.labels),
            indexes=list(self.indexes),
            seen=list(self.seen),
        )

    def chance(self, probability: float) -> bool:
        return self.plan.random.random() < probability

    def pick(self, choices: Sequence[T]) -> T:
        return self.plan.random.choice(choices)

    def pick_recent(self, choices: Sequence[T]) -> T:
        return self.pick(choices[-3:] if self.chance(0.5) else choices)

    def pick_feature(self, offered: Sequence[str]) -> str | None:
        weights = [self.plan.features.get(feature, 0) for feature in offered]
        return self.plan.random.choices(offered, weights)[0] if any(weights) else None

    def between(self, low: int, high: int) -> int:
        return self.plan.random.randint(low, high)

    def has(self, feature: str) -> bool:
        return feature in self.plan.features

    def of_type(self, *types: str) -> list[Variable]:
        return [variable for variable in self.variables if variable.type in types]

    def assignable(self, *types: str) -> list[Variable]:
        return [variable for variable in self.of_type(*types) if variable.role in ("local", "field")]

    def input_arrays(self, element: str) -> list[Variable]:
        """Mostly the locals that hold them, if there are any."""
        arrays = [variable for variable in self.of_type(f"{element}[]") if variable.length is None]
        held = [array for array in arrays if array.role == "local"]
        return held if held and self.chance(0.9) else arrays


def braces(head: str, body: list[str], tail: str = "}") -> list[str]:
    return [head, *(f"    {line}" for line in body), tail]
