"""The ways in which a program ends, and the signals that it may get."""

from harness.processes import Failure
from harness.sessions import Session, expect

_PROGRAM = """
public class Life {
    static void forever() {
        for (;;) java.util.concurrent.locks.LockSupport.park();
    }

    static void signal(String name) throws Exception {
        new ProcessBuilder("sh", "-c", "kill -" + name + " " + ProcessHandle.current().pid()).start().waitFor();
    }

    static Thread start(String name, boolean daemon, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(daemon);
        thread.start();
        return thread;
    }

    static void dump() throws Exception {
        var output = java.nio.file.Path.of("/proc/self/fd/1");
        var first = new StringBuilder();
        var second = new java.util.ArrayList<>();
        Thread other;
        synchronized (first) {
            other = start("contender", true, () -> { synchronized (second) { synchronized (first) {} } });
            while (other.getState() != Thread.State.BLOCKED) Thread.yield();
            signal("QUIT");
            while (!java.nio.file.Files.readString(output).contains("waiting to lock")) Thread.sleep(5);
        }
    }

    public static void main(String[] arguments) throws Exception {
        Runtime runtime = Runtime.getRuntime();
        runtime.addShutdownHook(new Thread(() -> {
            System.out.println("hook");
            if (arguments[0].equals("halt-in-hook")) runtime.halt(9);
        }));
        start("spinner", true, () -> { for (;;) {} });
        start("sleeper", true, Life::forever);
        Thread main = Thread.currentThread();
        switch (arguments[0]) {
            case "return" -> start("worker", false, () -> {
                while (main.isAlive()) Thread.yield();
                System.out.println("worker");
            });
            case "throw" -> throw new IllegalStateException("from main");
            case "throw-in-worker" -> start("worker", false, () -> { throw new IllegalStateException("from worker"); });
            case "throw-in-handler" -> {
                main.setUncaughtExceptionHandler((thread, thrown) -> { throw new Error(); });
                throw new IllegalStateException();
            }
            case "exit", "halt-in-hook" -> {
                start("worker", false, () -> System.exit(7));
                forever();
            }
            case "halt" -> runtime.halt(8);
            case "dump" -> dump();
            default -> {
                signal(arguments[0]);
                forever();
            }
        }
    }
}
"""


def _prepare(session: Session) -> None:
    session.write("Life.java", _PROGRAM)
    session.hotspot("javac", "Life.java")


def test_endings(session: Session) -> None:
    _prepare(session)
    endings = {"return": 0, "throw": 1, "throw-in-worker": 0, "throw-in-handler": 1, "exit": 7, "halt": 8}
    for ending, status in {**endings, "halt-in-hook": 9}.items():
        session.same("java", "Life", ending, status=status)


def test_signals(session: Session) -> None:
    _prepare(session)
    for name, status in {"TERM": 143, "INT": 130, "HUP": 129}.items():
        expect(session.run_under(["env", "--default-signal"], "java", "Life", name), status, stdout="hook")
    outcome = session.run("java", "-Xrs", "Life", "TERM")
    if outcome.status != -15 or outcome.stdout:
        raise Failure(f"with -Xrs the signal should end the process at once\n{outcome.describe()}")


def test_thread_dump(session: Session) -> None:
    _prepare(session)
    for biasing in ("-XX:+UseBiasedLocking", "-XX:-UseBiasedLocking"):
        outcome = session.run("java", biasing, "Life", "dump")
        threads = {part.split('"')[1]: part for part in outcome.stdout.split("\n\n") if part.startswith('"')}
        for name, relation, lock in (
            ("main", "locked", "java.lang.StringBuilder"),
            ("contender", "locked", "java.util.ArrayList"),
            ("contender", "waiting to lock", "java.lang.StringBuilder"),
        ):
            if not any(f"- {relation} <" in line and lock in line for line in threads.get(name, "").splitlines()):
                raise Failure(f"{name} is not shown as {relation} a {lock}\n{outcome.describe()}")
        expect(outcome, 0, stdout="hook")
