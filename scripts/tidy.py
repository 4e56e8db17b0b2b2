"""Usage: tidy.py BUILD_DIRECTORY [PATH...]

Runs clang-tidy on a build's sources, or on those under the paths. A source that was clean is not checked again until
its preprocessed text, its flags or the checks change. Most of the time goes on headers, so sources that have the same
flags are checked together, as one translation unit.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CLEAN = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dewar-lint"
LARGEST_BATCH = 16
# The name that an unindented declaration introduces, unless it is a member.
DECLARED_NAME = re.compile(r"^(?!namespace|TEST|RC_)[A-Za-z][^(={;\n]*?[ *&](\w+)(?:\[\w*\])?(?: ?[({=]| : )", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    path: str
    directory: str
    flags: tuple[str, ...]
    names: frozenset[str]
    stamp: Path


def read_source(entry: dict[str, str]) -> Source:
    """The stamp is the same in every checkout. Comments and macro definitions count, since checks read them."""
    compiler, *flags = shlex.split(entry["command"].partition(" -o ")[0])
    command = [compiler, *flags, "-E", "-C", "-dD", "-dI", "-w", entry["file"]]
    text = subprocess.run(command, cwd=entry["directory"], capture_output=True, check=False).stdout
    text += " ".join(command).encode() + (ROOT / ".clang-tidy").read_bytes()
    digest = hashlib.sha256(text.replace(bytes(ROOT), b"")).hexdigest()
    names = frozenset(DECLARED_NAME.findall(Path(entry["file"]).read_text()))
    return Source(entry["file"], entry["directory"], tuple(flags), names, CLEAN / digest)


def batches_of(sources: list[Source]) -> list[list[Source]]:
    batches: list[list[Source]] = []
    for source in sources:
        for batch in batches:
            if (len(batch) < LARGEST_BATCH and batch[0].flags == source.flags
                    and all(other.names.isdisjoint(source.names) for other in batch)):
                batch.append(source)
                break
        else:
            batches.append([source])
    return sorted(batches, key=len, reverse=True)


def findings_in(batch: list[Source]) -> list[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{source.path}"  // NOLINT(bugprone-suspicious-include)\n' for source in batch)
        unit.flush()
        # The compiler's warnings are for the build to give: here one file's names would shadow another's.
        command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", unit.name, "--", *batch[0].flags, "-w"]
        result = subprocess.run(command, cwd=batch[0].directory, capture_output=True, text=True, errors="replace", check=False)
    findings = re.split(r"\n(?=\S.*: error: )", (result.stdout or result.stderr).strip()) if result.returncode else []
    if len(batch) > 1 and any("[clang-diagnostic-error]" in finding for finding in findings):
        return findings_in(batch[::2]) + findings_in(batch[1::2])
    if not findings:
        for source in batch:
            source.stamp.touch()
    return findings


def main(build: str, *paths: str) -> int:
    wanted = [Path(path).resolve() for path in paths] or [ROOT]
    entries = json.loads((Path(build) / "compile_commands.json").read_text())
    entries = [entry for entry in entries if any(Path(entry["file"]).is_relative_to(path) for path in wanted)]
    CLEAN.mkdir(parents=True, exist_ok=True)
    reported = set()  # A finding in a header comes once from each batch that includes it.
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        unchecked = [source for source in pool.map(read_source, entries) if not source.stamp.exists()]
        for findings in pool.map(findings_in, batches_of(unchecked)):
            for finding in findings:
                if finding not in reported:
                    reported.add(finding)
                    print(finding.replace(f"{ROOT}/", ""), flush=True)
    print(f"clang-tidy: {len(entries)} files, {len(reported)} findings")
    return 1 if reported else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
