"""The systems, and what running any of them needs first."""

import subprocess

from harness.cases import ROOT
from harness.processes import Failure
from systems import agents, builds, desktop, spark, tomcat, zookeeper
from systems.site import System

_ALL = (*builds.SYSTEMS, *desktop.SYSTEMS, *agents.SYSTEMS, zookeeper.SYSTEM, tomcat.SYSTEM, spark.SYSTEM)
SYSTEMS = {system.name: system for system in _ALL}


def choose(names: list[str]) -> list[System]:
    if unknown := set(names) - SYSTEMS.keys():
        raise SystemExit(f"No such system: {', '.join(sorted(unknown))}. There are: {', '.join(SYSTEMS)}.")
    return [SYSTEMS[name] for name in names or SYSTEMS]


def prepare(systems: list[System], builds_dewar: bool) -> list[System]:
    """Returns those that could be installed, and reports the others."""
    packages = ["openjdk-17-jdk-headless", *(package for system in systems for package in system.packages)]
    script = 'set -e; source "$0"; need_packages "$@"' + ('; "$root/scripts/build" >&2' if builds_dewar else "")
    if subprocess.run(["bash", "-c", script, ROOT / "scripts/common.sh", *packages], check=False).returncode != 0:
        raise SystemExit("The set-up failed.")
    ready = []
    for system in systems:
        try:
            system.install()
            ready.append(system)
        except Failure as failure:
            print(f"FAIL {system.name}: {failure}", flush=True)
    return ready
