"""The options that steer the compiler, and those that show its work."""

import re
from pathlib import Path

from harness.processes import Failure, Outcome
from harness.sessions import Session, expect

_HOT = """public class Hot {
    static int square(int x) { return x * x + Integer.bitCount(x); }
    static int twice(int x) { return square(x) + square(x + 1); }
    public static void main(String[] arguments) {
        long sum = 0;
        for (int i = 0; i < Integer.parseInt(arguments[0]); i++) sum += twice(i);
        System.out.println("sum " + sum);
        if (arguments.length > 1) System.out.println("pid " + ProcessHandle.current().pid());
    }
}"""


def _prepare(session: Session) -> None:
    session.write("Hot.java", _HOT)
    session.hotspot("javac", "-XDstringConcat=inline", "Hot.java")


def _run(session: Session, *flags: str, calls: int = 5000) -> Outcome:
    return session.run("java", "-Xbatch", *flags, "Hot", str(calls)).require_success()


def _require(outcome: Outcome, *patterns: str, absent: str | None = None) -> None:
    missing = [pattern for pattern in patterns if not re.search(pattern, outcome.stdout, re.MULTILINE)]
    if missing or (absent is not None and re.search(absent, outcome.stdout, re.MULTILINE)):
        raise Failure(f"expected {missing} and no {absent!r}\n{outcome.describe()}")


def test_print_compilation(session: Session) -> None:
    _prepare(session)
    flag = "-XX:+PrintCompilation"
    method, loop = r"^ +\d+ Hot\.twice\(I\)I: .*\d+ \+ \d+ bytes, \d+ us$", r"Hot\.main\S* @\d+: "
    _require(_run(session, flag), method, "^sum 83333394613$")
    _require(_run(session, flag, calls=20_000), loop)
    _require(_run(session, flag, calls=100), absent="Hot")
    _require(_run(session, flag, "-XX:CompileThreshold=50", "-XX:CompileOnly=Hot::twice", calls=100), method)
    _require(_run(session, flag, "-XX:-UseOnStackReplacement", calls=20_000), method, absent=loop)
    _require(_run(session, flag, "-XX:CompileOnly=Hot::square"), "Hot.square", absent="Hot.twice|java.lang")
    _require(_run(session, flag, "-XX:CompileExclude=*::sq*"), method, absent="Hot.square")
    _require(_run(session, flag, "-Xint"), absent="bytes")
    _require(_run(session, flag, "-Xcomp", calls=1), method)


def test_print_ir(session: Session) -> None:
    _prepare(session)
    flag = "-XX:PrintIR=Hot::twice"
    steps = [rf"^--- Hot\.twice\(I\)I after {step}" for step in ("building", "number_values")]
    _require(_run(session, flag), *steps, "Multiply", "Return", absent=r"--- Hot\.square|CallDirect")
    _require(_run(session, flag, "-XX:-Inline"), r"CallDirect Hot\.square", absent="Multiply")
    _require(_run(session, flag, "-XX:-UseIntrinsics"), "Multiply", absent="CountBits")
    _require(_run(session, flag, "-XX:DisablePasses=number_values"), steps[0], absent=steps[1])


def test_print_machine_code(session: Session) -> None:
    _prepare(session)
    outcome = _run(session, "-XX:PrintMachineCode=Hot::square")
    _require(outcome, r"^--- Hot\.square\(I\)I", r"\bimul\b", r"\bret\b", absent=r"--- Hot\.twice")


def test_perf_map(session: Session) -> None:
    _prepare(session)
    outcome = session.run("java", "-Xbatch", "-XX:+WritePerfMap", "Hot", "5000", "pid")
    expect(outcome, 0, stdout="pid ")
    path = Path(f"/tmp/perf-{outcome.stdout.split()[-1]}.map")
    text = path.read_text()
    path.unlink()
    if not re.fullmatch(r"([0-9a-f]+ [0-9a-f]+ \S.*\n)+", text) or " Hot.twice(I)I" not in text:
        raise Failure(f"{path} holds\n{text}")


def test_deoptimization_log(session: Session) -> None:
    session.write(
        "Surprise.java",
        """public class Surprise {
            static int length(int[] array) { return array.length; }
            public static void main(String[] arguments) {
                for (int i = 0; i < 20_000; i++) {
                    try {
                        length(i < 5000 ? new int[1] : null);
                    } catch (NullPointerException expected) {
                    }
                }
            }
        }""",
    )
    session.hotspot("javac", "Surprise.java")
    flags = ("-Xbatch", "-XX:CompileOnly=Surprise::length", "-Xlog:deoptimization=debug")
    outcome = session.run("java", *flags, "Surprise").require_success()
    # The check soon becomes a branch, so that 15,000 failures do not cost 15,000 deoptimisations.
    if not 0 < outcome.stdout.count("null in Surprise.length") <= 1000:
        raise Failure(outcome.describe())


def test_hot_code_is_profiled_again_as_deep_as_it_inlines(session: Session) -> None:
    steps = "".join(f"x = (x ^ (x >>> {shift})) + {shift};" for shift in range(1, 26))
    session.write(
        "Deep.java",
        """import java.util.function.IntUnaryOperator;
        public class Deep {
            static IntUnaryOperator[] all = {x -> x + 1, x -> x + 2, x -> x + 3, x -> x + 4, x -> x + 5};
            static int shared(IntUnaryOperator step, int x) { STEPS return step.applyAsInt(x); }
            static int caller(int x) { return shared(all[0], x); }
            public static void main(String[] arguments) {
                int x = 0;
                for (int i = 0; i < 50_000; i++) x = shared(all[i % 5], x);
                for (int i = 0; i < 12_000_000; i++) x = caller(x);
            }
        }""".replace("STEPS", steps),
    )
    session.hotspot("javac", "Deep.java")
    flags = ("-Xbatch", "-XX:CompileOnly=Deep::caller,Deep::shared", "-XX:PrintIR=Deep::caller")
    graphs = session.run("java", *flags, "Deep").require_success().stdout.split("--- Deep.caller(I)I after ")
    full = [graph for graph in graphs if graph.startswith("remove_checkpoints")]
    # The callee is too large for the first profile, and its own has seen five classes.
    if ["CallInterface" in graph for graph in full] != [True, False] or "Heat" in full[-1]:
        raise Failure("".join(full))


def test_a_null_receiver_is_learnt_as_null(session: Session) -> None:
    session.write(
        "Receiver.java",
        """public class Receiver {
            static int size(java.util.List<String> list) { return list.size() + list.hashCode(); }
            public static void main(String[] arguments) {
                java.util.List<String> list = new java.util.ArrayList<>();
                for (int i = 0; i < 20_000; i++) {
                    try {
                        size(i < 5000 ? list : null);
                    } catch (NullPointerException expected) {
                    }
                }
            }
        }""",
    )
    session.hotspot("javac", "Receiver.java")
    flags = ("-Xbatch", "-XX:CompileOnly=Receiver::size", "-Xlog:deoptimization=debug")
    outcome = session.run("java", *flags, "Receiver").require_success()
    _require(outcome, "null in Receiver.size", absent="(speculation|cast) in Receiver.size")


def test_a_large_switch_keeps_its_frame_maps(session: Session) -> None:
    """Its code outgrows the first buffer, which is sized by the number of nodes."""
    labels = ", ".join(str(37 * number * number) for number in range(1000))
    session.write(
        "Sparse.java",
        """public class Sparse {
            static int unknown(int x) { return 100 / (x - 37); }
            static int pick(int x) {
                switch (x) {
                    case LABELS: return unknown(x) + x;
                    default: return 1;
                }
            }
            public static void main(String[] arguments) {
                long sum = 0;
                for (int i = 0; i < 30_000; i++) sum += pick(37 * (2 + i % 50) * (2 + i % 50) + i % 2);
                System.out.println(sum);
                try {
                    pick(37);
                } catch (ArithmeticException thrown) {
                    System.out.println(java.util.Arrays.toString(thrown.getStackTrace()));
                }
            }
        }""".replace("LABELS", labels),
    )
    session.hotspot("javac", "Sparse.java")
    session.same("java", "-Xbatch", "Sparse")
    session.same("java", "-Xbatch", "-XX:-Inline", "Sparse")


def test_compilation_resumes_when_a_full_code_cache_has_room_again(session: Session) -> None:
    steps = "".join(f"x = x * {2 * number + 3} ^ x >>> {1 + number % 30};" for number in range(1500))
    session.write(
        "Crowd.java",
        """import java.util.*;
        import java.util.function.IntUnaryOperator;
        public class Crowd extends ClassLoader {
            public static class Large implements IntUnaryOperator {
                public int applyAsInt(int x) { STEPS return x; }
            }
            static int late(int x) { return x * 3 + 1; }
            static void fillAndCall() throws Exception {
                byte[] file = Crowd.class.getResourceAsStream("Crowd$Large.class").readAllBytes();
                List<IntUnaryOperator> all = new ArrayList<>();
                for (int i = 0; i < 100; i++) {
                    Class<?> copy = new Crowd().defineClass(null, file, 0, file.length);
                    all.add((IntUnaryOperator) copy.getConstructor().newInstance());
                    for (int x = 0; x < 20; x++) all.get(i).applyAsInt(x);
                }
                for (int x = 0; x < 100; x++) late(x);
                java.lang.ref.Reference.reachabilityFence(all);
            }
            public static void main(String[] arguments) throws Exception {
                fillAndCall();
                System.gc();
                System.out.println("unloaded");
                for (int x = 0; x < 100; x++) late(x);
            }
        }""".replace("STEPS", steps),
    )
    session.hotspot("javac", "Crowd.java")
    flags = ("-Xbatch", "-XX:ReservedCodeCacheSize=1m", "-XX:CompileThreshold=10", "-XX:+PrintCompilation")
    outcome = session.run("java", *flags, "-XX:CompileOnly=Crowd::late,*Large::apply*", "Crowd").require_success()
    _require(outcome, "the code cache is full", r"^unloaded\n.* Crowd\.late\(I\)I: quick")
