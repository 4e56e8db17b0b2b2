"""What the tests of monitoring share: a program to watch, and a reader of heap dumps."""

import os
import shutil
import struct
import subprocess
import threading
from functools import cache
from pathlib import Path
from typing import Any

from harness.cases import BUILD, HOTSPOT
from harness.processes import DEFAULT_TIMEOUT, run
from harness.sessions import Session

_SOURCE = """
import java.io.*;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.*;

/** Makes known objects and a deadlock, says "ready", and then collects once for each line that it reads. */
public class Target {
    static class Base { long wide = 0x0102030405060708L; }
    static class Kept extends Base {
        int number;
        Kept next;
        Kept(int number, Kept next) { this.number = number; this.next = next; }
    }
    static class Dropped {}
    static class Gate {}

    static Kept kept;
    static Object dropped;
    static int[] large = new int[300_000];
    static double ratio = 0.25;

    static void lockFirst(Gate gate, Lock lock, CountDownLatch both) throws Exception {
        synchronized (gate) { lockSecond(lock, both); }
    }

    static void lockSecond(Lock lock, CountDownLatch both) throws Exception {
        both.countDown();
        both.await();
        lock.lock();
    }

    static void start(String name, java.util.concurrent.Callable<?> body) {
        Thread thread = new Thread(new java.util.concurrent.FutureTask<>(body), name);
        thread.setDaemon(true);
        thread.start();
    }

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 1234; i++) kept = new Kept(i, kept);
        for (int i = 0; i < 100; i++) dropped = new Dropped();
        dropped = null;
        Arrays.setAll(large, i -> i);
        Gate gate = new Gate();
        Lock lock = new ReentrantLock();
        CountDownLatch both = new CountDownLatch(2);
        start("left", () -> { lockFirst(gate, lock, both); return null; });
        start("right", () -> { lock.lock(); both.countDown(); both.await(); synchronized (gate) { return null; } });
        while (ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null) Thread.sleep(1);
        System.out.println("ready");
        for (var lines = new BufferedReader(new InputStreamReader(System.in)); lines.readLine() != null; ) {
            System.gc();
            System.out.println("collected");
        }
    }
}

class Hog {
    public static void main(String[] arguments) {
        for (int round = 0; round < 2; round++) {
            try {
                for (var hoard = new ArrayList<long[]>(); ; ) hoard.add(new long[10_000]);
            } catch (OutOfMemoryError error) {
                System.out.println("caught");
            }
        }
    }
}

/** Measures a busy thread, as monitors do. */
class Sampler {
    static volatile Object made;

    public static void main(String[] arguments) {
        Thread busy = new Thread(() -> { for (int left = 500_000; ; ) if (left > 0) made = new int[left-- % 16]; });
        busy.setDaemon(true);
        busy.start();
        var bean = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long time = 0, bytes = 0;
        boolean grows = true;
        for (int sample = 0; sample < 200 || bytes < 10_000_000; sample++) {
            grows &= time <= (time = bean.getThreadCpuTime(busy.getId()));
            grows &= bytes <= (bytes = bean.getThreadAllocatedBytes(new long[] {busy.getId()})[0]);
        }
        System.out.println("measured " + grows + " " + (time > 0));
    }
}

/** Connects as jconsole does. */
class Console {
    public static void main(String[] arguments) throws Exception {
        String address = arguments[0].startsWith("service:") ? arguments[0]
            : com.sun.tools.attach.VirtualMachine.attach(arguments[0]).startLocalManagementAgent();
        try (var connector = javax.management.remote.JMXConnectorFactory.connect(new javax.management.remote.JMXServiceURL(address))) {
            var server = connector.getMBeanServerConnection();
            System.out.println(ManagementFactory.getPlatformMXBean(server, RuntimeMXBean.class).getVmName());
            System.out.println(ManagementFactory.getPlatformMXBean(server, ThreadMXBean.class).findDeadlockedThreads().length);
            ManagementFactory.getPlatformMXBean(server, MemoryMXBean.class).gc();
            for (var name : server.queryNames(null, null)) {
                var attributes = Arrays.stream(server.getMBeanInfo(name).getAttributes()).map(each -> each.getName());
                server.getAttributes(name, attributes.toArray(String[]::new));
            }
            System.out.println(ManagementFactory.getPlatformMXBean(server, MemoryMXBean.class).getHeapMemoryUsage().getUsed() > 1_200_000);
        }
    }
}
"""

_PLATFORM_SUPPORT = """
package sun.jvmstat;

public class PlatformSupportImpl extends PlatformSupport {
    @Override public int getLocalVmId(java.io.File file) {
        return " IDS ".contains(" " + file.getName() + " ") ? super.getLocalVmId(file) : -1;
    }
}
"""

_compiling = threading.Lock()


@cache
def _compile(name: str, source: str) -> Path:
    folder = BUILD / "tests" / "monitored" / name
    done = folder / "source"
    if not done.exists() or done.read_text() != source:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (folder / f"{name}.java").write_text(source)
        run([HOTSPOT.tool("javac"), "-J-XX:TieredStopAtLevel=1", f"{name}.java"], folder).require_success()
        done.write_text(source)
    return folder


def classes(name: str = "Target", source: str = _SOURCE) -> str:
    with _compiling:
        return str(_compile(name, source))


def seeing_only(session: Session, *ids: str) -> list[str]:
    """VM options for a tool that would read the counters of every VM on the machine. It then skips all but these."""
    session.write("PlatformSupportImpl.java", _PLATFORM_SUPPORT.replace("IDS", " ".join(ids)))
    session.hotspot("javac", "--patch-module=jdk.internal.jvmstat=.", "-d", "patch", "PlatformSupportImpl.java")
    return ["--patch-module=jdk.internal.jvmstat=patch"]


class Target:
    """The program, running on the JDK under test. Leaving the `with` ends it, and requires that it leaves no file."""

    def __init__(self, session: Session, *options: str) -> None:
        self.session = session
        self.process = subprocess.Popen(
            [session.jdk.tool("java"), *options, "-cp", classes(), "Target", "one", "two"],
            cwd=session.directory,
            env={"LC_ALL": "C.UTF-8", "XDG_CACHE_HOME": f"{os.devnull}/absent", **session.jdk.environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.watchdog = threading.Timer(2 * DEFAULT_TIMEOUT, self.process.kill)
        self.watchdog.start()
        self.is_killed = False
        self.id = str(self.process.pid)
        self.socket = Path(f"/tmp/.java_pid{self.id}")
        self.counters = Path(f"/tmp/hsperfdata_{session.directory.owner()}/{self.id}")

    def __enter__(self) -> "Target":
        self.read_until("ready")
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.process.communicate()
        self.watchdog.cancel()
        if failure is None and not self.is_killed:
            assert self.process.returncode == 0 and not self.socket.exists() and not self.counters.exists()

    def kill(self) -> None:
        self.is_killed = True
        self.process.kill()

    def read_until(self, start: str) -> None:
        assert self.process.stdout is not None
        assert any(line.startswith(start) for line in self.process.stdout), f"it never printed {start}"

    def collect(self) -> None:
        print(file=self.process.stdin, flush=True)
        self.read_until("collected")

    def stock(self, tool: str, *arguments: str) -> str:
        """Runs a tool of the base JDK against it."""
        return self.session.hotspot(tool, *arguments, self.id).stdout

    def jcmd(self, *commands: str) -> str:
        self.session.write("commands", "\n".join(commands))
        return self.session.hotspot("jcmd", self.id, "-f", "commands").stdout


class Dump:
    """An HPROF file with ids of four bytes. Reading it checks every length."""

    _FORMATS = {2: "I", 4: "?", 5: "H", 6: "f", 7: "d", 8: "b", 9: "h", 10: "i", 11: "q"}
    _ROOT_WORDS = {0xFF: 1, 2: 3, 3: 3, 5: 1, 7: 1, 8: 3}

    def __init__(self, data: bytes) -> None:
        assert data.startswith(b"JAVA PROFILE 1.0.2\0\0\0\0\4") and data.endswith(b"\x2c" + bytes(8))
        self._data, self._at = data, 31
        self.texts: dict[int, str] = {}
        self.class_ids: dict[str, int] = {}
        self.methods_on_stacks: set[str] = set()
        self.roots: dict[int, set[int]] = {kind: set() for kind in self._ROOT_WORDS}
        self.statics: dict[int, dict[str, Any]] = {}
        self.references: set[int] = set()
        self.arrays: dict[int, tuple[Any, ...]] = {}
        self.instances: dict[int, tuple[int, int, int]] = {}  # Its class, and where its fields start and end.
        self._fields: dict[int, tuple[int, list[tuple[str, str]]]] = {}  # Its superclass, and its own.
        while self._at < len(data):
            self._read_record()

    def _take(self, pattern: str) -> tuple[Any, ...]:
        values = struct.unpack_from(f">{pattern}", self._data, self._at)
        self._at += struct.calcsize(f">{pattern}")
        return values

    def _read_record(self) -> None:
        tag, _, length = self._take("BII")
        end = self._at + length
        if tag == 1:
            name, text = self._take(f"I{length - 4}s")
            self.texts[name] = text.decode()
        elif tag == 2:
            _, identity, _, name = self._take("4I")
            self.class_ids[self.texts[name]] = identity
        elif tag == 4:
            self.methods_on_stacks.add(self.texts[self._take("6I")[1]])
        elif tag == 5:
            self._take(f"{self._take('3I')[2]}I")
        while tag == 0x1C and self._at < end:
            self._read_item(*self._take("B"))
        assert self._at == end

    def _read_item(self, tag: int) -> None:
        if tag in self._ROOT_WORDS:
            self.roots[tag].add(self._take(f"{self._ROOT_WORDS[tag]}I")[0])
        elif tag == 0x20:
            identity, _, parent, *_, count = self._take("9IHH")
            self.statics[identity] = {}
            for _ in range(count):
                name, kind = self._take("IB")
                (value,) = self._take(self._FORMATS[kind])
                self.statics[identity][self.texts[name]] = value
                self.references.add(value if kind == 2 else 0)
            fields = [self._take("IB") for _ in range(*self._take("H"))]
            self._fields[identity] = parent, [(self.texts[name], self._FORMATS[kind]) for name, kind in fields]
        elif tag == 0x21:
            identity, _, owner, length = self._take("4I")
            self.instances[identity] = owner, self._at, self._at + length
            self._at += length
        else:
            identity, _, length, kind = self._take({0x22: "4I", 0x23: "3IB"}[tag])
            self.arrays[identity] = self._take(f"{length}{'I' if tag == 0x22 else self._FORMATS[kind]}")
            self.references.update(self.arrays[identity] if tag == 0x22 else ())

    def fields(self, identity: int) -> dict[str, Any]:
        owner, self._at, end = self.instances[identity]
        values = {}
        while owner != 0:
            owner, own = self._fields[owner]
            for name, pattern in own:
                (values[name],) = self._take(pattern)
                self.references.add(values[name] if pattern == "I" else 0)
        assert self._at == end
        return values

    def instances_of(self, name: str) -> set[int]:
        return {identity for identity, (owner, *_) in self.instances.items() if owner == self.class_ids[name]}

    def dangling(self) -> set[int]:
        for identity in self.instances:
            self.fields(identity)
        return self.references.union(*self.roots.values()).difference({0}, self.instances, self.arrays, self.statics)
