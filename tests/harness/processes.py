"""Runs programs in a clean environment, with a time limit, and leaves none of their children behind."""

import contextlib
import fcntl
import os
import shlex
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

DEFAULT_TIMEOUT = 60.0
_STEERING_VARIABLES = {"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "CLASSPATH", "JAVA_HOME"}
_running_groups: set[int] = set()

Command = Sequence[str | Path]


class Failure(Exception):
    """A test has failed; the text says how."""


@dataclass(frozen=True)
class Outcome:
    command: str
    status: int  # Negative for a signal.
    stdout: str
    stderr: str

    def describe(self) -> str:
        streams = (("standard output", self.stdout), ("standard error", self.stderr))
        parts = [f"$ {self.command}", f"exit status {self.status}"]
        return "\n".join(parts + [f"{name}:\n{abridge(text)}" for name, text in streams if text])

    def require_success(self) -> "Outcome":
        if self.status != 0:
            raise Failure(self.describe())
        return self


def abridge(text: str, most_lines: int = 60) -> str:
    lines = [line[:400] for line in text.splitlines()]
    if len(lines) > most_lines:
        half = most_lines // 2
        lines[half:-half] = [f"... {len(lines) - most_lines} more lines ..."]
    return "\n".join(lines)


def eventually(what: str, condition: Callable[[], object], timeout: float = DEFAULT_TIMEOUT) -> None:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"never happened: {what}")
        time.sleep(0.02)


def await_cache_writers(cache_home: Path) -> None:
    """First the one that waits for the folder's lock, and then the one that has it."""
    with contextlib.suppress(FileNotFoundError), open(cache_home / "dewar/lock", "rb") as lock:
        fcntl.lockf(lock, fcntl.LOCK_SH)
        fcntl.lockf(lock, fcntl.LOCK_UN)
        fcntl.flock(lock, fcntl.LOCK_EX)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _STEERING_VARIABLES} | {"LC_ALL": "C.UTF-8"}


def _kill_group(group: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


def kill_all() -> None:
    for group in list(_running_groups):
        _kill_group(group)


def run(
    command: Command,
    directory: Path | None = None,
    environment: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Outcome:
    """Without `directory`, the program gets an empty one."""
    words = [str(word) for word in command]
    with tempfile.TemporaryDirectory(prefix="dewar-test-") as scratch_name:
        scratch = Path(scratch_name)
        (scratch / "work").mkdir()
        # Never the user's cache. This one cannot be made, so no writer is started unless the test names another.
        defaults = {"XDG_CACHE_HOME": str(scratch / "absent" / "cache")}
        # Files, unlike pipes, cannot be held open against us by a child that outlives the program.
        with open(scratch / "stdout", "wb") as stdout, open(scratch / "stderr", "wb") as stderr:
            process = subprocess.Popen(
                words,
                cwd=directory or scratch / "work",
                env={**clean_environment(), **defaults, **(environment or {})},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        _running_groups.add(process.pid)
        deadline = time.monotonic() + timeout
        watchdog = threading.Timer(timeout, _kill_group, [process.pid])
        watchdog.start()
        # Until it is reaped, the process keeps its group's id from being given to another.
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        timed_out = time.monotonic() >= deadline
        watchdog.cancel()
        _kill_group(process.pid)
        _running_groups.discard(process.pid)
        streams = [(scratch / name).read_bytes().decode(errors="backslashreplace") for name in ("stdout", "stderr")]
        outcome = Outcome(shlex.join(words), process.wait(), streams[0], streams[1])
    if timed_out:
        raise Failure(f"not finished after {timeout:g} seconds\n{outcome.describe()}")
    return outcome
