"""Repeats the short forms of the real systems under every collector, several at once and all on one cache."""

import argparse
import itertools
import os
import sys
import tempfile
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from harness import processes
from harness.cases import ROOT, dewar
from systems import catalogue

_COLLECTORS = ["default", "Serial", "ParNew", "Parallel", "ConcMarkSweep", "G1"]
_HANG_SECONDS = 1800


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SYSTEM", help=f"of {', '.join(catalogue.SYSTEMS)} (default: all)")
    parser.add_argument("--minutes", type=float, default=60, help="no run starts after this long (default: 60)")
    parser.add_argument("-j", "--jobs", type=int, default=2 * len(os.sched_getaffinity(0)), help="runs at once")
    parser.add_argument("--collector", action="append", choices=_COLLECTORS, help="only this one; may be repeated")
    parser.add_argument("--command", action="append", default=[], metavar="TEXT",
                        help="a shell command to repeat too, with JAVA_HOME and JAVA_TOOL_OPTIONS set; it must end with 0")
    return parser.parse_intermixed_args()


def _attempt(work: str, collector: str, cache: str) -> bool:
    home, options = dewar("release").home, "" if collector == "default" else f"-XX:+Use{collector}GC"
    command = ["sh", "-c", work]
    if work in catalogue.SYSTEMS:
        command = [str(ROOT / "scripts/systems"), work, f"--jdk={home}", f"--cache={cache}", f"--vm-options={options}"]
    environment = {"JAVA_HOME": str(home), "XDG_CACHE_HOME": cache} | ({"JAVA_TOOL_OPTIONS": options} if options else {})
    try:
        processes.run(command, ROOT, environment, _HANG_SECONDS).require_success()
    except processes.Failure as failure:
        print(f"FAIL {work} [{collector}]\n{textwrap.indent(str(failure), '    ')}", flush=True)
        return False
    print(f"ok   {work} [{collector}]", flush=True)
    return True


def _pairs(works: list[str], collectors: list[str]) -> list[tuple[str, str]]:
    """Every work under every collector, both changing at each turn, so that even a short soak has a fair sample."""
    return [(work, collectors[(place + lap) % len(collectors)]) for lap in range(len(collectors)) for place, work in enumerate(works)]


def main() -> int:
    arguments = _parse_arguments()
    systems = catalogue.choose(arguments.names)
    ready = catalogue.prepare(systems, builds_dewar=True)
    collectors = arguments.collector or _COLLECTORS
    pairs = _pairs([system.name for system in ready] + arguments.command, collectors)
    if not pairs:
        return 1
    turns = itertools.cycle(pairs)
    taking = threading.Lock()
    deadline = time.monotonic() + 60 * arguments.minutes

    def keep_busy(cache: str) -> list[bool]:
        results = []
        while time.monotonic() < deadline:
            with taking:
                work, collector = next(turns)
            results.append(_attempt(work, collector, cache))
        return results

    with tempfile.TemporaryDirectory(prefix="dewar-soak-", ignore_cleanup_errors=True) as cache:
        with ThreadPoolExecutor(arguments.jobs) as pool:
            try:
                results = list(itertools.chain.from_iterable(pool.map(keep_busy, [cache] * arguments.jobs)))
            finally:
                deadline = 0  # After an interrupt, the runs under way are left to stop their servers.
    for work, collector in pairs[len(results) :]:
        print(f"not reached: {work} [{collector}]")
    if untried := set(collectors) - {collector for _, collector in pairs[: len(results)]}:
        print(f"FAIL nothing ran under {', '.join(sorted(untried))}")
    failed = results.count(False) + len(untried) + len(systems) - len(ready)
    print(f"{results.count(True)} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
