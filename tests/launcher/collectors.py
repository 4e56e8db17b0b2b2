"""The collectors' options, each seen in the log or through the management beans."""

import re
from pathlib import Path

from harness.processes import Failure
from harness.sessions import Session, expect

SERIAL = "-XX:+UseSerialGC -Xms48m -Xmx48m"
PARALLEL = "-XX:+UseParallelGC -XX:ParallelGCThreads=3"
CMS = "-XX:+UseConcMarkSweepGC"
G1 = "-XX:+UseG1GC"

# Does what its arguments say, in order: `keep MB`, `litter MB` and so on.
PROGRAM = """import java.lang.management.*;
import java.nio.file.*;
import java.util.*;

public class Heap {
    static List<Object> kept = new ArrayList<>();
    static volatile Object sink;

    public static void main(String[] arguments) throws Exception {
        Random random = new Random(1);
        for (String argument : arguments) {
            String[] parts = argument.split("=");
            int amount = parts.length > 1 ? Integer.parseInt(parts[1]) : 0;
            switch (parts[0]) {
                case "keep" -> { for (int i = 0; i < amount * 1024; i++) kept.add(new byte[1008]); }
                case "litter" -> { for (int i = 0; i < amount * 1024; i++) sink = new byte[1008]; }
                case "replace" -> {
                    for (int i = 0; i < amount * 1024; i++) kept.set(random.nextInt(kept.size()), new byte[1008]);
                }
                case "huge" -> { for (int i = 0; i < amount; i++) sink = new byte[3 << 20]; }
                case "array" -> sink = new byte[amount << 10];
                case "drop" -> kept.clear();
                case "gc" -> System.gc();
                case "step" -> {
                    Runtime runtime = Runtime.getRuntime();
                    sink = new byte[8];
                    long before = runtime.freeMemory();
                    sink = new byte[8];
                    long after = runtime.freeMemory();
                    System.out.println("step " + (before - after));
                }
                case "until" -> {
                    while (!Files.readString(Path.of("log")).contains(System.getProperty("text"))) {
                        for (int i = 0; i < amount; i++) kept.set(random.nextInt(kept.size()), new byte[1008]);
                        Thread.sleep(2);
                    }
                }
                case "shrink" -> { while (Runtime.getRuntime().totalMemory() >> 20 > amount) Thread.sleep(100); }
                case "tick" -> {
                    for (int i = 0; i < amount * 2048; i++) {
                        sink = new byte[1008];
                        if (i % 2048 == 0) Thread.sleep(130);
                    }
                }
                case "threads" -> {
                    // A thread names itself once it runs.
                    for (int named = 0; named < amount; Thread.sleep(2)) {
                        named = 0;
                        for (java.io.File task : new java.io.File("/proc/self/task").listFiles()) {
                            if (Files.readString(task.toPath().resolve("comm")).matches("GC .*\\\\n")) named++;
                        }
                        sink = named;
                    }
                    System.out.println("threads " + sink);
                }
                case "names" -> {
                    for (var bean : ManagementFactory.getGarbageCollectorMXBeans()) {
                        System.out.println(bean.getName() + Arrays.toString(bean.getMemoryPoolNames()));
                    }
                }
                default -> throw new IllegalArgumentException(argument);
            }
        }
    }
}"""


def _prepare(session: Session) -> None:
    session.write("Heap.java", PROGRAM)
    session.hotspot("javac", "Heap.java")


def _run(session: Session, flags: str, steps: str) -> str:
    return session.run("java", *flags.split(), "Heap", *steps.split()).require_success().stdout


def _until(session: Session, flags: str, steps: str, text: str) -> str:
    """The log of a run whose step `until` waits for that text in it."""
    arguments = (*flags.split(), "-Xlog:gc*:file=log::filecount=0", f"-Dtext={text}", "Heap", *steps.split())
    session.run("java", *arguments).require_success()
    return (session.directory / "log").read_text()


def _find(pattern: str, text: str) -> list[int]:
    """The number that the pattern captures, in each match."""
    found = [int(number) for number in re.findall(pattern, text)]
    if not found:
        raise Failure(f"nothing matches {pattern!r} in\n{text[-3000:]}")
    return found


def _has(pattern: str, text: str) -> None:
    if not re.search(pattern, text):
        raise Failure(f"nothing matches {pattern!r} in\n{text[-3000:]}")


def _check_sizes(session: Session) -> None:
    def kilobytes(flags: str, space: str, steps: str = "") -> int:
        return _find(rf"{space} space (\d+)K", _run(session, f"{flags} -XX:+PrintGCDetails", steps))[-1]

    assert (kilobytes(SERIAL, "eden"), kilobytes(SERIAL, "from")) == (13104, 1640)
    assert kilobytes(f"{SERIAL} -XX:NewRatio=5 -XX:SurvivorRatio=2", "eden") == 4096
    assert kilobytes("-Xmx48m", "eden") <= 2048

    loose = "-XX:+UseSerialGC -Xmn4m -Xmx400m"
    assert kilobytes(f"{loose} -Xminf0.8 -Xmaxf0.9", "the", "keep=30 gc") >= 150 * 1024
    assert kilobytes(f"{loose} -XX:MinHeapFreeRatio=10 -XX:MaxHeapFreeRatio=25", "the", "keep=30 gc") <= 42 * 1024

    # Parallel Scavenge grows Eden until it pauses seldom enough, unless the pauses get too long.
    steps = "keep=8 replace=150"
    eager = kilobytes(f"{PARALLEL} -Xmx300m -XX:GCTimeRatio=100000", "eden", steps)
    assert kilobytes(f"{PARALLEL} -Xmx300m -XX:GCTimeRatio=0", "eden", steps) <= 2048 < eager
    assert kilobytes(f"{PARALLEL} -Xms300m -Xmx300m -XX:MaxGCPauseMillis=1", "eden", "keep=90") < 80 * 1024
    fixed = f"{PARALLEL} -Xms300m -Xmx300m -XX:MaxGCPauseMillis=1 -XX:-UseAdaptiveSizePolicy"
    assert kilobytes(fixed, "eden", "keep=90") == 80 * 1024


def _check_ageing(session: Session) -> None:
    def ages(flags: str, steps: str) -> str:
        return _run(session, f"{SERIAL} -XX:+PrintTenuringDistribution -XX:+PrintGCDetails {flags}", steps)

    def old_kilobytes(log: str) -> int:
        return _find(r"tenured generation +total \d+K, used (\d+)K", log)[0]

    assert max(_find(r"- age +(\d+):", ages("", "litter=240"))) == 15
    assert max(_find(r"- age +(\d+):", ages("-XX:MaxTenuringThreshold=3", "litter=80"))) == 3
    assert _find(r"new threshold (\d+)", ages("", "keep=1 litter=15")) == [1]
    assert _find(r"new threshold (\d+)", ages("-XX:TargetSurvivorRatio=95", "keep=1 litter=15")) == [15]
    assert 2400 < old_kilobytes(ages("", "keep=4 litter=10")) < 4096  # What the survivor space could not take.
    assert old_kilobytes(ages("", "array=100")) == 0
    assert old_kilobytes(ages("-XX:PretenureSizeThreshold=64k", "array=100")) == 100


def _check_promotion(session: Session) -> None:
    def pauses(flags: str, steps: str) -> list[str]:
        return re.findall(r"Young|Full|Promotion failed", _run(session, f"{SERIAL} -Xlog:gc,gc+promotion {flags}", steps))

    nearly_full = "keep=24 gc litter=14"
    assert pauses("", nearly_full)[-1] == "Young"
    assert pauses("-XX:-HandlePromotionFailure", nearly_full)[-1] == "Full"
    settled = "keep=26 gc gc gc gc gc drop"
    assert pauses("", f"{settled} keep=14")[-3:] == ["Promotion failed", "Young", "Full"]
    assert pauses("-XX:+DisableExplicitGC", "gc") == []


def test_generational_policy(session: Session) -> None:
    _prepare(session)
    _check_sizes(session)
    _check_ageing(session)
    _check_promotion(session)
    assert _run(session, "-Xint", "step") == "step 0\n"
    assert _run(session, "-Xint -XX:-UseTLAB", "step") == "step 24\n"
    _has(r"Pause Full \(Ergonomics\)", _run(session, "-Xlog:gc -XX:IdleGCInterval=40", "keep=80 drop shrink=48"))


def test_default(session: Session) -> None:
    _prepare(session)
    _has("Using Concurrent Mark Sweep", _run(session, "-Xlog:gc -XX:ActiveProcessorCount=2", ""))
    _has("Using Serial", _run(session, "-Xlog:gc -XX:ActiveProcessorCount=1", ""))
    # A heap too large to compact unnoticed is freed by a cycle.
    idle = _run(session, "-Xlog:gc -XX:IdleGCInterval=40 -XX:ActiveProcessorCount=2", "keep=150 gc drop shrink=48")
    _has(r"Pause Young \(Ergonomics\).*\n.*Initial Mark", idle)


def test_a_program_that_ticks_over_is_seldom_collected(session: Session) -> None:
    _prepare(session)
    log = _run(session, "-Xlog:gc -XX:IdleGCInterval=50", "keep=80 drop keep=20 shrink=48 tick=10")
    assert 1 <= log.count("Pause Full (Ergonomics)") <= 3, log


def test_reference_objects(session: Session) -> None:
    """One System.gc() settles them under every collector, even if it is a concurrent cycle."""
    session.hotspot("javac", "-d", ".", str(Path(__file__).parent.parent / "java/gc/Reachability.java"))
    expected = session.same("java", "Reachability").stdout
    concurrent = "-XX:+ExplicitGCInvokesConcurrent"
    for flags in (SERIAL, "-XX:+UseParNewGC", PARALLEL, G1, f"{G1} {concurrent}", f"{CMS} {concurrent}"):
        expect(session.run("java", *flags.split(), "-XX:+VerifyHeap", "Reachability"), 0, expected)


def test_wide_heaps(session: Session) -> None:
    """Eden lies above the old space, so beyond 32 GiB here."""
    _prepare(session)
    for flags in ("-Xmx40g", f"-Xmx70g {G1}", f"-Xmx200g {PARALLEL}", "-XX:ObjectAlignmentInBytes=64 -XX:+StressGC"):
        summary = _run(session, f"{flags} -XX:+VerifyHeap -XX:+PrintGCDetails", "keep=4 replace=8 huge=2 gc replace=2")
        if "eden" in summary and "-Xmx" in flags:
            assert int(re.findall(r"eden space .*\[(\w+),", summary)[0], 16) > 40 << 30
    expect(session.run("java", "-XX:ObjectAlignmentInBytes=24", "-version"), 1, "must be power of 2")


def test_refusals(session: Session) -> None:
    for first, second in (
        ("-XX:+UseSerialGC", "-XX:+UseG1GC"),
        ("-XX:+UseParallelGC", "-XX:+UseParNewGC"),
        ("-XX:+UseConcMarkSweepGC", "-XX:+UseParallelOldGC"),
        ("-XX:MinHeapFreeRatio=60", "-XX:MaxHeapFreeRatio=50"),
    ):
        for name in (first, second):
            expect(session.run("java", first, second, "-version"), 1, stdout=name)
    expect(session.run("java", G1, "-XX:ConcGCThreads=3", "-XX:ParallelGCThreads=2", "-version"), 1, "ConcGCThreads=3")
    expect(session.run("java", G1, "-XX:G1HeapRegionSize=32m", "-Xmx40m", "-version"), 1, "G1HeapRegionSize=")


def test_names_and_logs(session: Session) -> None:
    _prepare(session)
    for flags in ("-XX:+UseSerialGC", "-XX:+UseParallelGC", G1):
        session.same("java", flags, "Heap", "names")
    _has(r"ParNew\[Par Eden Space, .*\nConcurrentMarkSweep\[.*CMS Old Gen\]", _run(session, CMS, "names"))

    change = r"\d+K->\d+K\(\d+K\)"
    for flags, young, full in (
        ("-XX:+UseParNewGC", rf"\[GC \(Allocation Failure\) [\d.]+: \[ParNew: {change}", r"\[Tenured: "),
        (PARALLEL, rf"\[PSYoungGen: {change}\] {change}", r"\[ParOldGen: "),
        (f"{PARALLEL} -XX:-UseParallelOldGC", r"\[PSYoungGen: ", r"\[PSOldGen: "),
        (f"{CMS} -XX:-UseParNewGC", r"\[DefNew: ", r"\[CMS: "),
        (G1, r"\[GC pause \(G1 Evacuation Pause\) \(young\), .*\n +\[Eden: ", rf"\[Full GC \(System.gc\(\)\) +{change}"),
    ):
        unified = _run(session, f"{flags} -Xmx1g -Xlog:gc* -Xloggc:old.log -XX:+PrintGCDetails", "litter=8 gc")
        _has(r"\[gc,init *\] Heap Max Capacity: 1G\n", unified)
        _has(r"\[gc,start *\] GC\(0\) Pause Young", unified)
        _has(r"Pause Full \(System.gc\(\)\) \d+M->\d+M\(\d+M\) [\d.]+ms\n.*User=", unified)
        _has(r"\[gc,heap,exit *\] Heap", unified)
        for pattern in (young, full, r" \[Times: user=", r"\nHeap\n"):
            _has(pattern, (session.directory / "old.log").read_text())
    dated = _run(session, "-verbose:gc -XX:+PrintGCDateStamps -XX:+PrintGCTimeStamps", "gc")
    _has(rf"^\d+-\d+-\d+T[\d:.]+[-+]\d+: [\d.]+: \[Full GC \(System.gc\(\)\) +{change}, [\d.]+ secs\]\n$", dated)
    _has(r"\[info\]\[gc\] GC\(0\) Pause Full", _run(session, "-verbose:gc", "gc"))
    assert _run(session, PARALLEL, "gc threads=2") == "threads 2\n"


def test_concurrent_mark_sweep(session: Session) -> None:
    _prepare(session)
    fixed = f"{CMS} -Xms64m -Xmx64m -Xmn8m -XX:ParallelGCThreads=3 -XX:ConcGCThreads=2"
    eager = f"{fixed} -XX:CMSInitiatingOccupancyFraction=20"
    log = _until(session, f"{eager} -XX:+VerifyHeap", "keep=16 until=300 threads=3", "Concurrent Sweep ")
    _has(r"(?s)Pause Initial Mark.*Concurrent Mark.*Pause Remark.*Concurrent Sweep", log)
    hoped = f"{fixed} -Xlog:gc,gc+promotion -XX:CMSInitiatingOccupancyFraction=100"
    assert "Initial Mark" in _run(session, hoped, "keep=44 litter=20")
    late = f"{hoped} -XX:+UseCMSInitiatingOccupancyOnly"
    assert "Initial Mark" not in _run(session, late, "keep=44 litter=20")
    _has(r"Promotion failed\n.*\n(.*mode failure\n)?.*Pause Full", _run(session, late, "keep=40 replace=60"))

    # Without compaction the survivors stay scattered, so the old generation's top stays high.
    def extent(flags: str, more: str = "") -> int:
        summary = _run(session, f"{late} -XX:+PrintGCDetails {flags}", f"keep=8 replace=30 gc {more}")
        start, top = re.findall(r"mark-sweep generation .*\[(\w+), (\w+),", summary)[0]
        return int(top, 16) - int(start, 16)

    assert extent("-XX:-UseCMSCompactAtFullCollection", "gc") > 2 * extent("")
    assert extent("-XX:CMSFullGCsBeforeCompaction=1") > 2 * extent("-XX:CMSFullGCsBeforeCompaction=1", "gc")

    explicit = _run(session, f"{late} -XX:+ExplicitGCInvokesConcurrent -XX:+PrintGCDetails", "keep=20 drop gc")
    assert "Pause Full" not in explicit and _find(r"mark-sweep generation .* used (\d+)K", explicit)[0] < 2048


def test_garbage_first(session: Session) -> None:
    _prepare(session)
    flags = f"{G1} -Xmx96m -XX:InitiatingHeapOccupancyPercent=25 -XX:+VerifyHeap"
    log = _until(session, flags, "keep=16 until=300", "(Mixed)")
    _has(r"(?s)\(Concurrent Start\).*Concurrent Mark Cycle.*Pause Remark.*\(Mixed\)", log)

    humongous = _run(session, f"{G1} -Xmx48m -XX:G1HeapRegionSize=2m -XX:InitiatingHeapOccupancyPercent=60 -Xlog:gc*", "huge=60")
    assert "region size 2048K" in humongous and "Pause Full" not in humongous and "Remark" not in humongous
    assert max(_find(r"Humongous regions: \d+->(\d+)", humongous)) == 2

    late = f"{G1} -Xmx48m -XX:InitiatingHeapOccupancyPercent=100 -Xlog:gc"
    _has(r"To-space exhausted\n.*\n.*Pause Full", _run(session, late, "keep=30 replace=60"))

    # The stress mode leaves some mixed collections no room. Their old objects stay where they are.
    stressed = f"{G1} -Xmx96m -XX:+StressGC -XX:StressRate=20000 -XX:+VerifyHeap -XX:ParallelGCThreads=3"
    log = _until(session, stressed, "keep=6 until=300", "To-space exhausted")
    _has(r"To-space exhausted\n(.*regions.*\n)+.*\(Mixed\)", log)

    # Eden gives up regions that -Xmn granted, before a full collection is thought of.
    squeezed = _run(session, f"{G1} -Xmx48m -Xmn24m -Xlog:gc,gc+heap", "keep=36 litter=40")
    assert "Pause Full" not in squeezed and _find(r"Eden regions: \d+->0\((\d+)\)", squeezed)[-1] <= 12, squeezed
