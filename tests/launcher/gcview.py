"""`dewar gcview` reads the logs of HotSpot and Dewar in every form, and its page shows them."""

import gzip
import json
import os
import re
from typing import Any

from harness.cases import HOTSPOT
from harness.sessions import Session, expect
from launcher._browser import Browser
from launcher._gc_logs import CMS_8, G1_8, G1_25, SERIAL_11

_MEGABYTE = 1 << 20

# Allocates 200 MB, of which a changing 4 MB are live.
_CHURN = """
public class Churn { public static void main(String[] arguments) {
    byte[][] ring = new byte[4096][];
    for (int index = 0; index < 200 * 1024; index++) ring[index % ring.length] = new byte[1008];
    System.gc(); } }
"""


def _figures(session: Session, *words: str) -> Any:
    return json.loads(session.run("dewar", "gcview", "--json", *words).require_success().stdout)


def _read(session: Session, text: str, *words: str) -> Any:
    session.write("gc.log", text)
    return _figures(session, "gc.log", *words)


def _kinds(report: Any) -> dict[str, tuple[int, float]]:
    return {row["kind"]: (row["count"], row["total_ms"]) for row in report["pauses"]["by_kind"]}


def _findings(report: Any) -> set[str]:
    return {finding["id"] for finding in report["findings"]}


def _full_pauses(left: list[int], capacity: int = 1000) -> str:
    """One a second, each leaving so many megabytes."""
    return "".join(
        f"[{number + 1}.000s][info][gc] GC({number}) Pause Full (Ergonomics) {capacity}M->{size}M({capacity}M) 1.000ms\n"
        for number, size in enumerate(left)
    )


def test_real_logs(session: Session) -> None:
    session.write("Churn.java", _CHURN)
    session.hotspot("javac", "Churn.java")
    hotspot = Session(HOTSPOT, session.directory)
    runs = [(hotspot, collector) for collector in ("Serial", "Parallel", "G1")]
    runs += [(session, collector) for collector in ("Serial", "ParNew", "Parallel", "ConcMarkSweep", "G1")]
    suggested: set[str] = set()
    for vm, collector in runs:
        logs = {"unified": "-Xlog:gc*,gc+age=trace:file=unified::filecount=0"}
        if vm is session:
            logs["classic"] = "-Xloggc:classic"
        options = [*logs.values(), "-XX:+PrintGCDetails"] if vm is session else [*logs.values()]
        vm.run("java", "-Xms24m", "-Xmx24m", f"-XX:+Use{collector}GC", *options, "Churn").require_success()
        stated = [float(time) for time in re.findall(r"\) Pause .* ([\d.]+)ms", (session.directory / "unified").read_text())]
        reports = {name: _figures(session, name) for name in logs}
        for name, report in reports.items():
            context = (vm.jdk.home, collector, name, report)
            assert report["lines"]["not_understood"] == 0 and report["warnings"] == [], context
            assert report["pauses"]["count"] == len(stated), context
            counts = [[row["count"] for row in each["pauses"]["by_kind"]] for each in (report, reports["unified"])]
            assert counts[0] == counts[1], context
            assert abs(report["pauses"]["total_ms"] - sum(stated)) < 0.001 * len(stated), context
            assert 180 < report["allocation"]["bytes"] / _MEGABYTE < 240 and report["promotion"]["bytes"] > 0, context
            assert "explicit-collections" in _findings(report), context
            assert collector == "G1" or "survivor-overflow" in _findings(report), context
            suggested |= {finding["option"] for finding in report["findings"]}
    for option in suggested:
        assert "arning" not in session.run("java", *option.split(), "-version").require_success().stderr


def test_jdk_8(session: Session) -> None:
    report = _read(session, CMS_8)
    assert (report["collector"], report["seconds"], report["first_date"]) == ("Concurrent Mark Sweep", 10, 1740819601)
    assert _kinds(report) == {"Young": (2, 30), "Initial Mark": (1, 1), "Remark": (1, 5), "Full": (1, 100)}
    assert report["throughput_percent"] == 98.64 and report["lines"]["not_understood"] == 0
    assert report["allocation"] == {"bytes": 27 * _MEGABYTE, "bytes_per_second": 27 * _MEGABYTE // 10}
    assert report["promotion"]["bytes"] == 6 * _MEGABYTE and report["old"]["peak_bytes"] == 6 * _MEGABYTE
    assert [(row["name"], row["total_ms"]) for row in report["concurrent_phases"]] == [("Mark", 500), ("Sweep", 5910)]
    assert _findings(report) == {"concurrent-mode-failure", "promotion-failure", "survivor-overflow"}

    report = _read(session, G1_8)
    assert _kinds(report) == {"Young": (2, 32), "Remark": (1, 3), "Cleanup": (1, 1), "Mixed": (1, 4)}
    assert report["promotion"]["bytes"] == 10 * _MEGABYTE and report["lines"]["not_understood"] == 0
    assert _findings(report) == {"to-space-exhausted", "humongous-allocations"}

    report = _read(session, "[GC (Allocation Failure)  8192K->1024K(29696K), 0.0100000 secs]\n")
    assert report["throughput_percent"] is None and "no time stamps" in report["warnings"][0]


def test_other_releases(session: Session) -> None:
    report = _read(session, G1_25)
    assert (report["seconds"], report["young"]["peak_bytes"]) == (1, 44 * _MEGABYTE)
    assert report["promotion"]["bytes"] == 8 * _MEGABYTE and report["lines"]["not_understood"] == 0
    assert report["pauses"]["by_cause"][0]["cause"] == "G1 Evacuation Pause" and _findings(report) == {"to-space-exhausted"}
    assert _kinds(_read(session, SERIAL_11)) == {"Full": (1, 100), "Young": (1, 1)}


def test_forms_of_a_file(session: Session) -> None:
    for text in (CMS_8, G1_8, G1_25):
        expected = _read(session, text)
        plain = text.encode()
        with_commas = re.sub(rb"(?<=\d)\.(?=\d+(?:[KMBs:,/ ]|ms))", b",", plain)
        for form in (plain.replace(b"\n", b"\r\n"), with_commas, b"\xef\xbb\xbf" + plain, bytes(600_000) + plain,
                     plain.rstrip(), gzip.compress(plain)):  # fmt: skip
            (session.directory / "gc.log").write_bytes(form)
            assert _figures(session, "gc.log") == expected, form[-300:]
    piped = session.run_under(["sh", "-c", 'cat gc.log | "$@"', "sh"], "dewar", "gcview", "-")
    expect(piped, 0, "Young (G1 Evacuation Pause)")
    prefixed = _read(session, "".join(f"app-1 | {line}\n" for line in _full_pauses([1, 2]).splitlines()))
    assert _kinds(prefixed) == {"Full": (2, 2)}


def test_cut_off(session: Session) -> None:
    """Wherever a log ends or starts, the rest counts, and no half of a pause does."""
    text = _full_pauses([10, 10])
    for missing in range(2, 50, 3):
        report = _read(session, text[:-missing])
        assert (_kinds(report), report["lines"]["not_understood"]) == ({"Full": (1, 1)}, 1), missing
    last = CMS_8.index("9.900: [GC")
    for end in range(last + 10, CMS_8.index("0.1000000 secs") + 10, 23):
        report = _read(session, CMS_8[:end])
        assert report["pauses"]["total_ms"] == 36 and "A pause is cut off" in report["warnings"][0], end
    report = _read(session, CMS_8[CMS_8.index(": 8192K->1024K") :])
    assert (report["pauses"]["total_ms"], report["lines"]["not_understood"]) == (126, 1)


def test_rotation_and_restarts(session: Session) -> None:
    lines = _full_pauses([10] * 9).splitlines(keepends=True)
    expected = _read(session, "".join(lines))
    for name, start in (("gc.log.1", 0), ("gc.log.0", 3), ("gc.log", 6)):
        session.write(name, "".join(lines[start : start + 3]))
        os.utime(session.directory / name, (0, 0))
    report = _figures(session, "gc.log", "gc.log.0", "gc.log.1", "./gc.log")
    assert report == {**expected, "files": ["gc.log.1", "gc.log.0", "gc.log"]}
    assert "2 rotated files" in _figures(session, "gc.log")["warnings"][0]

    report = _read(session, CMS_8 * 2)
    assert (report["runs"], report["seconds"], report["allocation"]["bytes"]) == (2, 20, 54 * _MEGABYTE)
    assert _read(session, "".join(lines * 3))["runs"] == 3


def test_growth(session: Session) -> None:
    assert _findings(_read(session, _full_pauses(list(range(100, 300, 10))))) == {"old-generation-grows"}
    warm_up = [100, 150, 200, 250, 280, 290] + list(range(300, 314))
    for steady in (warm_up, [100, 300] * 10):
        assert _findings(_read(session, _full_pauses(steady))) == set()
    assert _findings(_read(session, _full_pauses([980] * 5))) == {"heap-nearly-full"}


def test_a_larger_heap_is_never_smaller(session: Session) -> None:
    unified = _full_pauses([980] * 5)
    flags = "-XX:+UseParNewGC"
    for text, option, is_known in (
        (unified, "-Xms2000m", False),
        ("[0.01s][info][gc,init] Heap Max Capacity: 4G\n" + unified, "-Xms2000m", True),
        ("[0.01s][info][gc,init] Heap Max Capacity: 1000M\n" + unified, "-Xms2000m -Xmx2000m", True),
        (CMS_8.replace(flags, f"{flags} -XX:MaxHeapSize=4294967296"), r"-Xms\d+m", True),
        (CMS_8.replace(flags, f"-XX:MaxHeapSize=16777216 {flags}"), r"-Xms(\d+)m -Xmx\1m", True),
    ):
        [advice] = [each for each in _read(session, text)["findings"] if "-Xm" in each["option"]]
        assert re.fullmatch(option, advice["option"]) and ("ceiling" not in advice["explanation"]) == is_known, advice


def test_long_log(session: Session) -> None:
    """Percentiles stay true, and the timeline stays short and keeps its extremes."""
    count = 50_000
    line = "[{0}.000s][info][gc] GC({0}) Pause Young (Allocation Failure) 20M->10M(64M) {1:.3f}ms\n"
    session.write("gc.log", "".join(line.format(number, (number * 7 % count + 1) / 1000) for number in range(count)))
    report = _figures(session, "gc.log", "--timeline")
    for name, exact in (("p50_ms", 25), ("p99_ms", 49.5), ("p999_ms", 49.95), ("max_ms", 50)):
        assert exact <= report["pauses"][name] <= exact * 1.001, name
    assert sum(bar["young"] for bar in report["pauses"]["histogram"]) == count
    slices = report["timeline"]["slices"]
    assert len(slices) <= 2048 and max(each["longest_ms"]["young"] for each in slices) == 50
    assert sum(each["allocated"] for each in slices) == report["allocation"]["bytes"] == (count - 1) * 10 * _MEGABYTE
    on_terminal = session.run_under(["sh", "-c", 'script -qec "\\"$0\\" $*" /dev/null'], "dewar", "gcview", "gc.log")
    expect(on_terminal, 0, "####] 100%")
    assert session.run("dewar", "gcview", "gc.log").stderr == ""


def test_bad_input(session: Session) -> None:
    session.write("empty", "")
    session.write("prose", "Using words\n[INFO] built\n")
    session.write("gc.log", CMS_8)
    (session.directory / "wide").write_text(CMS_8, "utf-16")
    for words, status, message in (
        ("", 2, "needs a log"),
        ("gc.log -o", 2, "-o needs a value"),
        ("gc.log --page", 2, "unexpected argument `--page`"),
        ("gc.log -o ./gc.log", 2, "is a log to be read"),
        ("gc.log -o prose", 2, "prose exists and is not a page"),
        ("gc.log -o absent/page", 1, "cannot write absent/page"),
        ("absent", 1, "cannot read absent: No such file"),
        (".", 1, "Is a directory"),
        ("empty", 1, "it is empty"),
        ("prose", 1, "2 of 2 lines are not understood"),
        ("wide", 1, "UTF-16"),
    ):
        expect(session.run("dewar", "gcview", *words.split()), status, stderr=message)
    expect(session.run("dewar", "gcview", "gc.log", "--help"), 0, "--output FILE")


def test_page(session: Session) -> None:
    markup = "</script><!--<img src=x onerror=alert(1)>&amp;"
    name = "<b>&lt;.log"
    hostile = CMS_8.replace("(Allocation Failure) 2.000", f"(A{markup}) 2.000") + markup + "\x1b[2J"
    (session.directory / name).write_bytes(hostile.encode() + b"\xff\n")
    outcome = session.run("dewar", "gcview", name, "-o", "page.html")
    expect(outcome, 0, "Not understood: 1 of")
    assert "\x1b" not in outcome.stdout
    with Browser() as browser:
        browser.open(session.directory / "page.html")
        assert name in browser.evaluate("document.title") and name in browser.text("#subject")
        assert markup in browser.text("#causes") and markup in browser.text("#lines")
        assert "98.64%" in browser.text("#figures") and "CMSInitiatingOccupancyFraction" in browser.text("#findings")
        browser.evaluate("var chart = title => Chart.getChart(document.querySelector(`canvas[aria-label='${title}']`))")
        old = browser.evaluate("chart('Old generation').data.datasets[0].data.map(point => point.y)")
        assert old == [0, 2, 2, 6, 6, 6, 6, 6, 6, 4]
        assert browser.evaluate("Object.keys(Chart.instances).length") == 8

        box = browser.evaluate("chart('Whole heap').canvas.getBoundingClientRect().toJSON()")
        for kind, x in (("mousePressed", 400), ("mouseMoved", 500), ("mouseReleased", 600)):
            browser.call("Input.dispatchMouseEvent", type=kind, x=x, y=box["top"] + 80, button="left", clickCount=1)
        axis = "[chart('Pauses').scales.x.min, chart('Pauses').scales.x.max]"
        start, end = browser.evaluate(axis)
        assert 1 < start < end < 5
        browser.click("#unzoom")
        assert browser.evaluate(axis) == [0, 10]

        for text, shown in (
            ("[0.003s][info][gc] Using G1\n", "The log has no pause"),
            ("[GC (System.gc())  8192K->1024K(29696K), 0.0100000 secs]\n", "no time stamps"),
            (_full_pauses([10] * 3000), "Each point stands for 2 collections"),
        ):
            _read(session, text, "-o", "page.html")
            browser.open(session.directory / "page.html")
            assert shown in browser.text() and not re.search("NaN|undefined|null", browser.text())
