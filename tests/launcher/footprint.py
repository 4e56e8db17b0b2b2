"""Threads and classes that come and go leave resident memory flat."""

import json

from harness.processes import Failure
from harness.sessions import Session

# Prints the resident kilobytes after each tenth of the given number of threads, and of each kind of class.
_PROGRAM = """
import java.lang.invoke.*;
import java.nio.file.*;
import java.util.concurrent.Callable;
import java.util.function.IntUnaryOperator;

public class Footprint extends ClassLoader {
    public static class Work implements IntUnaryOperator {
        @Override
        public int applyAsInt(int value) { return value * 31 + 7; }
    }

    static int calls;

    /** Now and then a class is hot enough to be compiled. */
    static Object use(Object function) {
        for (int i = calls++ % 16 == 0 ? 3000 : 1; i > 0; i--) ((IntUnaryOperator) function).applyAsInt(i);
        return function;
    }

    static long residentKilobytes() throws Exception {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) * 4;
    }

    static void measure(String label, int count, Callable<?> step) throws Exception {
        long[] samples = new long[10];
        for (int sample = 0; sample < samples.length; sample++) {
            for (int i = 0; i < count / samples.length; i++) step.call();
            System.gc();
            samples[sample] = residentKilobytes();
        }
        System.out.println(label + ": " + java.util.Arrays.toString(samples));
    }

    public static void main(String[] args) throws Throwable {
        int count = Integer.parseInt(args[0]);
        byte[] bytes = Footprint.class.getResourceAsStream("Footprint$Work.class").readAllBytes();
        measure("threads", count, () -> {
            Thread thread = new Thread(() -> { synchronized (bytes) { bytes.notify(); } });
            thread.start();
            thread.join();
            return thread;
        });
        measure("loaders", count,
                () -> use(new Footprint().defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance()));
        measure("hidden classes", count,
                () -> use(MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass().getConstructor().newInstance()));

        byte[] host = Footprint.class.getResourceAsStream("Footprint$Host.class").readAllBytes();
        measure("lambdas", count,
                () -> use(new Footprint().defineClass(null, host, 0, host.length).getField("FUNCTION").get(null)));
    }

    public static class Host {
        public static final IntUnaryOperator FUNCTION = value -> value + 1;
    }
}
"""


def test_churn(session: Session) -> None:
    session.write("Footprint.java", _PROGRAM)
    session.hotspot("javac", "Footprint.java")
    outcome = session.run("java", "-Xmn2m", "Footprint", "6000").require_success()
    series = [json.loads(line.partition(": ")[2]) for line in outcome.stdout.splitlines()]
    # 3000 come and go between the samples compared, so this finds a leak of 500 bytes each.
    if len(series) != 4 or any(min(samples[8:]) - max(samples[3:5]) > 1500 for samples in series):
        raise Failure(f"resident memory grows\n{outcome.describe()}")
