"""`dewar trace`: its limits, its options and odd programs. examples.py checks what the page shows."""

import re

from harness.sessions import Session, expect
from launcher._browser import Browser
from launcher._traced import Trace

_MARKUP = '</script><img src=x onerror="alert(1)"><!--'

_BUSY = """
import java.util.*;

public class Busy {
    static class Kept {}

    static long sum;

    static void add(long more) {
        sum += more;
    }

    static void late(List<String> words) {
        Thread.currentThread().setName(words.get(0));
        System.getProperties().put("key", new Kept());
        try {
            (new int[0])[0]++;
        } catch (RuntimeException expected) {
            System.gc();
        }
    }

    public static void main(String[] arguments) {
        for (int turn = 0; turn < 3_000_000; turn++) add(turn);
        late(new ArrayList<>(List.of(arguments))); // </script><b>
        System.out.println(sum);
        System.exit(3);
    }
}
"""


def _compile(session: Session) -> None:
    session.write("src/Busy.java", _BUSY)
    session.run("javac", "-g", "-d", "classes", "src/Busy.java").require_success()


def test_the_limit_ends_only_the_recording(session: Session) -> None:
    _compile(session)
    with Browser() as browser:
        runs: list[list[str]] = [[], ["-Xbatch", "-XX:CompileThreshold=2", "-XX:+DetectRaces"], ["-XX:+StressGC"]]
        for options in runs:
            trace = Trace(session, browser, "--steps", "500", "--", *options, "-cp", "classes", "Busy", "word")
            expect(trace.outcome, 3, "4499998500000\n", "with 500 steps. The recording ended at the step limit (--steps 500)")
            assert (trace.text("#position"), trace.text("#limit")) == ("Step 1 of 500", "Ended at the step limit")
            assert "for (int turn" in trace.text("#source .current")
            trace.press("End")
            assert "after 500 steps" in trace.text("#narration")


def test_a_late_start_and_hostile_text(session: Session) -> None:
    _compile(session)
    with Browser() as browser:
        trace = Trace(session, browser, "--from", "Busy::late", "--only", "*::late,*::main", "--", "-cp", "classes", "Busy", _MARKUP)
        assert trace.text("#method-name") == "Busy.late" and _MARKUP in trace.text("#command")
        assert "sum4499998500000L" in trace.text("#class")
        assert "</script><b>" in trace.text("#source") and "<img src=x" in trace.text("#heap")
        trace.press("c")
        assert trace.text("#threads .thread-name") == _MARKUP
        assert trace.text("#threads .native") == "NATIVE Runtime.gc"
        assert re.search(r"1expected#\d+ ArrayIndexOutOfBoundsException", trace.text("#threads .locals"))
        # Only the library holds it, so the path comes from the real heap.
        assert re.search(r"Kept .* kept by .* → class java.lang.System .props → Properties .* → Kept", trace.fates("Promoted"))
        assert browser.evaluate("document.querySelectorAll('img').length") == 0


def test_mistakes_are_named(session: Session) -> None:
    _compile(session)
    program = ["--", "-cp", "classes", "Busy", "word"]
    expect(session.run("dewar", "trace", "--help"), 0, "--steps N")
    expect(session.run("dewar", "trace"), 2, stderr="this needs a java argument")
    expect(session.run("dewar", "trace", "--steps", "0", *program), 2, stderr="--steps must be from 1")
    expect(session.run("dewar", "trace", "-o", "absent/page.html", *program), 1, stderr="cannot write absent/page.html")
    expect(session.run("dewar", "trace", "--only", "No::such", *program), 3, stderr="no method that was asked for has run")
    expect(session.run("dewar", "trace", "--from", "Busy.main", *program), 3, stderr="a pattern is Class::method")
    session.write("Other.java", "class Other {}")
    for output, words, message in (
        ("Other.java", program, "exists and is not a page"),
        ("./Other.java", ["Other.java"], "is one of the program's arguments"),
        ("classes", ["Busy"], "is a folder"),
    ):
        expect(session.run("dewar", "trace", "-o", output, *words), 2, stderr=message)
    assert (session.directory / "Other.java").read_text() == "class Other {}"
    expect(session.run("dewar", "trace", "--", "Absent"), 1, stderr="none of the program's own methods has run")
    expect(session.run("java", "-XX:TraceFile=absent/file", "Busy"), 1, "Cannot write the trace to absent/file")
    assert not (session.directory / "trace.html").exists()
