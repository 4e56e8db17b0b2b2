"""Tests of command lines: each `test_*` function of tests/launcher gets a Session."""

import importlib
import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from harness.cases import HOTSPOT, TESTS, Case, Jdk, compare
from harness.processes import Failure, Outcome, run


class Session:
    """An empty directory, and the JDK under test."""

    def __init__(self, jdk: Jdk, directory: Path) -> None:
        self.jdk = jdk
        self.directory = directory

    def write(self, name: str, text: str) -> None:
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")

    def hotspot(self, tool: str, *arguments: str) -> Outcome:
        """Runs a tool of the base JDK, which must succeed."""
        return run([HOTSPOT.tool(tool), "-J-XX:TieredStopAtLevel=1", *arguments], self.directory).require_success()

    def run(self, tool: str, *arguments: str, environment: Mapping[str, str] | None = None) -> Outcome:
        return run([self.jdk.tool(tool), *arguments], self.directory, {**self.jdk.environment, **(environment or {})})

    def run_under(self, wrapper: list[str], tool: str, *arguments: str) -> Outcome:
        """Runs the tool through a command such as `taskset`."""
        return run([*wrapper, self.jdk.tool(tool), *arguments], self.directory, self.jdk.environment)

    def same(
        self, tool: str, *arguments: str, status: int = 0, environment: Mapping[str, str] | None = None
    ) -> Outcome:
        """Requires the same output, errors and status as HotSpot's, and that the status is `status`."""
        expected = Session(HOTSPOT, self.directory).run(tool, *arguments, environment=environment)
        if expected.status != status:
            raise Failure(f"HotSpot's status is not {status}\n{expected.describe()}")
        actual = self.run(tool, *arguments, environment=environment)
        compare(expected, actual, with_stderr=True)
        return actual


def expect(outcome: Outcome, status: int, stdout: str = "", stderr: str = "") -> None:
    """Requires the status, and that each stream contains the text."""
    if outcome.status != status or stdout not in outcome.stdout or stderr not in outcome.stderr:
        raise Failure(f"expected status {status}, output with {stdout!r}, errors with {stderr!r}\n{outcome.describe()}")


def _check(test: Callable[[Session], None], jdk: Jdk) -> None:
    with tempfile.TemporaryDirectory(prefix="dewar test ") as directory:
        test(Session(jdk, Path(directory)))


def cases(jdk: Jdk) -> Iterator[Case]:
    for path in sorted(TESTS.glob("launcher/[!_]*.py")):
        for name, test in vars(importlib.import_module(f"launcher.{path.stem}")).items():
            if name.startswith("test_"):
                yield Case(f"launcher/{path.stem}/{name.removeprefix('test_')}", "default", partial(_check, test, jdk))
