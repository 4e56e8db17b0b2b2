"""What users see when a program cannot start, or the VM crashes."""

import signal

from harness.sessions import Session, expect


def test_main_class(session: Session) -> None:
    session.write("NoMain.java", "class NoMain {}")
    session.hotspot("javac", "NoMain.java")
    session.write("Garbage.class", "not a class file")
    for name in ("Missing", "NoMain", "Garbage"):
        session.same("java", name, status=1)


def test_jar(session: Session) -> None:
    session.write("corrupt.jar", "not a zip file")
    session.hotspot("jar", "cf", "plain.jar", "corrupt.jar")
    for name in ("missing.jar", "corrupt.jar", "plain.jar"):
        session.same("java", "-jar", name, status=1)


def test_unknown_option(session: Session) -> None:
    for option in ("-Xno-such-option", "--no-such-option", "-XX:+NoSuchOption", "-XX:UseSerialGC", "-Xmx1z"):
        session.same("java", option, "-version", status=1)
    expect(session.run("java", "-XX:+UseSerialGc", "-version"), 1, stderr="Did you mean '(+/-)UseSerialGC'?")
    expect(session.run("java", "-XX:+NoSuchOption", "-XX:+IgnoreUnrecognizedVMOptions", "-version"), 0)


def test_unimplemented_option(session: Session) -> None:
    for option in ("-agentlib:jdwp=help", "-XX:+HeapDumpAfterFullGC"):
        expect(session.run("java", option, "-version"), 1, stderr=f"Dewar does not implement the option {option}")


def test_crash_report(session: Session) -> None:
    session.write(
        "Crash.java",
        """public class Crash {
            public static void main(String[] arguments) throws Exception {
                var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
                field.setAccessible(true);
                ((sun.misc.Unsafe) field.get(null)).putInt(0, 0);
            }
        }""",
    )
    session.hotspot("javac", "Crash.java")
    outcome = session.run("java", "Crash")
    for part in ("SIGSEGV", "Crash.main", "libjvm.so"):
        expect(outcome, -signal.SIGABRT, stderr=part)
