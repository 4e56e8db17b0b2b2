"""Builds Dewar and runs its tests. With no arguments: everything on `checked`, then the default mode on `release`."""

import argparse
import dataclasses
import os
import resource
import subprocess
import sys
import textwrap
import time
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial

from generator import batches
from harness import processes, programs, sessions, units
from harness.cases import BUILD, HOTSPOT, MODES, PRESETS, ROOT, Case, check_identity, dewar


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/test", description=__doc__)
    parser.add_argument("words", nargs="*", help="run the tests whose name contains one of these")
    modes = MODES | batches.FLAGS
    parser.add_argument("--mode", action="append", choices=modes, help="run in this mode only; may be repeated")
    parser.add_argument("--preset", choices=PRESETS, help="the build (default: checked)")
    parser.add_argument("--programs", type=int, default=100, metavar="N", help="how many programs to generate")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first generated program")
    parser.add_argument("--hotspot", action="store_true", help="test the Java and C tests: HotSpot against itself")
    parser.add_argument("--no-build", action="store_true", help="use the build as it is")
    parser.add_argument("--list", action="store_true", help="print the tests' names instead of running them")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)), help="tests to run at once")
    parser.add_argument("-v", "--verbose", action="store_true", help="print passing tests too, with their times")
    return parser.parse_intermixed_args()


def _build(preset: str, *targets: str) -> None:
    if subprocess.run([ROOT / "scripts" / "build", preset, *targets], check=False).returncode != 0:
        sys.exit(f"The {preset} build failed.")


def _cases_of(preset: str, with_units: bool, arguments: argparse.Namespace) -> list[Case]:
    if not arguments.no_build:
        _build(preset)
        if with_units:
            _build(preset, "unit_tests")
    jdk = dewar(preset)
    unit_cases = units.cases(BUILD / preset / "unit_tests") if with_units else []
    generated = batches.cases(jdk, range(arguments.seed, arguments.seed + arguments.programs))
    return [*unit_cases, *generated, *sessions.cases(jdk), *programs.cases(jdk)]


def _select(arguments: argparse.Namespace) -> list[Case]:
    def wanted(case: Case) -> bool:
        is_named = not arguments.words or any(word in case.name for word in arguments.words)
        return is_named and (not arguments.mode or case.mode in arguments.mode)

    if arguments.hotspot:
        runs = filter(wanted, programs.cases(HOTSPOT))
        return list({case.name: dataclasses.replace(case, mode="hotspot") for case in runs}.values())

    # The unit tests take long to build, so a selection includes them only when it names them.
    with_units = any(word.startswith("unit") for word in arguments.words) if arguments.words else not arguments.mode
    presets = [arguments.preset or "checked"]
    selected = list(filter(wanted, _cases_of(presets[0], with_units, arguments)))
    if not (arguments.preset or arguments.words or arguments.mode):
        presets.append("release")
        release = _cases_of("release", False, arguments)
        selected += [dataclasses.replace(case, mode="release") for case in release if case.mode == "default"]
    if all(case.name.startswith("unit/") for case in selected):
        return selected
    return [Case("vm-name", preset, partial(check_identity, dewar(preset))) for preset in presets] + selected


def _attempt(case: Case) -> tuple[str | None, float]:
    """The failure, if any, and the seconds taken."""
    start = time.monotonic()
    failure = None
    try:
        case.check()
    except processes.Failure as error:
        failure = str(error)
    except Exception:  # A fault in one test must not hide the results of the others.
        failure = traceback.format_exc()
    return failure, time.monotonic() - start


def _run_all(cases: list[Case], jobs: int, verbose: bool) -> list[str]:
    """The labels of the cases that failed."""
    failed = []
    with ThreadPoolExecutor(jobs) as pool:
        labels = {pool.submit(_attempt, case): f"{case.name} [{case.mode}]" for case in cases}
        try:
            for future in as_completed(labels):
                failure, seconds = future.result()
                if failure is not None:
                    failed.append(labels[future])
                    print(f"FAIL {labels[future]}\n{textwrap.indent(failure, '    ')}", flush=True)
                elif verbose:
                    print(f"ok   {labels[future]} {seconds:.2f} s", flush=True)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            processes.kill_all()
    return sorted(failed)


def main() -> int:
    arguments = _parse_arguments()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    cases = _select(arguments)
    if not cases:
        sys.exit("No test matches.")
    if arguments.list:
        print("\n".join(dict.fromkeys(case.name for case in cases)))
        return 0
    print(f"Running {len(cases)} tests", flush=True)
    failed = _run_all(cases, arguments.jobs, arguments.verbose)
    for label in failed:
        print(f"Failed: {label}")
    print(f"{len(cases) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
