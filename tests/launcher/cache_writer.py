"""The process that writes the cache stays out of the program's way."""

import subprocess
import sys
import time

from harness.sessions import Session
from launcher._cached import Cached, require

# Runs the command, adopts its writer, and stops it. The pipes must close all the same. Prints the command's output and
# the writer's scheduling policy, lets the writer go on for the given seconds, and kills it.
_ADOPTER = """
import ctypes, os, pathlib, signal, subprocess, sys, time
ctypes.CDLL(None).prctl(36, 1)  # PR_SET_CHILD_SUBREAPER
program = subprocess.Popen(sys.argv[2:], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
program.wait()
def parent_of(process):
    try:
        return int((process / "stat").read_text().rsplit(")", 1)[1].split()[1])
    except OSError:
        return 0
[writer] = [int(path.name) for path in pathlib.Path("/proc").glob("[0-9]*") if parent_of(path) == os.getpid()]
os.kill(writer, signal.SIGSTOP)
print(program.stdout.read(), os.sched_getscheduler(writer) == os.SCHED_IDLE, sep="")
os.kill(writer, signal.SIGCONT)
time.sleep(float(sys.argv[1]))
os.kill(writer, signal.SIGKILL)
os.waitpid(writer, 0)
"""


def test_it_holds_no_pipe_and_may_be_killed_at_any_point(session: Session) -> None:
    with Cached(session) as cached:
        expected = cached.expected(*cached.APP).stdout + "True\n"
        for seconds in (0, 0.001, 0.003, 0.01, 0.03):
            cached.wrapper = [sys.executable, "-c", _ADOPTER, str(seconds)]
            outcome = cached.run("java", *cached.APP).require_success()
            require(outcome.stdout == expected, outcome.describe())
            cached.wrapper = []
            (cached.folder / "half.cache.AbCdEf.part").write_bytes(b"half")
            cached.same(*cached.APP)
            cached.require_whole(*cached.APP)
            require(not list(cached.folder.glob("*.part")), "a killed writer's file was left")
            cached.tool("clear")


def test_a_program_neither_waits_for_a_writer_nor_starts_a_second(session: Session) -> None:
    with Cached(session) as cached:
        cached.tool("clear")
        with cached.locked():
            cached.same(*cached.APP)
        require(not cached.files(), "a second writer ran")


def test_one_run_with_much_to_save_waits_for_its_turn(session: Session) -> None:
    """As a daemon has to, when it ends just after its client."""
    calls, methods = ("".join(pattern.format(n) for n in range(3000)) for pattern in ("m{}();", "static void m{}() {{}}"))
    main = "public static void main(String[] arguments) { for (int turn = 0; turn < 400; turn++) all(); }"
    session.write("Wide.java", f"class Wide {{ {main} static void all() {{ {calls} }} {methods} }}")
    session.hotspot("javac", "Wide.java")
    session.hotspot("jar", "cfe", "wide.jar", "Wide", "Wide.class")
    with Cached(session) as cached:
        cached.tool("clear")
        with cached.locked():
            for program in (("Wide",), ("-jar", "wide.jar")):
                cached.run("java", "-Xbatch", "-XX:-Inline", *program).require_success()
        require(len(cached.files()) == 1 and "Wide" in cached.tool("list"), "not just the first run has saved")


def test_a_server_that_is_killed_has_saved(session: Session) -> None:
    with Cached(session) as cached:
        command = [str(cached.jdk.tool("java")), "-XX:CacheSaveInterval=20", "-cp", "app.jar", "Server"]
        with subprocess.Popen(
            command, cwd=cached.directory, env=cached.variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as server:
            try:
                deadline = time.monotonic() + 60
                while not any(b"inherited" in file.read_bytes() for file in cached.files()):
                    require(server.poll() is None and time.monotonic() < deadline, "the server has saved nothing")
                    time.sleep(0.02)
            finally:
                server.kill()
        text = cached.warm("-cp", "app.jar", "Server")
        require("no file" not in text and "from the cache: 0\n" not in text, text)
