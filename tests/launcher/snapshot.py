"""The boot snapshot changes speed and nothing else."""

import fcntl
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from harness.cases import HOTSPOT, Jdk, compare
from harness.processes import Failure, Outcome
from harness.sessions import Session, expect

_SNAPSHOT = "lib/server/boot.snapshot"
_BASE_CACHE = "lib/server/base.cache"

_SURROUNDINGS = """
import java.io.File;
import java.nio.charset.Charset;
import java.nio.file.*;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;

public class Main {
    public static void main(String[] arguments) throws Exception {
        for (String key : List.of("user.dir", "user.home", "user.language", "file.encoding", "sun.jnu.encoding", "a")) {
            System.out.println(key + "=" + System.getProperty(key));
        }
        System.out.println(System.getenv("WORD") + " \\u00e9 " + Charset.defaultCharset());
        System.out.println(Path.of("").toAbsolutePath());
        System.out.println(Locale.getDefault() + "i".toUpperCase() + String.format("%,.1f%n", 1234.5));
        System.out.println(DateTimeFormatter.ofPattern("MMMM").format(Month.MAY) + new File("a").getAbsolutePath());
        System.out.println(ZoneId.systemDefault() + " " + new Date(0) + Instant.now().isAfter(Instant.EPOCH));
        System.out.println(Runtime.getRuntime().availableProcessors());
        System.out.println(java.util.concurrent.ForkJoinPool.getCommonPoolParallelism());
        System.out.println(Main.class.desiredAssertionStatus() + " " + HashMap.class.desiredAssertionStatus());
        System.out.println(javax.crypto.Cipher.class.desiredAssertionStatus());
        System.out.println((Runtime.getRuntime().maxMemory() < 100 << 20) + " " + System.in.read());
        try {
            System.out.println(java.nio.ByteBuffer.allocateDirect(80 << 20).capacity());
        } catch (OutOfMemoryError error) {
            System.out.println("no direct memory");
        }
        System.out.println(Integer.valueOf(500) == Integer.valueOf(500));
        for (ThreadGroup group = Thread.currentThread().getThreadGroup(); group != null; group = group.getParent()) {
            System.out.println(group.getName() + Thread.currentThread().getContextClassLoader().getName());
        }
    }
}
"""


def _compile(session: Session, statements: str) -> None:
    main = f"public static void main(String[] a) throws Exception {{ {statements} }}"
    session.write("Main.java", f"class Main {{ {main} }}")
    session.hotspot("javac", "Main.java")


def _has_snapshot(session: Session) -> bool:
    """The sanitizer's build has none."""
    return "LD_PRELOAD" not in session.jdk.environment


def _same(session: Session, *arguments: str, environment: Mapping[str, str] | None = None) -> Outcome:
    """As Session.same, but Dewar has to use its snapshot."""
    expected = Session(HOTSPOT, session.directory).run("java", *arguments, environment=environment)
    sharing = "-Xshare:on" if _has_snapshot(session) else "-Xshare:auto"
    actual = session.run("java", sharing, *arguments, environment=environment)
    compare(expected, actual, with_stderr=True)
    return actual


def test_surroundings(session: Session) -> None:
    session.write("Main.java", _SURROUNDINGS)
    session.hotspot("javac", "Main.java")
    expect(_same(session, "Main", environment={"WORD": "plain"}), 0, "plain é UTF-8")
    expect(_same(session, "-Xmx64m", "-ea", "Main", environment={"LC_ALL": "C", "TZ": "Asia/Tokyo"}), 0, "JST")
    options = ("-Duser.language=tr", "-Duser.country=TR", "-Dfile.encoding=UTF-16", "-Dline.separator=|", "-Da=b")
    _same(session, *options, "-XX:ActiveProcessorCount=7", "-ea:javax...", "-Duser.home=/elsewhere", "Main")
    _same(session, "-Duser.language=de", "-Duser.timezone=Europe/Oslo", "-XX:MaxDirectMemorySize=1m", "Main")


def test_options_that_rule_it_out(session: Session) -> None:
    session.write("Main.java", _SURROUNDINGS)
    session.hotspot("javac", "Main.java")
    reasons = {
        "-esa": "assertions",
        "-ea:java.util...": "assertions",
        "-Djava.lang.Integer.IntegerCache.high=1000": "IntegerCache.high",
        "--patch-module=java.base=none": "patched",
    }
    for option, reason in reasons.items():
        session.same("java", option, "Main")
        if _has_snapshot(session):
            expect(session.run("java", "-Xshare:on", option, "Main"), 1, reason)
    outcome = session.run("java", "-Xshare:off", "-Xlog:class+load", "Main")
    expect(outcome, 0, "java.lang.Object source: jrt:/java.base")


def test_random_seeds(session: Session) -> None:
    _compile(
        session,
        """System.out.println(java.util.Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9));
        System.out.println(new java.util.Random().nextLong());
        System.out.println(Math.random());
        System.out.println(java.util.concurrent.ThreadLocalRandom.current().nextLong());
        System.out.println(new java.util.SplittableRandom().nextLong());
        System.out.println(java.util.UUID.randomUUID());""",
    )
    runs = [session.run("java", "Main").require_success().stdout.splitlines() for _ in range(10)]
    for values in zip(*runs, strict=True):
        if len(set(values)) == 1:
            raise Failure(f"every run printed {values[0]}")


def test_descriptors(session: Session) -> None:
    _compile(
        session,
        """System.out.print((char) System.in.read());
        var append = java.io.FileDescriptor.class.getDeclaredField("append");
        append.setAccessible(true);
        System.out.print(append.get(java.io.FileDescriptor.out) + " " + append.get(java.io.FileDescriptor.err));
        for (var link : new java.io.File("/proc/self/fd").listFiles()) {
            if (link.getCanonicalPath().endsWith(".snapshot")) System.out.print(link);
        }""",
    )
    session.write("log", "earlier ")
    wrapper = ["sh", "-c", 'echo x | "$@" >> log; cat log', "sh"]
    outcome = session.run_under(wrapper, "java", "--add-opens=java.base/java.io=ALL-UNNAMED", "Main")
    if outcome.stdout != "earlier xtrue false":
        raise Failure(outcome.describe())


def test_module_options(session: Session) -> None:
    session.write("app/module-info.java", "module app {}")
    session.write(
        "app/app/Main.java",
        """package app;
        import java.util.*;
        public class Main {
            public static void main(String[] arguments) throws Exception {
                Module base = Object.class.getModule();
                System.out.println(new TreeSet<>(ModuleLayer.boot().modules().stream().map(Module::getName).toList()));
                System.out.println(base.getLayer() == ModuleLayer.boot() && int[].class.getModule() == base);
                System.out.println(Comparator.comparing(String::trim).getClass().getModule() == base);
                System.out.println(String.class.getDeclaredField("value").trySetAccessible());
                System.out.println(base.isExported("sun.nio.ch", Main.class.getModule()));
                System.out.println(Main.class.getClassLoader().getParent() == ClassLoader.getPlatformClassLoader());
                ModuleLayer.boot().findModule("java.sql").ifPresent(sql -> System.out.println(
                        Main.class.getModule().canRead(sql) + sql.getClassLoader().getName()));
                System.out.println(String.format(Locale.GERMANY, "%.1f", 1.5));
                Set<String> keys = System.getProperties().stringPropertyNames();
                System.out.println(new TreeSet<>(keys).subSet("jdk.m", "jdk.n"));
            }
        }""",
    )
    session.hotspot("javac", "-d", "modules/app", "app/module-info.java", "app/app/Main.java")
    on_class_path = ("-cp", "modules/app", "app.Main")
    as_module = ("-p", "modules", "-m", "app/app.Main")
    for arguments in (
        on_class_path,
        ("--add-opens=java.base/java.lang=ALL-UNNAMED", *on_class_path),
        ("--add-exports=java.base/sun.nio.ch=ALL-UNNAMED", *on_class_path),
        ("--add-modules=java.se", *on_class_path),
        ("--limit-modules=java.base", *on_class_path),
        as_module,
        ("--add-modules=java.sql", "--add-reads=app=java.sql", "--add-opens=java.base/java.lang=app", *as_module),
        ("--add-opens=absent/a=ALL-UNNAMED", *on_class_path),
    ):
        expect(_same(session, *arguments), 0)
    for mistake in ("--add-opens=java.base", "--add-modules=absent"):
        expect(_same(session, mistake, *on_class_path), 1, "Error occurred during initialization of boot layer")


def test_security_manager(session: Session) -> None:
    _compile(
        session,
        """Runnable[] attempts = {() -> System.getProperty("user.home"), () -> new java.io.File("/").list(),
                () -> String.class.getDeclaredFields(), () -> java.util.List.of(1).stream().sorted().toList(),
                () -> java.time.LocalDate.parse("2020-01-01").atStartOfDay(java.time.ZoneId.of("Asia/Tokyo"))};
        for (Runnable attempt : attempts) {
            try { attempt.run(); System.out.println("allowed"); } catch (SecurityException e) { System.out.println(e); }
        }""",
    )
    expect(_same(session, "-Djava.security.manager", "Main"), 0, "access denied")


def test_stress_modes_fire(session: Session) -> None:
    _compile(session, 'System.out.println("Hello");')
    for mode, log, word in (("StressGC", "gc", "(Stress)"), ("StressDeopt", "deoptimization=debug", " at ")):
        count = session.run("java", f"-XX:+{mode}", f"-Xlog:{log}", "Main").require_success().stdout.count(word)
        if count < 200:
            raise Failure(f"{mode} fired {count} times")


def test_holds_nothing_of_its_maker(session: Session) -> None:
    if not _has_snapshot(session):
        return
    wrapper = ["env", "--ignore-signal=INT", "LC_ALL=C", "TZ=Asia/Tokyo", "HOME=/elsewhere"]
    options = ("-Xshare:off", "-XX:ActiveProcessorCount=7", "-Duser.language=tr", "-XX:DumpSnapshot=again")
    session.run_under(wrapper, "java", *options).require_success()
    first, second = (session.jdk.home / _SNAPSHOT).read_bytes(), (session.directory / "again").read_bytes()
    if first != second:
        offsets = [f"{offset:#x}" for offset, (old, new) in enumerate(zip(first, second)) if old != new]
        raise Failure(f"two snapshots hold something of one process: {len(offsets)} bytes differ, at {offsets[:20]}")


def _copy_home(session: Session) -> Session:
    home = session.directory / "jdk"
    shutil.copytree(session.jdk.home, home, symlinks=True, ignore=shutil.ignore_patterns("*.cache"))
    return Session(Jdk(home), session.directory)


def _flip_byte(path: Path, position: int) -> None:
    with open(path, "r+b") as file:
        file.seek(position)
        byte = file.read(1)[0]
        file.seek(position)
        file.write(bytes([byte ^ 0x40]))


def test_damage(session: Session) -> None:
    if not _has_snapshot(session):
        return
    _compile(session, 'System.out.println("Hello " + a.length);')
    copy = _copy_home(session)
    path = copy.jdk.home / _SNAPSHOT
    size = path.stat().st_size
    no_cache = {"XDG_CACHE_HOME": "", "HOME": ""}
    damages: list[Callable[[], object]] = [
        *(lambda position=position: _flip_byte(path, position) for position in (0, 9, 25, 41, size // 2)),
        lambda: path.write_bytes(path.read_bytes()[: size // 2]),
        lambda: path.write_bytes(b""),
        path.unlink,
    ]
    # A copy has another time, as in a container image, and is then taken on its checksum.
    path.touch()
    expect(copy.run("java", "-Xshare:on", "Main", environment=no_cache), 0, "Hello 0")
    for damage in damages:
        shutil.copy2(session.jdk.home / _SNAPSHOT, path)
        damage()
        outcome = copy.run("java", "Main", environment=no_cache)
        if (outcome.status, outcome.stdout, outcome.stderr) != (0, "Hello 0\n", ""):
            raise Failure(outcome.describe())
        expect(copy.run("java", "-Xshare:on", "Main", environment=no_cache), 1, "Unable to use the boot snapshot")


def test_made_again_for_an_updated_jdk(session: Session) -> None:
    if not _has_snapshot(session):
        return
    _compile(session, 'System.out.println("Hello " + a.length);')
    copy = _copy_home(session)
    release = copy.jdk.home / "release"
    text = release.read_text()
    release.unlink()
    release.write_text(text + 'UPDATE="1"\n')
    has_base = (session.jdk.home / _BASE_CACHE).exists()  # Only the release build has.
    if has_base:
        (copy.jdk.home / _BASE_CACHE).symlink_to(session.jdk.home / _BASE_CACHE)
    cache = {"XDG_CACHE_HOME": str(session.directory / "cache")}
    expect(copy.run("java", "-Xlog:cache", "Main", environment=cache), 0, "made for another JDK")
    with open(session.directory / "cache/dewar/lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # The writer holds it until it has finished.
        expect(copy.run("java", "-Xshare:on", "Main", environment=cache), 0, "Hello 0")
        assert [path.stat().st_mode & 0o777 for path in session.directory.glob("cache/dewar/*.base")] == [0o600] * has_base
        compiling = copy.run("javac", "-J-Xlog:cache=debug", "Main.java", environment=cache).require_success()
        assert ("code installed" in compiling.stdout) == has_base, "no stored code came from the new base cache"
        (own,) = (session.directory / "cache/dewar").glob("*.snapshot")
        if own.stat().st_mode & 0o077:
            raise Failure(f"{own} is not private")
        _flip_byte(own, own.stat().st_size // 2)
        expect(copy.run("java", "-Xshare:on", "Main", environment=cache), 1, "Unable to use the boot snapshot")
        expect(copy.run("java", "Main", environment=cache), 0, "Hello 0")
