"""Shrinks a program that fails, by removing statements. It works on the text, and tries many variants in one run."""

import re
import tempfile
from collections.abc import Iterator
from itertools import accumulate
from operator import or_
from pathlib import Path

from generator.batches import compile_programs, run_programs
from harness.cases import HOTSPOT, Jdk

_NAME = re.compile(r"\b[A-Za-z]+\d+\b")
# How the lines begin that a program cannot compile without.
_NEEDED = ("class Seed", "import", "public", "return", "{ trail", "long sum", "}")
_NEEDED_BY_CLASSES = ("interface", "abstract", "Base base", "Shape shape", "static long initialized")


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _cuts(lines: list[str]) -> Iterator[set[int]]:
    """The lines of each statement or member, and the braces alone of each block that need not be one."""
    for first, line in enumerate(lines):
        if line.lstrip().startswith(_NEEDED + _NEEDED_BY_CLASSES):
            continue
        last = first
        while last + 1 < len(lines) and (
            _indentation(lines[last + 1]) > _indentation(line) or lines[last + 1].startswith("}", _indentation(line))
        ):
            last += 1
        yield set(range(first, last + 1))
        frame = {number for number in range(first, last + 1) if _indentation(lines[number]) == _indentation(line)}
        if last > first and re.match(r"\s*(if|try|synchronized \(|loop)", line):
            yield frame


def _without(lines: list[str], cut: set[int]) -> list[str] | None:
    """Nothing, if that would leave a name undeclared."""
    declared: dict[str, int] = {}
    for number, line in enumerate(lines):
        for name in _NAME.findall(line):
            if declared.setdefault(name, number) in cut and number not in cut:
                return None
    kept, depth = [], 0
    for line in (line.lstrip() for number, line in enumerate(lines) if number not in cut):
        kept.append("    " * (depth - line.startswith("}")) + line)
        depth += line.count("{") - line.count("}")
    return kept


def _fail(jdk: Jdk, mode: str, name: str, variants: list[list[str]]) -> list[bool]:
    if not variants:
        return []
    texts = {f"Variant{number}": "\n".join(lines) for number, lines in enumerate(variants)}
    sources = {new_name: text.replace(name, new_name) for new_name, text in texts.items()}
    with tempfile.TemporaryDirectory(prefix="dewar-reduce-") as scratch:
        compile_programs(sources, Path(scratch))
        expected, actual = (run_programs(vm, mode, Path(scratch), list(sources), len(sources)) for vm in (HOTSPOT, jdk))
    return [actual[each] != expected[each] for each in sources]


def reduce(jdk: Jdk, mode: str, name: str, text: str) -> str | None:
    """Nothing, if the program does not fail."""
    lines = text.splitlines()
    if not any(_fail(jdk, mode, name, [lines] * 3)):
        return None
    while True:
        tried = [(cut, variant) for cut in _cuts(lines) if (variant := _without(lines, cut))]
        failures = _fail(jdk, mode, name, [variant for _, variant in tried])
        harmless = sorted((cut for (cut, _), fails in zip(tried, failures) if fails), key=len, reverse=True)
        # Cuts that are harmless alone may not be together, so take as many of them as still fail.
        series = [variant for cut in accumulate(harmless, or_) if (variant := _without(lines, cut))]
        failing = [variant for variant, fails in zip(series, _fail(jdk, mode, name, series)) if fails]
        if not failing:
            return "\n".join(lines) + "\n"
        lines = failing[-1]
