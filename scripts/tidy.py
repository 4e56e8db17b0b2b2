"""Usage: tidy.py BUILD_DIRECTORY [PATH...]

Runs clang-tidy on a build's sources, or on those under the paths. A source that was clean is not checked again until
its preprocessed text, its flags or the checks change.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CLEAN = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dewar-lint"


def fingerprint(entry: dict[str, str]) -> str:
    """The same in every checkout. Comments and macro definitions are kept, since checks read them."""
    command = shlex.split(entry["command"])
    command = [*command[: command.index("-o")], "-E", "-C", "-dD", "-dI", "-w", entry["file"]]
    text = subprocess.run(command, cwd=entry["directory"], capture_output=True, check=False).stdout
    text += " ".join(command).encode() + (ROOT / ".clang-tidy").read_bytes()
    return hashlib.sha256(text.replace(bytes(ROOT), b"")).hexdigest()


def findings_in(build: str, entry: dict[str, str]) -> list[str]:
    stamp = CLEAN / fingerprint(entry)
    if stamp.exists():
        return []
    command = ["clang-tidy-19", "--quiet", "-p", build, entry["file"]]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode == 0:
        stamp.touch()
        return []
    return re.split(r"\n(?=\S.*: error: )", (result.stdout or result.stderr).strip())


def main(build: str, *paths: str) -> int:
    wanted = [Path(path).resolve() for path in paths] or [ROOT]
    entries = json.loads((Path(build) / "compile_commands.json").read_text())
    entries = [entry for entry in entries if any(Path(entry["file"]).is_relative_to(path) for path in wanted)]
    CLEAN.mkdir(parents=True, exist_ok=True)
    reported = set()  # A finding in a header comes once from each source that includes it.
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for findings in pool.map(partial(findings_in, build), entries):
            for finding in findings:
                if finding not in reported:
                    reported.add(finding)
                    print(finding.replace(f"{ROOT}/", ""), flush=True)
    print(f"clang-tidy: {len(entries)} files, {len(reported)} findings")
    return 1 if reported else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
