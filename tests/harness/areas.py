"""Compiles a folder of Java and C tests, once for as long as its sources stay the same."""

import hashlib
import re
import shlex
import shutil
import threading
from functools import cache, cached_property
from pathlib import Path

from harness.cases import BUILD, HOTSPOT, TESTS
from harness.processes import Command, Failure, run

_ASM = Path("/usr/share/java/asm-all.jar")
_SUPPORT = TESTS / "java" / "support"
_COMPILE_TIMEOUT = 300.0


def header_lines(source: Path, key: str) -> list[list[str]]:
    """The words of each `// key:` comment."""
    return [shlex.split(line) for line in re.findall(rf"^// {key}:(.*)$", source.read_text("utf-8"), re.MULTILINE)]


def header_words(source: Path, key: str) -> list[str]:
    return [word for line in header_lines(source, key) for word in line]


class Area:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.output = BUILD / "tests" / "classes" / folder.name
        self._support = [] if folder == _SUPPORT else [area(_SUPPORT)]
        self._lock = threading.Lock()
        self._failure: str | None = None

    @property
    def class_path(self) -> str:
        return ":".join(str(path) for path in (self.output, *(each.output for each in self._support), _ASM))

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256("".join(each.fingerprint for each in self._support).encode())
        for path in (HOTSPOT.home / "release", Path(__file__), *sorted(self.folder.rglob("*.*"))):
            digest.update(path.name.encode() + b"\0" + path.read_bytes())
        return digest.hexdigest()

    def compile(self) -> None:
        for each in self._support:
            each.compile()
        stamp = self.output / "fingerprint"
        with self._lock:
            if self._failure is None and not (stamp.exists() and stamp.read_text() == self.fingerprint):
                shutil.rmtree(self.output, ignore_errors=True)
                self.output.mkdir(parents=True)
                for command in self._commands():
                    outcome = run(command, timeout=_COMPILE_TIMEOUT)
                    if outcome.status != 0:
                        self._failure = f"{self.folder.name} does not compile"
                        raise Failure(outcome.describe())
                stamp.write_text(self.fingerprint)
        if self._failure is not None:
            raise Failure(self._failure)

    def _commands(self) -> list[Command]:
        commands: list[Command] = []
        if sources := sorted(self.folder.rglob("*.java")):
            lines = dict.fromkeys(tuple(line) for source in sources for line in header_lines(source, "javac-flags"))
            flags = ["-J-XX:TieredStopAtLevel=1", "-g", "-encoding", "UTF-8"]
            flags += [word for line in lines for word in line]
            commands.append([HOTSPOT.tool("javac"), *flags, "-cp", self.class_path, "-d", self.output, *sources])

        include = HOTSPOT.home / "include"
        for source in sorted(self.folder.glob("*.c")):
            command: Command = ["clang-19", "-std=gnu17", "-O1", "-g", "-Wall", "-Wextra", "-Werror", "-pthread"]
            command = [*command, "-fuse-ld=lld-19", "-isystem", include, "-isystem", include / "linux", source]
            if source.stem.endswith("_main"):
                # No run path is recorded, so LD_LIBRARY_PATH chooses the VM.
                commands.append([*command, "-L", HOTSPOT.home / "lib/server", "-ljvm", "-o", self.output / source.stem])
            else:
                commands.append([*command, "-shared", "-fPIC", "-o", self.output / f"lib{source.stem}.so"])
        return commands


@cache
def area(folder: Path) -> Area:
    return Area(folder)
