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

_COLLECTORS = ["Serial", "ParNew", "Parallel", "ConcMarkSweep", "G1"]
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
    home, options = dewar("release").home, f"-XX:+Use{collector}GC"
    command = ["sh", "-c", work]
    if work in catalogue.SYSTEMS:
        command = [str(ROOT / "scripts/systems"), work, f"--jdk={home}", f"--cache={cache}", f"--vm-options={options}"]
    environment = {"JAVA_HOME": str(home), "JAVA_TOOL_OPTIONS": options, "XDG_CACHE_HOME": cache}
    try:
        processes.run(command, ROOT, environment, _HANG_SECONDS).require_success()
    except processes.Failure as failure:
        print(f"FAIL {work} [{collector}]\n{textwrap.indent(str(failure), '    ')}", flush=True)
        return False
    print(f"ok   {work} [{collector}]", flush=True)
    return True


def main() -> int:
    arguments = _parse_arguments()
    systems = catalogue.choose(arguments.names)
    catalogue.prepare(systems, builds_dewar=True)
    works = [system.name for system in systems] + arguments.command
    turns = itertools.cycle(itertools.product(arguments.collector or _COLLECTORS, works))
    taking = threading.Lock()
    deadline = time.monotonic() + 60 * arguments.minutes

    def keep_busy(cache: str) -> list[bool]:
        results = []
        while time.monotonic() < deadline:
            with taking:
                collector, work = next(turns)
            results.append(_attempt(work, collector, cache))
        return results

    with tempfile.TemporaryDirectory(prefix="dewar-soak-", ignore_cleanup_errors=True) as cache:
        with ThreadPoolExecutor(arguments.jobs) as pool:
            try:
                results = list(itertools.chain.from_iterable(pool.map(keep_busy, [cache] * arguments.jobs)))
            finally:
                deadline = 0  # After an interrupt, the runs under way are left to stop their servers.
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
