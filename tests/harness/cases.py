"""What every kind of test shares: the VMs, the modes and the comparison with HotSpot."""

import difflib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from harness.processes import Failure, Outcome, abridge, run

ROOT = Path(__file__).resolve().parents[2]
TESTS = ROOT / "tests"
BUILD = ROOT / "build"

PRESETS = ["release", "checked", "sanitizer"]
MODES: dict[str, list[str]] = {
    "default": [],
    "int": ["-Xint"],
    "comp": ["-Xcomp"],
    "full": ["-Xbatch", "-XX:CompileThreshold=4", "-XX:OptimizeThreshold=16"],
    "stress-gc": ["-XX:+StressGC"],
    "stress-deopt": ["-XX:+StressDeopt"],
    "verify-heap": ["-XX:+VerifyHeap"],
}


@dataclass(frozen=True)
class Case:
    name: str
    mode: str
    check: Callable[[], None]  # Raises Failure.


@dataclass(frozen=True)
class Jdk:
    home: Path
    environment: Mapping[str, str] = field(default_factory=dict)

    def tool(self, name: str) -> Path:
        return self.home / "bin" / name


HOTSPOT = Jdk(Path("/usr/lib/jvm/java-17-openjdk-amd64"))


def dewar(preset: str) -> Jdk:
    home = BUILD / "jdk" if preset == "release" else BUILD / preset / "jdk"
    if preset != "sanitizer":
        return Jdk(home)
    # The launcher is not instrumented, and the sanitizer's runtime must be the first library in the process.
    runtime = run(["clang-19", "-print-file-name=libclang_rt.asan-x86_64.so"]).require_success().stdout.strip()
    return Jdk(home, {"LD_PRELOAD": runtime, "ASAN_OPTIONS": "detect_leaks=0:detect_stack_use_after_return=0"})


def check_identity(jdk: Jdk) -> None:
    """A JDK home that fell back on HotSpot would pass every comparison."""
    outcome = run([jdk.tool("java"), "-XshowSettings:properties", "-version"], environment=jdk.environment)
    if "java.vm.name = Dewar" not in outcome.require_success().stderr:
        raise Failure(f"java.vm.name does not start with Dewar\n{outcome.describe()}")


def compare(expected: Outcome, actual: Outcome, with_stderr: bool = False) -> None:
    def observed(outcome: Outcome) -> list[str]:
        text = outcome.stdout + (f"[standard error]\n{outcome.stderr}" if with_stderr else "")
        return [*text.split("\n"), f"[exit status {outcome.status}]"]

    difference = list(difflib.unified_diff(observed(expected), observed(actual), "HotSpot", "Dewar", lineterm="", n=1))
    if difference:
        parts = [f"$ {actual.command}", abridge("\n".join(difference))]
        if actual.stderr and not with_stderr:
            parts += ["standard error:", abridge(actual.stderr)]
        raise Failure("\n".join(parts))
