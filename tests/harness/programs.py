"""Tests that are programs, in Java or C, and must do what they do on HotSpot."""

import dataclasses
import hashlib
import json
import re
import tempfile
import threading
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from harness import shapes
from harness.areas import area, header_lines, header_words
from harness.cases import HOTSPOT, MODES, TESTS, Case, Jdk, compare
from harness.processes import DEFAULT_TIMEOUT, Command, Failure, Outcome, run

# Otherwise HotSpot drops messages and stack traces, depending on when it happens to compile.
_HOTSPOT_FLAGS = ["-XX:-OmitStackTraceInFastThrow"]


class Program:
    """A source file with one of its sets of flags."""

    def __init__(self, source: Path, flags: list[str], variant: str) -> None:
        self._source = source
        self._area = area(source.parent)
        self._lock = threading.Lock()
        exports = re.findall(r"--add-exports[ =](\S+)", " ".join(header_words(source, "javac-flags")))
        self._flags = flags + [f"--add-exports={export}" for export in exports]
        self.name = f"{source.parent.name}/{source.stem}{variant}"
        self.modes = header_words(source, "modes") or list(MODES)
        self.expected_shapes = shapes.expectations(source.read_text("utf-8"))

    def check(self, jdk: Jdk, mode: str) -> None:
        if mode not in MODES:
            raise Failure(f"there is no mode {mode}")
        self._area.compile()
        flags = _HOTSPOT_FLAGS if jdk == HOTSPOT else MODES[mode] + header_words(self._source, "dewar-flags")
        if mode != "default" or jdk == HOTSPOT:
            return compare(self._expected(), self._run(jdk, flags))
        # The first run fills a cache, and the second starts from it. Each saves before it exits.
        with tempfile.TemporaryDirectory(prefix="dewar-cache-") as home:
            for state in ("an empty", "a filled"):
                cached = Jdk(jdk.home, {**jdk.environment, "XDG_CACHE_HOME": home, "DEWAR_CACHE_WARMING": "1"})
                try:
                    compare(self._expected(), self._run(cached, flags))
                except Failure as failure:
                    raise Failure(f"with {state} cache\n{failure}") from None

    def check_shapes(self, jdk: Jdk) -> None:
        self._area.compile()
        name = self._source.stem
        # A compiled caller would inline the methods, and they would never get code of their own.
        excluded = f"-XX:CompileExclude={name}::main,{name}::lambda$main*,{name}::unknown"
        outcome = self._run(jdk, [*MODES["full"], "-XX:-UseOnStackReplacement", excluded, f"-XX:PrintIR={name}::*"])
        shapes.check(self.expected_shapes, outcome.require_success().stdout)

    def _number(self, key: str, default: float) -> float:
        return float(next(iter(header_words(self._source, key)), default))

    def _run(self, jdk: Jdk, extra_flags: list[str]) -> Outcome:
        flags = [*self._flags, *extra_flags, f"-Djava.class.path={self._area.class_path}"]
        if any(self._source.parent.glob("*.c")):
            flags.append(f"-Djava.library.path={self._area.output}")
        environment = dict(jdk.environment)
        command: Command = [jdk.tool("java"), *flags, self._source.stem]
        if self._source.suffix == ".c":
            command = [self._area.output / self._source.stem, *flags]
            environment["LD_LIBRARY_PATH"] = str(jdk.home / "lib" / "server")
        return run(command, environment=environment, timeout=self._number("timeout", DEFAULT_TIMEOUT))

    def _expected(self) -> Outcome:
        """HotSpot's outcome. It is kept beside the classes, and so goes when they are compiled again."""
        key = hashlib.sha256(repr(self._flags + _HOTSPOT_FLAGS).encode()).hexdigest()[:12]
        record = self._area.output / f"{self._source.stem}.{key}.json"
        with self._lock:
            if record.exists():
                return Outcome(**json.loads(record.read_text()))
            outcome = self._run(HOTSPOT, _HOTSPOT_FLAGS)
            if outcome.status != self._number("exit", 0) or not outcome.stdout:
                raise Failure(f"on HotSpot, the test prints nothing or has an undeclared status\n{outcome.describe()}")
            draft = record.with_suffix(".part")
            draft.write_text(json.dumps(dataclasses.asdict(outcome)))
            draft.replace(record)
            return outcome


@cache
def _programs() -> list[Program]:
    java = [*TESTS.glob("java/*/*.java"), *TESTS.glob("native/*.java")]
    sources = [path for path in java if path.parent.name != "support" and "void main(" in path.read_text("utf-8")]
    programs = []
    for source in sorted([*sources, *TESTS.glob("native/*_main.c")]):
        variants = header_lines(source, "flags") or [[]]
        for number, flags in enumerate(variants, 1):
            programs.append(Program(source, flags, f"#{number}" if len(variants) > 1 else ""))
    return programs


def cases(jdk: Jdk) -> Iterator[Case]:
    for program in _programs():
        for mode in program.modes:
            yield Case(program.name, mode, partial(program.check, jdk, mode))
        if program.expected_shapes and jdk != HOTSPOT:
            yield Case(f"{program.name}/ir", "full", partial(program.check_shapes, jdk))
