"""-XX:+DetectRaces, on the programs in races/."""

import re
import shutil

from harness.cases import TESTS
from harness.processes import Outcome, run
from harness.sessions import Session, expect

_RACES = sorted(
    [f"Racy.{field}" for field in "stop count afterPrinting afterInitializing underOtherLocks afterMoving small".split()]
    + [f"Racy.{field}" for field in "besideVolatile readByUnjoined whenCompiled inPool inLateWorker afterOptimism".split()]
    + ["double[] element 3"]
)
_EAGER = ["-Xbatch", "-XX:CompileThreshold=50", "-XX:OptimizeThreshold=200"]


def _compile(session: Session, name: str) -> None:
    session.run("javac", "-nowarn", "-d", ".", str(TESTS / "launcher/races" / f"{name}.java")).require_success()


def _reported(outcome: Outcome) -> list[str]:
    expect(outcome, 0)
    return sorted(re.findall(r"^Data race on (.*)", outcome.stderr, re.MULTILINE))


def test_each_race_is_reported_once(session: Session) -> None:
    _compile(session, "Racy")
    runs: list[list[str]] = [[], ["-Xint"], _EAGER, ["-Xshare:off"], ["-XX:+UseParallelGC"], ["-XX:+UseG1GC"], ["-XX:+UseConcMarkSweepGC"]]
    for options in runs:
        outcome = session.run("java", "-XX:+DetectRaces", *options, "Racy")
        assert _reported(outcome) == _RACES, f"{options}\n{outcome.describe()}"


def test_a_report_has_both_stacks(session: Session) -> None:
    errors = session.run("java", "-XX:+DetectRaces", str(TESTS / "launcher/races/Racy.java")).stderr
    report = re.search(r"^Data race on Racy.count\n(?:[ \t].*\n)+", errors, re.MULTILINE)
    assert report is not None, errors
    stacks = {
        thread: re.findall(r"\tat ([\w.]+)", frames)
        for thread, frames in re.findall(r'by thread "(\w+)"\n((?:\t.*\n)+)', report[0])
    }
    assert stacks == {
        "late": ["Racy.increment", "java.lang.Thread.run"],
        "early": ["Racy.increment", *["Racy.descend"] * 3, "Racy.lambda", "java.lang.Thread.run"],
    }, errors
    assert "\tat Racy.increment(Racy.java:40)\n" in report[0], errors


def test_correct_programs_get_no_report(session: Session) -> None:
    _compile(session, "Correct")
    runs: list[list[str]] = [
        [],
        ["-Drounds=300", *_EAGER, "-XX:+UseG1GC"],
        ["-Drounds=100", "-Xint", "-XX:+UseBiasedLocking", "-XX:+StressGC", "-XX:StressRate=2000"],
    ]
    for options in runs:
        outcome = session.run("java", "-XX:+DetectRaces", *options, "Correct")
        assert (outcome.stdout, outcome.stderr) == ("failures: []\n", ""), f"{options}\n{outcome.describe()}"


def test_every_module_of_a_linked_image_is_checked(session: Session) -> None:
    session.write("src/counting/module-info.java", "module counting { exports counting; }")
    session.write(
        "src/counting/counting/Counter.java",
        "package counting; public class Counter { static int count; public static void add() { count++; } }",
    )
    session.write("src/main/module-info.java", "module main { requires counting; }")
    session.write(
        "src/main/main/Main.java",
        "package main; import counting.Counter; class Main { public static void main(String[] a) {"
        " Counter.add(); new Thread(Counter::add).start(); Counter.add(); } }",
    )
    session.hotspot("javac", "--module-source-path=src", "-d", "modules", "-m", "main,counting")
    session.hotspot("jlink", "--module-path=modules", "--add-modules=main", "--output=image")
    image = session.directory / "image"
    shutil.copy(session.jdk.home / "lib/server/libjvm.so", image / "lib/server")
    command = [str(image / "bin/java"), "-XX:+DetectRaces", "-m", "main/main.Main"]
    assert _reported(run(command, session.directory, session.jdk.environment)) == ["counting.Counter.count"]


def test_a_releasing_store_outside_its_array_only_throws(session: Session) -> None:
    """In java.util.concurrent, the store of a reference counts as a release of the element."""
    session.write(
        "patch/java/util/concurrent/Stores.java",
        """package java.util.concurrent;
        public class Stores {
            static void store(Object[] array, int index) { array[index] = array; }
            public static void main(String[] arguments) {
                new Thread().start();
                int thrown = 0;
                for (int turn = 0; turn < 300; turn++) store(new Object[1], 0);
                for (int shift = 0; shift < 32; shift++) {
                    try { store(new Object[1], -1 << shift); } catch (ArrayIndexOutOfBoundsException e) { thrown++; }
                }
                System.out.println(thrown); } }""",
    )
    patch = "--patch-module=java.base=patch"
    session.hotspot("javac", patch, "patch/java/util/concurrent/Stores.java")
    for options in (["-Xint"], _EAGER):
        expect(session.run("java", "-XX:+DetectRaces", *options, patch, "java.util.concurrent.Stores"), 0, "32\n")


def test_stored_code_is_neither_used_nor_saved(session: Session) -> None:
    source = (TESTS / "launcher/races/Racy.java").read_text()
    session.write("Racy.java", source.replace("while (!stop) {}", "while (!stop) Thread.yield();"))
    session.run("javac", "Racy.java").require_success()
    for _ in range(2):
        expect(session.run("java", "-XX:CacheFile=kept", "Racy"), 0)
    kept = (session.directory / "kept").read_bytes()
    assert _reported(session.run("java", "-XX:CacheFile=kept", "-XX:+DetectRaces", "Racy")) == _RACES
    assert (session.directory / "kept").read_bytes() == kept
