"""The limits that the system, or the command line, sets on a process."""

import os

from harness.sessions import Session, expect


def test_machine_size(session: Session) -> None:
    session.write(
        "Size.java",
        """public class Size {
            public static void main(String[] arguments) {
                Runtime runtime = Runtime.getRuntime();
                System.out.println(runtime.availableProcessors() + " processors, " + (runtime.maxMemory() >> 20) + " MB");
            }
        }""",
    )
    session.hotspot("javac", "Size.java")
    machine = ("-XX:ActiveProcessorCount=7", "-XX:MaxRAM=2g")
    expect(session.run("java", *machine, "Size"), 0, stdout="7 processors, 512 MB")
    expect(session.run("java", *machine, "-XX:MaxRAMPercentage=12.5", "Size"), 0, stdout="7 processors, 256 MB")
    expect(session.run_under(["taskset", "-c", str(min(os.sched_getaffinity(0)))], "java", "Size"), 0, "1 processors")


def test_permanent_generation(session: Session) -> None:
    session.write(
        "Hoard.java",
        """public class Hoard extends ClassLoader {
            public static void main(String[] arguments) throws Exception {
                byte[] bytes = java.nio.file.Files.readAllBytes(java.nio.file.Path.of("Hoard.class"));
                var classes = new java.util.ArrayList<Class<?>>();
                try {
                    for (;;) classes.add(new Hoard().defineClass(null, bytes, 0, bytes.length));
                } catch (OutOfMemoryError error) {
                    classes.clear();
                    System.out.println(error.getMessage() + ", then " + new Hoard().defineClass(null, bytes, 0, bytes.length));
                }
            }
        }""",
    )
    session.hotspot("javac", "Hoard.java")
    expect(session.run("java", "-XX:PermSize=8m", "-XX:MaxPermSize=16m", "Hoard"), 0, "Metaspace, then class Hoard")


def test_native_threads(session: Session) -> None:
    """The program lowers its own limit on address space, which unlike the one on processes binds root too."""
    session.write(
        "Crowd.java",
        """import java.nio.file.*;
        import java.util.*;
        import java.util.concurrent.Semaphore;

        public class Crowd {
            public static void main(String[] arguments) throws Exception {
                long size = Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[0]) * 4096;
                String limit = "--as=" + (size + (1L << 30));
                new ProcessBuilder("prlimit", "--pid=" + ProcessHandle.current().pid(), limit).start().waitFor();
                for (int round = 1; round <= 2; round++) {
                    Semaphore release = new Semaphore(0);
                    List<Thread> threads = new ArrayList<>();
                    try {
                        while (threads.size() < 2000) {
                            threads.add(new Thread(release::acquireUninterruptibly));
                            threads.get(threads.size() - 1).start();
                        }
                    } catch (OutOfMemoryError error) {
                        release.release(threads.size());
                        for (Thread thread : threads) thread.join();
                        Thread.State state = threads.get(threads.size() - 1).getState();
                        System.out.println(round + " " + (threads.size() > 2) + " " + state + " " + error.getMessage());
                    }
                }
            }
        }""",
    )
    session.hotspot("javac", "Crowd.java")
    message = "unable to create native thread: possibly out of memory or process/resource limits reached"
    outcome = session.run("java", "Crowd")
    for round_number in (1, 2):
        expect(outcome, 0, stdout=f"{round_number} true NEW {message}")


def test_first_use_at_the_end_of_the_stack(session: Session) -> None:
    """A class that is first needed while an overflow is being handled must not be left unusable."""
    session.write(
        "Edge.java",
        """public class Edge {
            static int depth(int levels) { return levels == 0 ? 0 : 1 + depth(levels - 1); }

            static class Late { static final int VALUE = depth(20); }

            static int descend() {
                try {
                    return descend();
                } catch (StackOverflowError error) {
                    return Late.VALUE;
                }
            }

            public static void main(String[] arguments) { System.out.println("value " + descend()); }
        }""",
    )
    session.hotspot("javac", "Edge.java")
    for mode in ("-Xmixed", "-Xint"):
        expect(session.run("java", mode, "-Xss256k", "Edge"), 0, stdout="value 20")
