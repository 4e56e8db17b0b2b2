"""The GoogleTest suites, each in a process of its own."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness.cases import Case
from harness.processes import run

_TIMEOUT = 300.0


def _check(program: Path, suite: str) -> None:
    run([program, "--gtest_brief=1", f"--gtest_filter={suite}.*"], timeout=_TIMEOUT).require_success()


def cases(program: Path) -> Iterator[Case]:
    listing = run([program, "--gtest_list_tests"]).require_success().stdout
    for suite in re.findall(r"^(\S+)\.(?: |$)", listing, re.MULTILINE):
        yield Case(f"unit/{suite}", "default", partial(_check, program, suite))
