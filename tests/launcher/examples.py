"""The tour of docs/tour.md: each example prints what it should, and its trace shows what the tour says."""

import re

from harness.cases import TESTS
from harness.sessions import Session
from launcher._browser import Browser
from launcher._traced import Trace

_EXAMPLES = TESTS.parent / "examples"


def _trace(session: Session, browser: Browser, name: str, output: str, *options: str) -> Trace:
    trace = Trace(session, browser, "--", *options, str(_EXAMPLES / f"{name}.java"))
    assert (trace.outcome.status, trace.outcome.stdout) == (0, output), trace.outcome.describe()
    return trace


def _frames(session: Session, browser: Browser) -> None:
    trace = _trace(session, browser, "Frames", "25\n")
    assert trace.texts("#pool tr.direct") == []
    trace.run_to("return n * n")
    trace.press("ArrowRight", "ArrowRight")
    square, distance, main = trace.texts("#threads .frame:not(.other)")
    assert square == "Frames.square pc 2, line 17 returns to Point.distanceSquared at pc 12 locals 0n-3 operands -3 -3"
    assert re.search(r"locals 0this#\d+ Point 1other#\d+ Point operands empty$", distance), distance
    assert main.startswith("Frames.main pc 36, line 22"), main
    assert trace.text("#bytecode .current") == "2imul"
    assert re.fullmatch(r"#\d+ Point Eden age 0 no hash unlocked x 4 y 6", trace.card("other")), trace.card("other")
    assert any(re.search(r"Point.distanceSquared vtable slot \d+", row) for row in trace.texts("#pool tr.direct"))
    assert any("PrintStream.println" in row for row in trace.texts("#pool tr.symbolic"))

    before = browser.text()
    trace.press("End", "Home")
    trace.run_to("return n * n")
    trace.press("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft")
    assert browser.text() == before

    trace.run_to("path[0].hashCode()")
    trace.press(*["ArrowRight"] * 4)
    assert trace.text("#threads .frame.native") == "NATIVE Object.hashCode"
    trace.press("ArrowRight")
    assert any(re.search(r"hash 0x\w+ unlocked x 1 y 2", card) for card in trace.texts("#heap .object"))


def _sharing(session: Session, browser: Browser) -> None:
    trace = _trace(session, browser, "Sharing", "true false\nfalse true\n")
    trace.run_to("small == sameSmall")
    assert trace.object_in("small") == trace.object_in("sameSmall")
    assert trace.object_in("large") != trace.object_in("sameLarge")
    assert trace.object_in("literal") == trace.object_in("interned") != trace.object_in("built")
    assert trace.card("large").endswith("Integer Eden age 0 no hash unlocked 128")


def _ageing(session: Session, browser: Browser) -> None:
    runs: list[list[str]] = [[], ["-XX:+UseSerialGC"], ["-XX:+UseParallelGC"], ["-XX:+UseConcMarkSweepGC"]]
    for collector in runs:
        trace = _trace(session, browser, "Ageing", "40\n", "-Xmn8m", "-XX:MaxTenuringThreshold=3", *collector)
        trace.run_to("makeCycle();")
        trace.press("c")
        assert re.fullmatch(r"(#\d+) Node → #\d+ Node → \1", trace.fates("Dead cycles")), browser.text("#collection")
        assert "survivor" in trace.fates("Roots")
        for age in (1, 2, 3):
            assert f"Node Survivor age {age} " in trace.card("survivor"), (collector, trace.card("survivor"))
            trace.press("c")
        assert " Old " in trace.card("survivor")
        assert re.search(r"kept by survivor \(main\(\)\) → #\d+ Node .next → #\d+ Node", trace.fates("Promoted"))


def _references(session: Session, browser: Browser) -> None:
    runs: list[list[str]] = [[], ["-XX:+UseG1GC"]]
    for collector in runs:
        trace = _trace(session, browser, "References", "strongly softly null true\n", *collector)
        trace.run_to("System.gc()")
        trace.press("c")
        assert re.fullmatch(r"#\d+ WeakReference #\d+ PhantomReference", trace.fates("References cleared"))
        assert trace.fates("Died").count("Thing") == 2
        browser.click(trace.object_in("soft") + " [data-object]")
        assert re.match(r"Kept by soft .* SoftReference .referent → #\d+ Thing \(no strong path", trace.text("#object .path"))


def _locks(session: Session, browser: Browser) -> None:
    trace = _trace(session, browser, "Locks", "4\n", "-XX:+UseBiasedLocking")
    states = []
    for line in ("// Biased", "account.hashCode()", "account.balance++", "// Inflated"):
        trace.run_to(line)
        states.append(trace.text(trace.object_in("account") + " .object-header > :last-child"))
    assert states == ["unlocked", "biased towards main", "thin lock, held by main", "inflated lock, held by main"], states
    trace.press("End")
    actions = trace.texts("#actions .action")
    assert any(re.fullmatch(r"assign · store · write #\d+.balance = 4", action) for action in actions), actions
    assert not trace.texts(".race") and len(trace.texts("#actions .action")) > 12
    assert browser.evaluate("document.querySelectorAll('#actions .edge').length") == 3  # Start, unlock and join.


def _delegation(session: Session, browser: Browser) -> None:
    trace = _trace(session, browser, "Delegation", "null platform\nplugins false\n")
    trace.run_to("string.getClassLoader()")
    definers = [trace.card(name).split("defined by ")[1] for name in ("string", "date", "plugin")]
    assert definers == ["bootstrap", "platform", "plugins"], definers
    assert "plugins Plugin" in trace.texts("#loaders > .loader > .loader > .loader > .defined")


def _visibility(session: Session, browser: Browser) -> None:
    trace = _trace(session, browser, "Visibility", "careful has stopped\ncareless has stopped\n")
    trace.press("End")
    racing = [action for action in trace.texts("#actions .action") if "races with" in action]
    assert racing and all("Visibility.stop =" in action for action in racing), trace.texts("#actions .action")
    assert "read · load · use volatile Visibility.stopSafely = true" in trace.texts("#actions .action")
    detected = session.run("java", "-XX:+DetectRaces", str(_EXAMPLES / "Visibility.java"))
    assert re.findall("^Data race.*", detected.stderr, re.MULTILINE) == ["Data race on Visibility.stop"]


def test_objects_and_classes(session: Session) -> None:
    with Browser() as browser:
        for example in (_frames, _sharing, _delegation):
            example(session, browser)


def test_collections(session: Session) -> None:
    with Browser() as browser:
        for example in (_ageing, _references):
            example(session, browser)


def test_threads(session: Session) -> None:
    with Browser() as browser:
        for example in (_locks, _visibility):
            example(session, browser)
