"""The ways to name a program, and the JDK's own tools."""

from harness.cases import ROOT
from harness.processes import Failure
from harness.sessions import Session, expect

_MAIN = """package app;
public class Main {
    public static void main(String[] arguments) {
        System.out.println(Main.class.getModule().getName() + " " + String.join("|", arguments));
        System.exit(arguments.length);
    }
}
"""


def _compile_main(session: Session) -> None:
    session.write("app/Main.java", _MAIN)
    session.hotspot("javac", "-d", "classes", "app/Main.java")


def test_class_path(session: Session) -> None:
    _compile_main(session)
    expect(session.same("java", "-cp", "missing:classes", "app.Main", "a b", "é", status=2), 2, "null a b|é")
    session.same("java", "app.Main", environment={"CLASSPATH": "classes"})
    session.same("java", "-Xbootclasspath/a:classes", "app.Main")
    session.write("arguments", "-cp classes app.Main one")
    session.same("java", "@arguments", status=1)


def test_jar(session: Session) -> None:
    _compile_main(session)
    session.hotspot("jar", "cfe", "app.jar", "app.Main", "-C", "classes", ".")
    session.same("java", "-jar", "app.jar")
    session.same("java", "-cp", "*", "app.Main")


def test_modules(session: Session) -> None:
    session.write("src/app/module-info.java", "module app { requires lib; }")
    session.write("src/app/app/Main.java", _MAIN.replace("Main.class", "lib.Library.class"))
    session.write("src/lib/module-info.java", "module lib { exports lib; }")
    session.write("src/lib/lib/Library.java", "package lib; public class Library {}")
    session.hotspot("javac", "-d", "modules", "--module-source-path", "src", "-m", "app,lib")
    expect(session.same("java", "-p", "modules", "-m", "app/app.Main"), 0, "lib")
    session.same("java", "-p", "modules/lib", "--add-modules", "lib", "-cp", "modules/app", "app.Main")
    # Several `requires` would come in an order that each run draws afresh.
    session.same("java", "-p", "modules", "--describe-module", "lib")
    session.same("java", "-p", "modules", "-m", "absent/app.Main", status=1)


def test_source_file(session: Session) -> None:
    expect(session.run("java", str(ROOT / "examples" / "Hello.java")), 0, "Hello from Dewar")
    session.write("Broken.java", "class Broken { int number = true; }")
    session.same("java", "Broken.java", status=1)


def test_tools(session: Session) -> None:
    _compile_main(session)
    session.run("javac", "-d", "ours", "app/Main.java").require_success()
    ours, theirs = ((session.directory / folder / "app/Main.class").read_bytes() for folder in ("ours", "classes"))
    if ours != theirs:
        raise Failure("javac wrote a different class file")
    session.run("jar", "cfe", "app.jar", "app.Main", "-C", "ours", ".").require_success()
    session.same("java", "-jar", "app.jar")
    session.same("jar", "tf", "app.jar")
    expect(session.same("javap", "-c", "-cp", "app.jar", "app.Main"), 0, "invokedynamic")
    expect(session.run("javac", "-J-showversion", "--version"), 0, "javac 17", "Dewar")


def test_hotspot_is_out_of_reach(session: Session) -> None:
    for choice in ("-server", "-client"):
        expect(session.run("java", choice, "-version"), 0, stderr="Dewar")
    expect(session.run("java", "-zero", "-version"), 1, stderr="Unrecognized option: -zero")
