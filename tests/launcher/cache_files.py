"""The cache's files: damage, privacy, size, and the `dewar cache` commands."""

import os
import random
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

from harness.cases import compare
from harness.sessions import Session, expect
from launcher._cached import Cached, copy_jdk, require, write_jar

_NOBODY = 65534


def _become_unprivileged(session: Session, cached: Cached) -> None:
    """Permissions mean nothing to root."""
    if os.geteuid() == 0:
        cached.jdk = copy_jdk(session)
        session.directory.chmod(0o755)
        cached.wrapper = ["setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"]


def _flipped(contents: bytes, seed: int, start: int, end: int, count: int) -> bytes:
    generator = random.Random(seed)
    damaged = bytearray(contents)
    for position in generator.sample(range(start, end), count):
        damaged[position] ^= generator.randrange(1, 256)
    return bytes(damaged)


def test_a_damaged_file_is_mended(session: Session) -> None:
    with Cached(session) as cached:
        cached.warm(*cached.APP)
        expected = cached.expected(*cached.APP)
        [file] = cached.files()
        whole = file.read_bytes()
        size = len(whole)
        for damaged in (
            b"",
            whole[:20],
            whole[: size // 2],
            whole + b"more",
            bytes(size),
            whole[:48] + bytes(size - 48),
            _flipped(whole, 1, 0, 48, 1),
            _flipped(whole, 2, 48, 1000, 300),
            _flipped(whole, 3, 48, size, size // 100),
            _flipped(whole, 4, size // 2, size, size // 1000),
        ):
            file.write_bytes(damaged)
            compare(expected, cached.run("java", *cached.APP), with_stderr=True)
            require(cached.files() == [file] and file.read_bytes() != damaged, "the file was not replaced")
        cached.require_whole(*cached.APP)
        file.unlink()
        os.mkfifo(file)
        cached.same(*cached.APP)
        require(cached.files()[0].is_file(), "the pipe was not replaced")


def test_a_file_is_overwritten_under_a_running_program(session: Session) -> None:
    with Cached(session) as cached:
        command = ("-cp", "app.jar", "Server")
        cached.warm(*command)
        [file] = cached.files()
        expected = cached.expected(*command).stdout
        for keeps_size in (True, False):
            with subprocess.Popen(
                [cached.jdk.tool("java"), *command], cwd=cached.directory, env=cached.variables, text=True,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            ) as server:
                assert server.stdin is not None and server.stdout is not None
                first_line = server.stdout.readline()
                file.write_bytes(bytes(file.stat().st_size if keeps_size else 0))
                server.stdin.close()
                output = first_line + server.stdout.read()
            require(output == expected and server.returncode == 0, output)
            cached.warm(*command)


def test_no_room_to_write(session: Session) -> None:
    with Cached(session) as cached:
        cached.wrapper = ["prlimit", "--fsize=2000"]
        cached.same(*cached.APP)
        require(not cached.files() and not list(cached.folder.glob("*.part")), "a part of a file was left")
        cached.wrapper = []
        cached.same(*cached.APP)
        cached.require_whole(*cached.APP)


def test_no_usable_home(session: Session) -> None:
    with Cached(session) as cached:
        for setting in ("OTHER=", "HOME=", "HOME=relative", "XDG_CACHE_HOME=relative", f"HOME={session.directory}/app.jar"):
            cached.wrapper = ["env", "-u", "HOME", "-u", "XDG_CACHE_HOME", setting]
            cached.same(*cached.APP)
            expect(cached.run("dewar", "cache", "explain"), 1, stderr="no cache is used: ")
        require([path.name for path in session.directory.iterdir()] == ["app.jar"], "something was written")
        cached.wrapper = ["env", "-u", "XDG_CACHE_HOME", f"HOME={session.directory}"]
        cached.home = session.directory / ".cache"
        cached.same(*cached.APP)
        require(cached.files(), "HOME was not used")


def test_share_off_uses_nothing(session: Session) -> None:
    with Cached(session) as cached:
        cached.same("-Xshare:off", *cached.APP)
        require(not cached.home.exists(), "a cache was made")


def test_twenty_start_at_once(session: Session) -> None:
    with Cached(session) as cached, ThreadPoolExecutor(20) as pool:
        expected = cached.expected(*cached.APP)
        for _ in ("with no cache", "with one"):
            for outcome in pool.map(lambda _: cached.run("java", *cached.APP), range(20)):
                compare(expected, outcome, with_stderr=True)
            cached.await_writer()
        cached.require_whole(*cached.APP)


def _entries_used(cached: Cached) -> int:
    outcome = cached.run("java", "-Xlog:cache", *cached.APP).require_success()
    used = re.search(r"Used (\d+) entries", outcome.stdout)
    return int(used[1]) if used else 0


def test_it_is_private(session: Session) -> None:
    with Cached(session) as cached:
        cached.wrapper = ["sh", "-c", 'umask 0; exec "$@"', "sh"]
        cached.same(*cached.APP)
        [file] = cached.files()
        modes = [path.stat().st_mode & 0o777 for path in (cached.folder, file)]
        require(modes == [0o700, 0o600], f"the modes are {modes}")
        for path in (cached.home, cached.folder, file):
            require(_entries_used(cached) > 0, "the cache is not used")
            cached.await_writer()
            original = path.stat().st_mode
            path.chmod(original | 0o020)
            require(_entries_used(cached) == 0, f"it is used although others can write {path.name}")
            cached.await_writer()
            path.chmod(original)
            if os.geteuid() == 0:
                os.chown(path, _NOBODY, -1)
                require(_entries_used(cached) == 0, f"it is used although {path.name} is another user's")
                cached.await_writer()
                os.chown(path, 0, -1)


def test_it_holds_no_secret(session: Session) -> None:
    secret, number = "Sw0rdf1shIsMine9", 0x5EC2E7A1
    with Cached(session) as cached:
        cached.environment = {"SECRET": secret, "NUMBER": str(number)}
        command = (f"-Dpassword={secret}", "-cp", "app.jar", "Secrets", secret)
        require("Classes not stored" in cached.warm(*command), "the false claim of a source went unnoticed")
        cached.warm(*command)
        contents = b"".join(path.read_bytes() for path in cached.folder.iterdir())
        require(b"Secrets$Template" in contents, "the program's own classes are missing")
        numbers = (number.to_bytes(4, "little"), number.to_bytes(4, "big"))
        for trace in (secret.encode(), secret.encode("utf-16-le"), *numbers):
            require(trace not in contents, f"the cache holds {trace!r}")
        cached.environment = {"SECRET": secret[::-1].replace("9", "x"), "NUMBER": "12345678"}
        cached.same(*command)


def test_the_least_recently_used_goes(session: Session) -> None:
    def programs() -> list[str]:
        return [line.split()[-1] for line in cached.tool("list").splitlines()[1:-1]]

    with Cached(session) as cached:
        for program in ("Other", "App", "Other"):
            cached.same("-cp", "app.jar", program)
            cached.await_writer()
        require(programs() == ["Other", "App"], str(programs()))
        limit = sum(file.stat().st_size for file in cached.files()) + 100
        cached.same(f"-XX:MaxCacheSize={limit}", "-cp", "app.jar", "Third")
        require(programs() == ["Third", "Other"], str(programs()))
        cached.warm("-XX:MaxCacheSize=6k", *cached.APP)
        total = sum(file.stat().st_size for file in cached.files())
        require(programs()[0] == "App" and total <= 6 * 1024, cached.tool("list"))
        cached.same(*cached.APP)


def test_a_warmed_cache_serves_an_image(session: Session) -> None:
    """Read-only, at another path, with other times, and for another user if we can be one."""
    with Cached(session) as cached:
        cached.tool("warm", "--shared", "--", str(cached.jdk.tool("java")), *cached.APP)
        cached.home = cached.home.rename(session.directory / "layer")
        cached.home.chmod(0o555)
        cached.directory = session.directory / "elsewhere"
        cached.directory.mkdir()
        shutil.move(session.directory / "app.jar", cached.directory)
        for path in (cached.folder, *cached.folder.iterdir(), cached.directory / "app.jar"):
            path.chmod(path.stat().st_mode & ~0o222)
            os.utime(path, (0, 0))
        before = [(file, file.read_bytes()) for file in cached.files()]
        _become_unprivileged(session, cached)
        cached.same(*cached.APP)
        cached.same("-cp", "app.jar", "Other")
        require(_entries_used(cached) >= 20, "the cache is not used")
        require(before == [(file, file.read_bytes()) for file in cached.files()], "the cache was changed")
        require("read-only" in cached.tool("explain"), "explain does not say that it is read-only")
        expect(cached.run("dewar", "cache", "clear"), 1, stderr="cannot ")


def test_prune_and_clear(session: Session) -> None:
    with Cached(session) as cached:
        for program in ("App", "Other"):
            cached.warm("-cp", "app.jar", program)
        os.utime(min(cached.files(), key=os.path.getmtime), (1e9, 1e9))
        for name in ("broken.cache", "left.part", "notes.txt"):
            (cached.folder / name).write_text("x")
        require("(damaged)" in cached.tool("list"), cached.tool("list"))
        require("Removed 3 files" in cached.tool("prune") and "Other" in cached.tool("list"), cached.tool("list"))
        for emptying in (["prune", "--max-size", "1"], ["prune", "--days", "0"], ["clear"]):
            cached.warm("-cp", "app.jar", "Third")
            cached.tool("clear", "Other")
            require(len(cached.files()) == 1, "clear did not take one program alone")
            cached.tool(*emptying)
            require(not cached.files() and (cached.folder / "notes.txt").exists(), f"{emptying} went wrong")


def test_control_characters_do_not_reach_the_terminal(session: Session) -> None:
    with Cached(session) as cached:
        write_jar(session.directory / "a\033b.jar", {"META-INF/MANIFEST.MF": b"Main-Class: App\nClass-Path: app.jar\n"})
        cached.warm("-jar", "a\033b.jar")
        for shown in (cached.tool("list"), cached.tool("explain"), cached.run("dewar", "cache", "explain", "a\033b?").stderr):
            require("a?b" in shown and "\033" not in shown, shown)


def test_help_and_wrong_usage(session: Session) -> None:
    with Cached(session) as cached:
        expect(cached.run("dewar", "--help"), 0, "cache")
        expect(cached.run("dewar"), 2, stderr="Usage: dewar COMMAND")
        for command in ("list", "explain", "prune", "clear", "warm"):
            expect(cached.run("dewar", "cache", "--help"), 0, f"  {command} ")
            expect(cached.run("dewar", "cache", command, "--help"), 0, f"Usage: dewar cache {command}")
        for words, status, message in (
            ("lost", 2, "no command `dewar cache lost`"),
            ("list all", 2, "unexpected argument `all`"),
            ("prune --days", 2, "--days needs a number"),
            ("prune --max-size big", 2, "--max-size needs a number"),
            ("warm", 2, "needs a command"),
            ("warm ./absent", 127, "cannot run ./absent"),
            ("warm true", 1, "saved nothing"),
            ("warm false", 1, ""),
            ("explain Absent", 1, "has nothing for Absent"),
        ):
            expect(cached.run("dewar", "cache", *words.split()), status, stderr=message)
