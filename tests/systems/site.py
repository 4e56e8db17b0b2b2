"""Where one run of a system happens: a scratch directory, a JDK, and the servers that were started there."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.cases import HOTSPOT, Jdk
from harness.processes import Command, Failure, Outcome, abridge, clean_environment, eventually, run

PROGRAMS = Path(__file__).parent / "programs"
STEP_TIMEOUT = 600.0  # For any one step, on an overloaded machine.
_GRACE_SECONDS = 20


def require(condition: object, what: str) -> None:
    if not condition:
        raise Failure(what)


class Server:
    """A program in the background, in a process group of its own. Both of its streams go to its log."""

    def __init__(self, name: str, command: Command, directory: Path, environment: Mapping[str, str]) -> None:
        self.name = name
        self.command = shlex.join(map(str, command))
        self._log = directory / f"{name}.log"
        with open(self._log, "wb") as log:
            self.process = subprocess.Popen(
                command, cwd=directory, env=environment, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
            )

    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def has_ended(self) -> bool:
        """The process is not reaped, so that its group's id cannot pass to another before `kill`."""
        flags = os.WEXITED | os.WNOWAIT | os.WNOHANG
        return self.process.returncode is not None or os.waitid(os.P_PID, self.process.pid, flags) is not None

    def await_condition(self, what: str, condition: Callable[[], object]) -> None:
        def holds() -> object:
            had_ended = self.has_ended()
            answer = condition()
            require(answer or not had_ended, f"{self.name} has ended, and this never happened: {what}")
            return answer

        eventually(what, holds, STEP_TIMEOUT)

    def await_text(self, pattern: str) -> re.Match[str]:
        self.await_condition(f"{self.name} prints {pattern!r}", lambda: re.search(pattern, self.log(), re.MULTILINE))
        return next(re.finditer(pattern, self.log(), re.MULTILINE))

    def finish(self, timeout: float = STEP_TIMEOUT) -> str:
        """Closes its input, and requires it to end in success. Returns its log."""
        assert self.process.stdin is not None
        self.process.stdin.close()
        eventually(f"{self.name} ends", self.has_ended, timeout)
        self.kill()
        require(self.process.returncode == 0, f"{self.name} ended with status {self.process.returncode}")
        return self.log()

    def resident_megabytes(self) -> float:
        return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20

    def processor_seconds(self) -> float:
        user, system = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def kill(self) -> None:
        """With its children, and without warning."""
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def stop(self) -> None:
        if not self.has_ended():
            os.kill(self.process.pid, signal.SIGTERM)
            with contextlib.suppress(Failure):
                eventually("it ends", self.has_ended, _GRACE_SECONDS)
        self.kill()


@dataclass(frozen=True)
class Size:
    scale: int  # Multiplies rows, writes and modules.
    load_seconds: int


class Site:
    def __init__(self, jdk: Jdk, directory: Path, cache: Path, size: Size, vm_options: str) -> None:
        self.jdk = jdk
        self.directory = directory
        self.size = size
        self.figures: dict[str, float] = {}
        self.servers: list[Server] = []
        self.is_peer = jdk == HOTSPOT
        self.vm_name = "OpenJDK" if self.is_peer else "Dewar"
        self.environment = {"JAVA_HOME": str(jdk.home), "XDG_CACHE_HOME": str(cache), "HOME": str(directory)}
        if vm_options:
            self.environment["JAVA_TOOL_OPTIONS"] = vm_options

    def write(self, name: str, text: str) -> Path:
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    def run(self, *command: str | Path) -> Outcome:
        return run(command, self.directory, self.environment, STEP_TIMEOUT).require_success()

    def tool(self, name: str, *arguments: str | Path) -> Outcome:
        return self.run(self.jdk.tool(name), *arguments)

    def compile(self, program: str, class_path: str = "") -> str:
        """Compiles a file of `programs/`, and returns the class path that runs it."""
        classes = self.directory / "classes"
        self.tool("javac", "-proc:none", "-cp", class_path or ".", "-d", classes, PROGRAMS / f"{program}.java")
        return f"{classes}:{class_path}".rstrip(":")

    def start(self, name: str, *command: str | Path) -> Server:
        self.servers.append(Server(name, command, self.directory, {**clean_environment(), **self.environment}))
        return self.servers[-1]

    def require_own_vm(self, server: Server) -> None:
        """A start script that chose another JDK would pass everything else."""
        library = (self.jdk.home / "lib/server/libjvm.so").resolve()
        require(str(library) in Path(f"/proc/{server.process.pid}/maps").read_text(), f"{server.name} runs another VM")

    @contextlib.contextmanager
    def timed(self, figure: str, clock: Callable[[], float] = time.monotonic) -> Iterator[None]:
        start = clock()
        yield
        self.figures[f"{figure}, s"] = clock() - start

    def describe_servers(self) -> str:
        return "\n".join(f"--- {each.name}: {each.command[:300]}\n{abridge(each.log(), 30)}" for each in self.servers)

    def close(self) -> None:
        for server in reversed(self.servers):
            server.stop()


@dataclass(frozen=True)
class System:
    name: str
    exercise: Callable[[Site], None]  # Raises Failure.
    packages: Sequence[str] = ()  # Debian's.
    install: Callable[[], None] = lambda: None  # Raises Failure.
    # For some figures, whether Dewar's is good enough beside HotSpot's.
    goals: Mapping[str, Callable[[float, float], bool]] = field(default_factory=dict)
