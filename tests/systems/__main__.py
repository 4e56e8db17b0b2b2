"""Runs real systems on Dewar, checks what they do, and prints their figures. The defaults are the short form."""

import argparse
import shutil
import signal
import sys
import tempfile
import textwrap
import time
import traceback
from pathlib import Path

from harness import processes
from harness.cases import HOTSPOT, Jdk, dewar
from systems import catalogue, network
from systems.site import Site, Size, System

Figures = dict[str, float]


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/systems", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SYSTEM", help=f"of {', '.join(catalogue.SYSTEMS)} (default: all)")
    parser.add_argument("--beside-hotspot", action="store_true", help="run each on HotSpot too")
    parser.add_argument("--runs", type=int, default=1, metavar="N", help="runs on Dewar, which share a cache")
    parser.add_argument("--scale", type=int, default=1, metavar="N", help="multiplies rows, writes and modules")
    parser.add_argument("--load-seconds", type=int, default=10, metavar="N", help="how long Tomcat is under load")
    parser.add_argument("--vm-options", default="", metavar="TEXT", help="JAVA_TOOL_OPTIONS for every VM")
    parser.add_argument("--jdk", type=Path, metavar="HOME", help="a Dewar to use, instead of building one")
    parser.add_argument("--cache", type=Path, metavar="FOLDER", help="XDG_CACHE_HOME (default: an empty one)")
    parser.add_argument("--keep", action="store_true", help="keep the directories of passing runs too")
    return parser.parse_intermixed_args()


def _attempt(system: System, label: str, jdk: Jdk, cache: Path, arguments: argparse.Namespace) -> Figures | None:
    directory = Path(tempfile.mkdtemp(prefix=f"dewar-{system.name}-"))
    site = Site(jdk, directory, cache, Size(arguments.scale, arguments.load_seconds), arguments.vm_options)
    start = time.monotonic()
    try:
        system.exercise(site)
    except Exception as failure:  # Wrong behaviour also shows as output that cannot be parsed.
        cause = failure if isinstance(failure, processes.Failure) else traceback.format_exc()
        report = textwrap.indent(f"{cause}\n{site.describe_servers()}", "    ")
        print(f"FAIL {system.name} [{label}], kept in {directory}\n{report}", flush=True)
        return None
    finally:
        site.close()
        processes.kill_all()
        processes.await_cache_writers(cache)
    kept = f", kept in {directory}" if arguments.keep else ""
    print(f"ok   {system.name} [{label}] {time.monotonic() - start:.1f} s{kept}", flush=True)
    if not arguments.keep:
        shutil.rmtree(directory)
    return site.figures


def _print_figures(system: System, columns: dict[str, Figures]) -> None:
    names = dict.fromkeys(name for figures in columns.values() for name in figures)
    if names:
        print(f"     {'':44}" + "".join(f"{label:>12}" for label in columns))
    for name in names:
        values = [figures[name] for figures in columns.values()]
        goal = system.goals.get(name) if "HotSpot" in columns else None
        mark = "  falls short" if goal and not all(goal(value, values[-1]) for value in values) else ""
        print(f"     {name:44}" + "".join(f"{value:12.{2 if value < 100 else 0}f}" for value in values) + mark, flush=True)


def main() -> int:
    arguments = _parse_arguments()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Terminated."))  # So that the servers are stopped.
    systems = catalogue.choose(arguments.names)
    ready = catalogue.prepare(systems, builds_dewar=arguments.jdk is None)
    if not network.isolate():
        print("No private network is permitted. Servers still listen on the loopback interface only.", file=sys.stderr)
    jdk = Jdk(arguments.jdk.resolve()) if arguments.jdk else dewar("release")
    runs = {f"Dewar {number + 1}" if arguments.runs > 1 else "Dewar": jdk for number in range(arguments.runs)}
    if arguments.beside_hotspot:
        runs["HotSpot"] = HOTSPOT
    failed = len(systems) - len(ready)
    for system in ready:
        with tempfile.TemporaryDirectory(prefix="dewar-cache-") as empty:
            cache = (arguments.cache or Path(empty)).resolve()
            results = {label: _attempt(system, label, each, cache, arguments) for label, each in runs.items()}
        _print_figures(system, {label: figures for label, figures in results.items() if figures is not None})
        failed += None in results.values()
    print(f"Real systems: {len(systems) - failed} of {len(systems)} work")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
