"""The JDK's monitoring tools, each against a VM that the test has started."""

import gzip
import re
import signal
import socket
from functools import partial
from pathlib import Path

from harness.cases import HOTSPOT
from harness.processes import eventually, free_port, run
from harness.sessions import Session, expect
from launcher._monitored import Dump, Target, classes, seeing_only


def _has(text: str, *patterns: str) -> None:
    for pattern in patterns:
        assert re.search(pattern, text), f"no {pattern!r} in\n{text}"


def _is_private(path: Path) -> bool:
    return path.stat().st_mode & 0o777 == 0o600


def test_jcmd(session: Session) -> None:
    with Target(session, "-Xmx64m", "-Dflavour=plain") as target:
        assert not target.socket.exists()
        listing = ("help", "help GC.heap_dump", "VM.version", "VM.flags", "VM.system_properties", "VM.uptime")
        _has(
            target.jcmd(*listing, "GC.run", "GC.heap_info", "GC.class_histogram", "GC.finalizer_info", "Thread.print"),
            r"available:\nGC.class_histogram\n",
            r"Syntax : GC.heap_dump \[options\] <filename>",
            r"Dewar 64-Bit Server VM version 17.*\nJDK 17",
            r"-XX:MaxHeapSize=67108864 ",
            r"\nflavour=plain\n",
            r"\n\d+\.\d{3} s\n",
            r"heap +total \d+K, used \d+K, max 65536K",
            r" 1234 +29616  Target\$Kept\n",
            r"No instances waiting",
            r'"Attach Listener" #\d+ daemon',
        )
        assert _is_private(target.socket)
        for command, error in (("JFR.start", "not implement 'JFR.start'"), ("VM.flags -x", "Unknown argument '-x'")):
            expect(session.run("jcmd", target.id, command), 1, stderr=error)
        target.socket.unlink()  # As a program that tidies /tmp would.
        expect(session.run("jcmd", target.id, "VM.command_line"), 0, "java_command: Target one two\n")


def test_bad_requests(session: Session) -> None:
    def ask(request: bytes) -> bytes:
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(str(target.socket))
            client.sendall(request)
            client.shutdown(socket.SHUT_WR)
            return client.makefile("rb").read()

    with Target(session, "-Xrs") as target:
        eventually("it listens from the start", target.socket.exists)
        assert ask(b"1\0jcmd\0") == b""
        assert ask(b"2\0jcmd\0\0\0\0") == b"101\n"
        assert ask(b"1\0dance\0\0\0\0").endswith(b"Operation dance not recognized!\n")
        assert ask(b"1\0jcmd\0GC.heap_dump\0\0\0").endswith(b"The argument 'filename' is mandatory.\n")
        assert ask(b"1\0jcmd\0GC.heap_dump -gz=x f\0\0\0").endswith(b"takes a value of type INT, not 'x'\n")
        assert ask(b"1\0printflag\0ReduceSignalUsage\0\0\0") == b"0\n-XX:+ReduceSignalUsage\n"


def test_switched_off(session: Session) -> None:
    with Target(session, "-XX:+DisableAttachMechanism", "-XX:-UsePerfData") as target:
        session.write(f".attach_pid{target.id}", "")
        target.process.send_signal(signal.SIGQUIT)
        target.read_until("Found 1 deadlock.")
        assert not target.socket.exists() and not target.counters.exists()


def test_jstack(session: Session) -> None:
    for mode in (("-Xint",), ("-Xcomp", "-XX:CompileOnly=Target::*")):
        with Target(session, *mode) as target:
            _has(
                target.stock("jstack", "-l"),
                r"at Target.lockSecond.*\n\tat Target.lockFirst.*\n\t- locked <(0x\w+)> \(a Target\$Gate\)\n"
                r'(?s:.*)\n"right" .*\n.*BLOCKED.*\n.*\n\t- waiting to lock <\1>',
                r"parking to wait for  <(0x\w+)>(?s:.*)Locked ownable synchronizers:\n\t- <\1> \(a .*NonfairSync\)",
                r'"left":\n  waiting for ownable synchronizer .*\n  which is held by "right"',
                r'"right":\n  waiting to lock monitor .*\n  which is held by "left"',
                r"Found 1 deadlock\.",
            )


def test_jinfo(session: Session) -> None:
    with Target(session, "-Dflavour=plain") as target:
        _has(target.stock("jinfo"), r"\nflavour=plain\n", r"VM Flags:\n-XX:", r"jvm_args: -Dflavour=plain")
        target.stock("jinfo", "-flag", "+HeapDumpOnOutOfMemoryError")
        assert target.stock("jinfo", "-flag", "HeapDumpOnOutOfMemoryError") == "-XX:+HeapDumpOnOutOfMemoryError\n"
        expect(session.run("jinfo", "-flag", "MaxHeapSize=1", target.id), 1, stderr="cannot be changed")


def test_jmap(session: Session) -> None:
    file = session.directory / "heap.hprof"
    with Target(session, "-Xmn32m", "-Xint") as target:
        _has(target.stock("jmap", "-histo"), r"#instances +#bytes  class name", r" 100 +800  Target\$Dropped\n")
        report = target.stock("jmap", f"-dump:live,file={file}")
        _has(report, rf"Heap dump file created \[{file.stat().st_size} bytes")
        contents = file.read_bytes()
        _has(target.jcmd("GC.heap_dump heap.hprof", "GC.heap_dump -gz=1 'small one'"), "heap.hprof: File exists")
    assert _is_private(file) and file.read_bytes() == contents

    for dump in (Dump(contents), Dump(gzip.decompress((session.directory / "small one").read_bytes()))):
        statics = dump.statics[dump.class_ids["Target"]]
        assert statics["ratio"] == 0.25 and dump.arrays[statics["large"]] == tuple(range(300_000))
        first = dump.fields(statics["kept"])
        assert (first["number"], first["wide"], dump.fields(first["next"])["number"]) == (1233, 0x0102030405060708, 1232)
        assert len(dump.instances_of("Target$Kept")) == 1234 and not dump.instances_of("Target$Dropped")
        assert dump.instances_of("Target$Gate") <= dump.roots[3] & dump.roots[7]  # In a frame, and locked.
        assert "lockSecond" in dump.methods_on_stacks and not dump.dangling()


def test_out_of_memory(session: Session) -> None:
    hog = ("-Xmx8m", "-cp", classes(), "Hog")
    dumping = ("-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=dumps")
    folder = session.directory / "dumps"
    folder.mkdir()
    outcome = session.run("java", *dumping, *hog).require_success()
    _has(outcome.stdout, r"^.*Java heap space\nDumping heap to dumps/java_pid\d+.hprof ...\nHeap dump .*\ncaught\ncaught\n$")
    (file,) = folder.iterdir()
    assert sum(len(array) == 10_000 for array in Dump(file.read_bytes()).arrays.values()) > 50
    file.unlink()

    expect(session.run_under(["prlimit", "--fsize=100000"], "java", *dumping, *hog), 0, ".hprof: File too large\ncaught")
    assert not list(folder.iterdir())

    outcome = session.run("java", "-XX:OnOutOfMemoryError=test %p = $PPID && echo 100%%", "-XX:+ExitOnOutOfMemoryError", *hog)
    expect(outcome, 3, "\n100%\nTerminating due to java.lang.OutOfMemoryError: Java heap space\n")
    outcome = session.run_under(["prlimit", "--core=0"], "java", "-XX:+CrashOnOutOfMemoryError", *hog)
    expect(outcome, -signal.SIGABRT, "Aborting due to java.lang.OutOfMemoryError")


def _statistics(target: Target, option: str) -> dict[str, str]:
    names, values = target.session.run("jstat", option, target.id).require_success().stdout.splitlines()
    return dict(zip(names.split(), re.split(r"(?<![a-z])\s+", values.strip())))


def test_every_collector(session: Session) -> None:
    pools = {"ParNew": "Tenured Gen", "Parallel": "PS Old Gen", "ConcMarkSweep": "CMS Old Gen", "G1": "G1 Old Gen"}
    for collector, old_pool in pools.items():
        with Target(session, f"-XX:+Use{collector}GC", "-Xmx64m") as target:
            session.write("commands", f"GC.heap_dump -all {collector}\nGC.class_histogram\nGC.heap_info\nThread.print -l\nVM.flags")
            _has(session.run("jcmd", target.id, "-f", "commands").require_success().stdout, r" 1234 +29616  Target\$Kept\n",
                 rf"\n  {old_pool} +total", r"Found 1 deadlock\.", r"synchronizers:\n\t- <0x", rf"-XX:\+Use{collector}GC")
            target.collect()
            eventually("it publishes its counters", target.counters.exists)
            eventually("both full collections are counted", lambda: _statistics(target, "-gcutil")["FGC"] == "2")
            heap = {name: float(value) for name, value in _statistics(target, "-gc").items() if value != "-"}
            assert 1200 < heap["OU"] + heap["EU"] + heap["S1U"] < 16_000 and heap["OU"] <= heap["OC"], heap
            assert ("CGC" in heap) == (collector in ("ConcMarkSweep", "G1"))
            expect(session.run("java", "-cp", classes(), "Console", target.id), 0, "\n2\ntrue\n")
        dump = Dump((session.directory / collector).read_bytes())
        assert len(dump.instances_of("Target$Kept")) == 1234 and not dump.dangling()


def test_jstat(session: Session) -> None:
    with Target(session, "-Xmx64m") as target:
        figures = partial(_statistics, target)
        eventually("it publishes its counters", target.counters.exists)
        assert _is_private(target.counters)
        for _ in range(3):
            target.collect()
        eventually("three full collections are counted", lambda: figures("-gcutil")["FGC"] == "3")
        heap = figures("-gc")
        assert 1200 < float(heap["OU"]) + float(heap["EU"]) + float(heap["S1U"]) < 16_000 and float(heap["MU"]) > 0
        assert float(figures("-gccapacity")["OGCMX"]) <= 65536 and figures("-gcnew")["MTT"] == "15"
        assert figures("-gcold")["OC"] == heap["OC"] and int(figures("-class")["Loaded"]) > 400
        assert figures("-compiler")["Compiled"].isdigit()
        _has(target.stock("jstat", "-gccause"), r" 3 .* System\.gc\(\) +No GC")
        _has(session.hotspot("jcmd", target.id, "PerfCounter.print").stdout,
             r'sun.rt.javaCommand="Target one two"', r'java.rt.vmArgs="-Xmx64m"')


def test_jps(session: Session) -> None:
    with Target(session) as killed:
        eventually("it publishes its counters", killed.counters.exists)
        killed.kill()
    with Target(session, "-Dn=alive") as target:
        eventually("the next VM removes the file of the killed one", lambda: not killed.counters.exists())
        eventually("it publishes its counters", target.counters.exists)
        confined = [f"-J{option}" for option in seeing_only(session, killed.id, target.id)]
        assert session.hotspot("jps", *confined, "-lmv").stdout == f"{target.id} Target one two -Dn=alive\n"
        assert session.run("jps", *confined).require_success().stdout == f"{target.id} Target\n"


def test_management_agent_from_the_command_line(session: Session) -> None:
    settings = {"port": free_port(), "host": "127.0.0.1", "ssl": "false", "authenticate": "false"}
    options = [f"-Dcom.sun.management.jmxremote.{name}={value}" for name, value in settings.items()]
    address = f"service:jmx:rmi:///jndi/rmi://127.0.0.1:{settings['port']}/jmxrmi"
    with Target(session, "-Xshare:on", "-Djava.rmi.server.hostname=127.0.0.1", *options) as target:
        _has(target.jcmd("ManagementAgent.status"), "Connection Type: local", "Connection Type: remote")
        console = run([HOTSPOT.tool("java"), "-XX:TieredStopAtLevel=1", "-cp", classes(), "Console", address])
        expect(console, 0, "Dewar 64-Bit Server VM\n2\ntrue\n")
    expect(session.run("java", "-Dcom.sun.management.config.file=absent", "-version"), 1, stderr="Config file not found")


def test_management_agent_from_jcmd(session: Session) -> None:
    port = free_port()
    settings = {"port": port, "host": "127.0.0.1", "ssl": "false", "authenticate": "false"}
    start = ["ManagementAgent.start", *(f"jmxremote.{name}={value}" for name, value in settings.items())]
    with Target(session, "-Djava.rmi.server.hostname=127.0.0.1") as target:
        session.run("jcmd", target.id, *start).require_success()
        expect(session.run("jcmd", target.id, *start), 1, stderr="Agent already started")
        console = session.run("java", "-cp", classes(), "Console", f"service:jmx:rmi:///jndi/rmi://127.0.0.1:{port}/jmxrmi")
        expect(console, 0, "Dewar 64-Bit Server VM\n2\ntrue\n")
        _has(target.jcmd("ManagementAgent.status", "ManagementAgent.stop", "ManagementAgent.status"), "(?s)Type: remote.*Agent: disabled")


def test_measuring_a_thread_stops_no_other(session: Session) -> None:
    outcome = session.run("java", "-Xlog:safepoint", "-Xmn32m", "-cp", classes(), "Sampler")
    expect(outcome, 0, "measured true true\n")
    assert outcome.stdout.count("Reaching safepoint") < 100, outcome.stdout


def test_local_management_agent(session: Session) -> None:
    with Target(session) as target:
        console = run([HOTSPOT.tool("java"), "-XX:TieredStopAtLevel=1", "-cp", classes(), "Console", target.id])
        expect(console, 0, "Dewar 64-Bit Server VM\n2\ntrue\n")
        own = {link.readlink().name for link in Path(f"/proc/{target.id}/fd").iterdir() if link.exists()}
        tables = [table for table in map(Path, ("/proc/net/tcp", "/proc/net/tcp6")) if table.exists()]
        rows = [line.split() for table in tables for line in table.read_text().splitlines()]
        listening = [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own]
        assert len(listening) == 1 and re.search("(0100007F|0{24}01000000):", listening[0]), listening
