"""Compiles many programs in one javac call, and runs them in one VM."""

import hashlib
import json
import re
import shutil
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from generator.programs import class_name, generate
from harness.areas import area
from harness.cases import BUILD, HOTSPOT, MODES, TESTS, Case, Jdk
from harness.processes import Failure, abridge, run

_RUNTIME = area(TESTS / "generator" / "runtime")
_BATCH_SIZE = 500
_SECONDS_A_PROGRAM = 2.0
_MOST_CRASHES = 5

_EARLY = ["-XX:CompileThreshold=4", "-XX:OptimizeThreshold=16"]
FLAGS = {
    "int": MODES["int"],
    "quick": [*MODES["full"], "-XX:-UseFullEffort"],
    "full": MODES["full"],
    "comp": MODES["comp"],
    "default": _EARLY,
    "stress-gc": [*MODES["full"], *MODES["stress-gc"], "-XX:StressRate=300"],
    "stress-deopt": [*_EARLY, *MODES["stress-deopt"], "-XX:StressRate=50"],
    "biased": [*MODES["full"], "-XX:+UseBiasedLocking"],
    "probes": [*MODES["full"], "-XX:+DetectRaces", "-XX:TraceFile=/dev/null", "-XX:TraceSteps=3000"],
    "marking": [*MODES["full"], *MODES["stress-gc"], "-XX:StressRate=300", "-XX:+UseG1GC"],
    "cached": MODES["full"],
}
_HOTSPOT_FLAGS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def compile_programs(sources: Mapping[str, str], folder: Path) -> None:
    _RUNTIME.compile()
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in sources.items():
        (folder / f"{name}.java").write_text(text)
    command = [str(HOTSPOT.tool("javac")), *(f"-J{flag}" for flag in _HOTSPOT_FLAGS), "-XDstringConcat=inline"]
    command += ["-nowarn", "-proc:none", "-cp", _RUNTIME.class_path, *(f"{name}.java" for name in sources)]
    outcome = run(command, folder, timeout=60 + _SECONDS_A_PROGRAM * len(sources))
    if outcome.status != 0:
        raise Failure(f"the programs in {folder} do not compile\n{abridge(outcome.stderr)}")


def java_command(jdk: Jdk, mode: str, folder: Path) -> list[str]:
    # A run that excludes methods stores no code.
    exclusion = [] if mode == "cached" else ["-XX:CompileExclude=Program::opaque"]
    flags = _HOTSPOT_FLAGS if jdk == HOTSPOT else FLAGS[mode] + exclusion
    return [str(jdk.tool("java")), *flags, "-cp", f"{folder}:{_RUNTIME.class_path}", "Program"]


def run_programs(jdk: Jdk, mode: str, folder: Path, names: Sequence[str], most_crashes: int) -> dict[str, str]:
    """What each program printed, or how it crashed the VM. Those after too many crashes are left out."""
    results: dict[str, str] = {}
    start = partial(run, environment=jdk.environment, timeout=60 + _SECONDS_A_PROGRAM * len(names))
    java, *arguments = java_command(jdk, mode, folder)
    uses_cache = mode == "cached" and jdk != HOTSPOT
    with tempfile.TemporaryDirectory(prefix="dewar-cache-") as scratch:
        if uses_cache:
            arguments = [f"-XX:CacheFile={scratch}/cache", f"-Xlog:cache=debug:file={scratch}/log", *arguments]
            start([java, *arguments, *names]).require_success()
        for _ in range(most_crashes):
            outcome = start([java, *arguments, *names[len(results) :]])
            results.update(re.findall(r"^(\w+): (\d+ values, \w+)$", outcome.stdout, re.MULTILINE))
            if len(results) < len(names) or outcome.status != 0:
                culprit = names[min(len(results), len(names) - 1)]
                results[culprit] = f"exit status {outcome.status}\n{abridge(outcome.stderr, 24)}"
            if len(results) == len(names):
                break
        if uses_cache and not re.search(r"\.run\(IIII.* code installed", Path(scratch, "log").read_text()):
            raise Failure("no program's stored code was installed")
    return results


class _Batch:
    """Its classes and HotSpot's results are kept for as long as the programs stay the same."""

    def __init__(self, seeds: range) -> None:
        self.name = f"generator/{seeds[0]}-{seeds[-1]}"
        self._seeds = seeds
        self._folder = BUILD / "tests" / self.name
        self._lock = threading.Lock()
        self._results: dict[str, str] = {}

    def _expected(self) -> dict[str, str]:
        with self._lock:
            self._results = self._results or self._prepare()
            return self._results

    def _prepare(self) -> dict[str, str]:
        _RUNTIME.compile()
        sources = {class_name(seed): generate(seed) for seed in self._seeds}
        digest = hashlib.sha256("".join([_RUNTIME.fingerprint, *sources.values()]).encode())
        record = self._folder / f"{digest.hexdigest()[:12]}.json"
        if not record.exists():
            shutil.rmtree(self._folder, ignore_errors=True)
            compile_programs(sources, self._folder)
            results = run_programs(HOTSPOT, "default", self._folder, list(sources), 1)
            if failed := [f"{name}: {result}" for name, result in results.items() if "\n" in result]:
                raise Failure(f"on HotSpot, {failed[0]}")
            record.write_text(json.dumps(results))
        return dict(json.loads(record.read_text()))

    def check(self, jdk: Jdk, mode: str) -> None:
        expected = self._expected()
        actual = run_programs(jdk, mode, self._folder, list(expected), _MOST_CRASHES)
        wrong = [f"{name}: {result}" for name, result in actual.items() if result != expected[name]]
        if wrong:
            advice = f"To reduce one: cd tests && python3 -B -m generator --mode {mode} --reduce SEED"
            summary = f"{len(wrong)} of {len(actual)} programs differ from HotSpot"
            raise Failure("\n".join([summary, *wrong[:20], advice]))


def cases(jdk: Jdk, seeds: range) -> Iterator[Case]:
    batches = [_Batch(seeds[first : first + _BATCH_SIZE]) for first in range(0, len(seeds), _BATCH_SIZE)]
    for mode in FLAGS:
        for batch in batches:
            yield Case(batch.name, mode, partial(batch.check, jdk, mode))
