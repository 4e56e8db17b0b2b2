"""Stored code is used where its assumptions hold, refused where they do not, and never changes what a program does."""

import re
import shutil
import threading
from functools import cache
from pathlib import Path

from harness.cases import BUILD, HOTSPOT, compare
from harness.processes import run
from harness.sessions import Session
from launcher._cached import Cached, class_files, require, write_folder, write_jar

_SOURCE = """
import java.lang.invoke.*;
import java.nio.file.*;
import java.util.function.*;

class Shape { int sides() { return 3; } }
class Square extends Shape { @Override int sides() { return 4; } }

/** A subclass appears never, before the code is installed, or after. */
class Hierarchy {
    static int count(Shape[] shapes, int i) { return shapes[i & 1].sides(); }

    static long sum(Shape[] shapes) {
        long sum = 0;
        for (int i = 0; i < 500; i++) sum += count(shapes, i);
        return sum;
    }

    public static void main(String[] arguments) throws Exception {
        Shape[] shapes = {new Shape(), new Shape()};
        if (!arguments[0].equals("before")) System.out.println(sum(shapes));
        if (!arguments[0].equals("never")) shapes[1] = (Shape) Class.forName("Square").getDeclaredConstructor().newInstance();
        System.out.println(sum(shapes));
    }
}

class Settings {
    static final boolean LOUD = Boolean.getBoolean("loud");
    static final int STEP = Integer.getInteger("step", 1);
    static { System.out.println("Settings"); }
}

/** Settings is initialised first, or in the 300th call. */
class Order {
    static int step(int i) { return i < 300 ? 0 : Settings.STEP + (Settings.LOUD ? 1000 : 0); }

    public static void main(String[] arguments) {
        if (arguments[0].equals("first")) System.out.println(Settings.STEP);
        for (int i = 0, sum = 0; i < 600; i++) {
            sum += step(i);
            if (i % 100 == 0) System.out.println(sum);
        }
    }
}

interface Sized { int size(); }
class Late implements Sized {
    static long total;
    static volatile double ratio;
    static { System.out.println("Late"); }
    byte small; char letter; float part; volatile long wide; Object next;

    static int twice(int i) { return 2 * i; }
    @Override public int size() { return small + letter; }
    long mix(int a, long b, double c, Object d, int e, int f, int g) { return wide + a + b + (long) c + e + f + g; }
}

/** Every kind of site, first reached long after the method is warm. */
class LateSites implements Runnable {
    static long step(int i, Object other) {
        if (i < 200) return i;
        Late late = new Late();
        late.small = (byte) i; late.letter = (char) -i; late.part = i / 4f; late.wide = -i; late.next = Late.class;
        Late.total += Late.twice(i);
        Late.ratio += late.part;
        Object[] all = new Late[] {late, null};
        Object chosen = i % 3 == 2 ? other : all[i % 3];
        IntSupplier supplier = () -> i;
        long sum = ((Sized) late).size() + late.mix(1, 2, 3, late.next, 4, 5, 6) + supplier.getAsInt() + ("" + i).length();
        try {
            if ((Late) chosen != null) sum += 7;
        } catch (ClassCastException wrong) {
            sum += 11;
        }
        return sum + (chosen instanceof Sized ? 13 : 0) + Late.total + (long) Late.ratio + late.next.toString().length();
    }

    @Override public void run() {
        long sum = 0;
        for (int i = 0; i < 700; i++) {
            sum += step(i, "text");
            if (i % 100 == 0) System.out.println(sum);
        }
    }
}

/** Runs a class in a loader that tells what it is asked for, and is the first to define it. */
class Watcher extends ClassLoader {
    boolean isQuiet;

    @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.startsWith("java.")) return super.loadClass(name, resolve);
        Class<?> known = findLoadedClass(name);
        if (known != null) return known;
        if (!isQuiet) System.out.println("load " + name);
        try (var in = Watcher.class.getResourceAsStream(name + ".class")) {
            byte[] file = in.readAllBytes();
            return defineClass(name, file, 0, file.length, Watcher.class.getProtectionDomain());
        } catch (java.io.IOException error) {
            throw new ClassNotFoundException(name, error);
        }
    }

    Object make(String name) throws Exception {
        var constructor = loadClass(name).getDeclaredConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance();
    }

    public static void main(String[] arguments) throws Exception { ((Runnable) new Watcher().make(arguments[0])).run(); }
}

class Counter implements ToIntFunction<Object> {
    static int count;
    @Override public int applyAsInt(Object other) { return other instanceof Counter ? ++count : -1; }
}

/** Two loads of one class are not each other. */
class Twins {
    static int ask(ToIntFunction<Object> counter, Object other) {
        return counter.applyAsInt(other) + (other instanceof Counter ? 1000 : 0);
    }

    @SuppressWarnings("unchecked")
    public static void main(String[] arguments) throws Exception {
        var own = new Counter();
        var twin = (ToIntFunction<Object>) (arguments[0].equals("twin") ? new Watcher().make("Counter") : own);
        long sum = 0;
        for (int i = 0; i < 500; i++) sum += ask(twin, twin) + ask(twin, own);
        System.out.println(sum + " " + Counter.count);
    }
}

/** Replaces Callee's class file, if it is told to, after its caller is warm. */
class Rewriter {
    static int step(int i) { return i < 300 ? 0 : Callee.value(); }

    public static void main(String[] arguments) throws Exception {
        Files.copy(Path.of("1.class"), Path.of("classes/Callee.class"), StandardCopyOption.REPLACE_EXISTING);
        int sum = 0;
        for (int i = 0; i < 600; i++) {
            if (i == 200) Files.copy(Path.of(arguments[0]), Path.of("classes/Callee.class"), StandardCopyOption.REPLACE_EXISTING);
            sum += step(i);
        }
        System.out.println(sum);
    }
}
/** Defines a class itself, though the jar has one of that name, after a method that uses it has been called. */
class Patcher {
    static int step(int i) { return i == 0 ? 0 : Callee.value(); }

    public static void main(String[] arguments) throws Exception {
        int sum = step(0);
        if (arguments.length > 0) MethodHandles.lookup().defineClass(Files.readAllBytes(Path.of(arguments[0])));
        for (int i = 0; i < 600; i++) sum += step(i);
        System.out.println(sum);
    }
}
class Callee { static int value() { return 0; } }

/** Fails inside methods that this run has only ever run inlined. */
class Traces {
    static final MethodHandle DIVIDE;
    static {
        try {
            DIVIDE = MethodHandles.lookup().findStatic(Traces.class, "divide", MethodType.methodType(int.class, int.class));
        } catch (ReflectiveOperationException error) {
            throw new AssertionError(error);
        }
    }

    static int divide(int by) { return 1000 / by; }
    static int middle(int by) throws Throwable { return (int) DIVIDE.invokeExact(by); }
    static int outer(int by) throws Throwable { return middle(by) + 1; }

    public static void main(String[] arguments) throws Throwable {
        int sum = 0;
        try {
            for (int i = 500; i >= Integer.parseInt(arguments[0]); i--) sum += outer(i);
        } catch (ArithmeticException error) {
            for (StackTraceElement element : error.getStackTrace()) System.out.println(element);
        }
        System.out.println(sum);
    }
}

/** A literal is interned when its instruction first runs, and no sooner. */
class Interning {
    static String step(int i) { return i < 300 ? null : "seen-late"; }

    public static void main(String[] arguments) {
        String made = String.join("-", "seen", "late");
        for (int i = 0; i < 600; i++) {
            if (i == Integer.parseInt(arguments[0])) System.out.println(made.intern() == made);
            if (step(i) == made && i % 100 == 0) System.out.println(i);
        }
    }
}

class Hot {
    static int step(int i) { return i % 3 == 0 ? i / 3 : i ^ 5; }

    public static void main(String[] arguments) {
        long sum = 0;
        for (long i = 0, end = Long.parseLong(arguments[0]); i < end; i++) sum += step((int) i);
        System.out.println(sum);
    }
}
"""

_compiling = threading.Lock()


def _classes() -> dict[str, bytes]:
    with _compiling:
        return _compile()


@cache
def _compile() -> dict[str, bytes]:
    folder = BUILD / "tests" / "stored-code"
    source = folder / "Programs.java"
    done = folder / "done"
    if not done.exists() or source.read_text() != _SOURCE:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        source.write_text(_SOURCE)
        run([HOTSPOT.tool("javac"), "-J-XX:TieredStopAtLevel=1", source.name], folder).require_success()
        done.touch()
    return {path.name: path.read_bytes() for path in folder.glob("*.class")}


class Runs(Cached):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        write_jar(self.directory / "own.jar", _classes())

    def __enter__(self) -> "Runs":
        return self

    def log(self, *arguments: str, path: str = "own.jar") -> str:
        """Requires what HotSpot does, saves the run, and gives what became of stored code and what was compiled."""
        log = Path("code.log")
        command = ["-Xbatch", "-cp", path, *arguments]
        java = [str(self.jdk.tool("java")), f"-Xlog:cache=debug,jit+compilation:file={log}"]
        compare(self.expected(*command), self.run("dewar", "cache", "warm", *java, *command), with_stderr=True)
        return (self.directory / log).read_text()


def _require_line(log: str, method: str, text: str, is_there: bool = True) -> None:
    lines = [line for line in log.splitlines() if f" {method}(" in line]
    is_found = any(re.search(text, line) for line in lines)
    require(is_found == is_there, f"expected {'' if is_there else 'no '}{text!r} for {method} in:\n" + "\n".join(lines))


def _require_only_stored(log: str, method: str) -> None:
    _require_line(log, method, "stored quick code installed")
    _require_line(log, method, r": quick, \d+ \+ \d+ bytes|waits for", is_there=False)


def test_code_is_refused_when_a_class_has_changed(session: Session) -> None:
    with Runs(session) as runs:
        _require_line(runs.log("App", path="app.jar"), "App.work", "installed", is_there=False)
        # The method loads its own classes, so its loop is where stored code comes in.
        log = runs.log("App", path="app.jar")
        _require_line(log, "App.work", r"@\d+: stored quick code installed")
        _require_line(log, "App.work", r": quick, \d+ \+ \d+ bytes", is_there=False)
        for changed in ("Own", "Base", "Callee"):
            write_jar(runs.directory / "app.jar", class_files(changed))
            _require_line(runs.log("App", path="app.jar"), "App.work", "stored quick code refused by")
        # The version for the first program has been kept.
        write_jar(runs.directory / "app.jar", class_files())
        _require_line(runs.log("App", path="app.jar"), "App.work", "stored quick code installed")


def test_code_is_stored_again_after_any_number_of_edits(session: Session) -> None:
    files = class_files()
    with Runs(session) as runs:
        java = (str(runs.jdk.tool("java")), "-Xbatch", "-cp", "app.jar", "App")
        for edit in range(15):
            renamed = files["Callee.class"].replace(b"App.java", b"App.ja%02d" % edit)
            write_jar(runs.directory / "app.jar", {**files, "Callee.class": renamed})
            runs.run("dewar", "cache", "warm", *java).require_success()
        _require_line(runs.log("App", path="app.jar"), "App.work", "stored quick code installed")


def test_a_subclass_appears(session: Session) -> None:
    with Runs(session) as runs:
        runs.log("Hierarchy", "never")
        _require_line(runs.log("Hierarchy", "after"), "Hierarchy.sum", "stored quick code installed")
    shutil.rmtree(runs.home)
    with Runs(session) as runs:
        runs.log("Hierarchy", "never")
        _require_line(runs.log("Hierarchy", "before"), "Hierarchy.sum", "refused by Assumption of Shape")


def test_the_collector_changes(session: Session) -> None:
    """Only G1 has a barrier of its own, and its code is kept beside the others'."""
    with Runs(session) as runs:
        program = ("-XX:-Inline", "Order", "first")
        runs.log(*program)
        _require_line(runs.log("-XX:+UseG1GC", *program), "Order.step", "installed", is_there=False)
        for collector in ("Serial", "G1", "Parallel"):
            _require_only_stored(runs.log(f"-XX:+Use{collector}GC", *program), "Order.step")


def test_initialisation_keeps_its_order_and_its_values(session: Session) -> None:
    with Runs(session) as runs:
        first, later = (("-XX:-Inline", "Order", when) for when in ("first", "later"))
        runs.log(*first)
        _require_only_stored(runs.log("-Dstep=7", *first), "Order.step")
        _require_line(runs.log(*later), "Order.step", "waits for ClassConstant of Order: Settings")
        _require_only_stored(runs.log(*later), "Order.step")
        shutil.rmtree(runs.home)
        runs.log(*first)
        _require_line(runs.log("-Dloud=true", *first), "Order.step", "refused by Field of Settings: LOUD")


def test_a_loader_of_the_program_is_asked_for_nothing_early(session: Session) -> None:
    with Runs(session) as runs:
        runs.log("Watcher", "LateSites")
        _require_line(runs.log("Watcher", "LateSites"), "LateSites.step", "stored quick code installed")


def test_a_folder_is_not_read_early(session: Session) -> None:
    with Runs(session) as runs:
        write_folder(runs.directory / "classes", _classes())
        for name, changed in (("1.class", ""), ("2.class", "Callee")):
            (runs.directory / name).write_bytes(class_files(changed)["Callee.class"])
        runs.log("Rewriter", "1.class", path="classes")
        _require_line(runs.log("Rewriter", "2.class", path="classes"), "Rewriter.step", "stored quick code installed")


def test_a_jar_is_not_read_early(session: Session) -> None:
    with Runs(session) as runs:
        (runs.directory / "patch.class").write_bytes(class_files("Callee")["Callee.class"])
        _require_line(runs.log("Patcher"), "Patcher.step", "wanted for the next run")
        runs.log("Patcher", "patch.class")


def test_a_literal_is_not_interned_early(session: Session) -> None:
    with Runs(session) as runs:
        runs.log("-XX:-Inline", "Interning", "400")
        for moment in ("400", "200"):
            _require_only_stored(runs.log("-XX:-Inline", "Interning", moment), "Interning.step")


def test_twin_classes_are_told_apart(session: Session) -> None:
    with Runs(session) as runs:
        runs.log("Twins", "twin")
        _require_only_stored(runs.log("Twins", "twin"), "Twins.ask")
        _require_line(runs.log("Twins", "same"), "Twins.ask", "refused by IsSubtype of Counter")
        # The code for one class meets the other.
        _require_line(runs.log("Twins", "twin"), "Twins.ask", "stored quick code installed")


def test_stored_code_deoptimises_into_methods_that_never_ran(session: Session) -> None:
    with Runs(session) as runs:
        runs.log("Traces", "1")
        _require_line(runs.log("Traces", "0"), "Traces.outer", "stored quick code installed")


def test_other_options_make_other_code(session: Session) -> None:
    with Runs(session) as runs:
        runs.log("Order", "first")
        _require_line(runs.log("-XX:-Inline", "Order", "first"), "Order.step", "installed", is_there=False)
        _require_only_stored(runs.log("-Xmx16m", "Order", "first"), "Order.step")


def test_full_code_is_stored_and_gives_way_when_it_stays_hot(session: Session) -> None:
    with Runs(session) as runs:
        for _ in range(3):
            log = runs.log("Hot", "2000000")
        _require_line(log, "Hot.main", "stored full code installed")
        _require_line(log, "Hot.main", r": (profiling|full), ", is_there=False)
        _require_line(runs.log("Hot", "30000000"), "Hot.main", r": full, ")


def test_vector_code_is_stored_and_needs_its_processor(session: Session) -> None:
    session.write(
        "Sums.java",
        """public class Sums {
            static void add(int[] sums) { for (int i = 0; i < sums.length; i++) sums[i] += 3; }
            public static void main(String[] arguments) {
                int[] sums = new int[40];
                for (int i = 0; i < 30_000; i++) add(sums);
                System.out.println(sums[39]);
            }
        }""",
    )
    session.hotspot("javac", "Sums.java")
    with Runs(session) as runs:
        for _ in range(3):
            log = runs.log("-XX:-Inline", "Sums", path=".")
        _require_line(log, "Sums.add", "stored full code installed")
        log = runs.log("-XX:-Inline", "-XX:UseAVX=0", "Sums", path=".")
        _require_line(log, "Sums.add", "stored full code installed", is_there=False)
