"""Whatever has changed since the cache was filled, a program does what it does on HotSpot."""

import os
import re
import zipfile
from collections.abc import Callable
from pathlib import Path

from harness.sessions import Session
from launcher._cached import Cached, class_files, copy_jdk, require, write_folder, write_jar


def test_a_second_run_finds_every_class(session: Session) -> None:
    with Cached(session) as cached:
        cached.same(*cached.APP)
        text = cached.tool("explain", "App")
        require(all(part in text for part in ("first run", "were new", "verified", "translated")), text)
        cached.require_whole(*cached.APP)


def test_other_loaders_and_nested_jars(session: Session) -> None:
    with Cached(session) as cached:
        plugin = cached.directory / "plug in%.jar"
        write_jar(plugin, class_files("Own"))
        write_jar(cached.directory / "outer.jar", {"lib/inner.jar": plugin.read_bytes()}, zipfile.ZIP_STORED)
        for command in (("Plugins", plugin.name), ("Nested", "outer.jar")):
            cached.warm("-cp", "app.jar", *command)
            cached.require_whole("-cp", "app.jar", *command)


def _change_each_class(session: Session, name: str, write: Callable[[Path, dict[str, bytes]], None]) -> None:
    """The class itself, its superclass and an inlined callee, each with its old size and time."""
    path = session.directory / name
    with Cached(session) as cached:
        for changed in ("", "Own", "Base", "Callee"):
            write(path, class_files(changed))
            for each in (path, *path.glob("*")):
                os.utime(each, (1e9, 1e9))
            text = cached.warm("-cp", name, "App")
            classes_with_code = int(cached.tool("list").splitlines()[1].split()[-2])
            require(classes_with_code > 0, "no code was stored, so none can be out of date")
            if changed:
                require(f"Classes that had changed: 1\n  {changed}\n" in text and "were new" not in text, text)


def test_a_class_changes_in_a_folder(session: Session) -> None:
    _change_each_class(session, "classes", write_folder)


def test_a_class_changes_in_a_jar(session: Session) -> None:
    _change_each_class(session, "deflated.jar", write_jar)


def test_a_class_changes_in_a_jar_of_the_same_size(session: Session) -> None:
    _change_each_class(session, "stored.jar", lambda path, files: write_jar(path, files, zipfile.ZIP_STORED))


def test_what_verification_assumed_is_checked_again(session: Session) -> None:
    with Cached(session) as cached:
        cached.warm(*cached.APP)
        write_jar(cached.directory / "app.jar", class_files("Child"))
        cached.warm(*cached.APP)
        require("VerifyError" in cached.same(*cached.APP).stdout, "the test's classes pass verification")
        files = class_files()
        del files["Child.class"]
        write_jar(cached.directory / "app.jar", files)
        outcome = cached.run("java", *cached.APP)
        require(outcome.status == 1 and "NoClassDefFoundError: Child" in outcome.stderr, outcome.describe())


def test_a_class_that_was_trusted_is_checked_when_it_is_not(session: Session) -> None:
    with Cached(session) as cached:
        files = class_files()
        files["Other.class"] = files["Other.class"].replace(b"<init>", b"<tini>")
        write_jar(cached.directory / "app.jar", files)
        java = str(cached.jdk.tool("java"))
        require("other" in cached.tool("warm", java, "-Xverify:none", "-cp", "app.jar", "Other"), "it did not run")
        outcome = cached.run("java", "-cp", "app.jar", "Other")
        require(outcome.status == 1 and "ClassFormatError" in outcome.stderr, outcome.describe())


def test_the_class_path_is_reordered(session: Session) -> None:
    with Cached(session) as cached:
        write_jar(cached.directory / "patch.jar", {"Callee.class": class_files("Callee")["Callee.class"]})
        for path in ("app.jar:patch.jar", "patch.jar:app.jar", "app.jar:patch.jar"):
            cached.warm("-cp", path, "App")


def test_a_jar_keeps_its_cache_when_it_is_moved_and_updated(session: Session) -> None:
    with Cached(session) as cached:
        (cached.directory / "new place").mkdir()
        for name, changed in (("app-1.9.jar", ""), ("new place/app-1.10.jar", "Own")):
            write_jar(cached.directory / name, {"META-INF/MANIFEST.MF": b"Main-Class: App\n", **class_files(changed)})
            text = cached.warm("-jar", name)
        require("had changed: 1\n" in text and "were new" not in text and len(cached.files()) == 1, text)
        require("app-*.*.jar" in cached.tool("explain", "app-1.9.jar"), "explain does not know the jar")


def test_a_jar_that_was_gone_at_one_save_is_stored_by_a_later_one(session: Session) -> None:
    with Cached(session) as cached:
        command = (str(cached.jdk.tool("java")), "-cp", "app.jar:kept.jar", "Vanishing")
        cached.tool("warm", *command, "app.jar")
        require("not stored" in cached.tool("explain"), cached.tool("explain"))
        write_jar(cached.directory / "kept.jar", class_files())
        cached.tool("warm", *command)
        cached.require_whole(*command[1:])


def test_options_differ(session: Session) -> None:
    with Cached(session) as cached:
        collectors = [f"-XX:+Use{name}GC" for name in ("G1", "Serial", "ConcMarkSweep", "Parallel")]
        for options in ("", "-ea", "-da", "-Xmx8m", "-Xmx20g", "-Xint", "-esa", "-XX:+UseBiasedLocking", *collectors, ""):
            cached.warm(*options.split(), *cached.APP)


def test_a_library_class_is_patched(session: Session) -> None:
    """The cache knows the library's classes by name."""
    session.write("patch/java/util/Timer.java", "package java.util; public class Timer { public static void main"
                  '(String[] arguments) { System.out.println("patched"); } }')
    session.hotspot("javac", "--patch-module", "java.base=patch", "patch/java/util/Timer.java")
    with Cached(session) as cached:
        for options in ("", "--patch-module java.base=patch", ""):
            java = str(cached.jdk.tool("java"))
            outcome = cached.run("dewar", "cache", "warm", java, *options.split(), "java.util.Timer")
            require(("patched" in outcome.stdout) == bool(options) and cached.files(), outcome.describe())


def _change_release(home: Path) -> None:
    text = (home / "release").read_text()
    (home / "release").unlink()
    (home / "release").write_text(text + 'UPDATE="1"\n')


def _change_build_id(home: Path) -> None:
    library = home / "lib/server/libjvm.so"
    contents = bytearray(library.read_bytes())
    note = re.search(rb"\x03\0\0\0GNU\0", contents)
    assert note is not None
    contents[note.end()] ^= 1
    library.write_bytes(contents)


def test_the_jdk_or_the_build_differs(session: Session) -> None:
    with Cached(session) as cached:
        cached.jdk = copy_jdk(session)
        # With this there is no boot snapshot to make again.
        command = ("-esa", *cached.APP)
        cached.warm(*command)
        for change in (_change_release, _change_build_id):
            change(cached.jdk.home)
            text = cached.warm(*command)
            require("another JDK or another build" in text and "from the cache: 0\n" in text, text)
