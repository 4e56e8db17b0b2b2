"""Options that programs can observe."""

import re

from harness.cases import HOTSPOT
from harness.sessions import Session, expect


def _compile(session: Session, statements: str) -> None:
    session.write("p/Main.java", f"package p; class Main {{ public static void main(String[] a) {{ {statements} }} }}")
    session.hotspot("javac", "p/Main.java")


def test_properties(session: Session) -> None:
    _compile(session, "for (String key : a) System.out.println(System.getProperty(key));")
    keys = ["p.Main", "a", "b", "c"]
    expect(session.same("java", "-Da=1", "-Da=x=é", "-Db", *keys), 0, "x=é\n\nnull\n")
    session.same("java", "-Db=line", *keys, environment={"JAVA_TOOL_OPTIONS": "-Da='x  y' -Db=tool"})
    session.same("java", "-Db=line", *keys, environment={"_JAVA_OPTIONS": "-Db=last", "JDK_JAVA_OPTIONS": "-Dc=3"})
    session.write("options", "-Da=file\n-Db=file")
    session.same("java", "-XX:VMOptionsFile=options", "-Db=line", *keys)


def test_assertions(session: Session) -> None:
    _compile(session, 'System.out.println(java.util.Timer.class.desiredAssertionStatus()); assert false : "on";')
    for flags in ("-ea", "-ea:p...", "-ea:p.Main", "-da:p... -ea:p.Main"):
        session.same("java", *flags.split(), "p.Main", status=1)
    for flags in ("-da", "-esa", "-ea -da:p...", "-ea:...", "-ea:q... -ea:java.util..."):
        session.same("java", *flags.split(), "p.Main")


def test_add_opens(session: Session) -> None:
    _compile(session, "for (var f : Integer.class.getDeclaredFields()) System.out.println(f.trySetAccessible());")
    expect(session.same("java", "p.Main"), 0, "false")
    session.same("java", "--add-opens", "java.base/java.util=ALL-UNNAMED", "p.Main")
    session.same("java", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "p.Main")


def test_machine_size(session: Session) -> None:
    _compile(session, "System.out.println(Runtime.getRuntime().availableProcessors());")
    session.same("java", "p.Main")
    expect(session.run("java", "-XX:ActiveProcessorCount=7", "p.Main"), 0, "7\n")
    sized = session.run("java", "-XX:MaxRAM=1g", "-XX:MaxRAMPercentage=50", "-XX:+PrintCommandLineFlags", "p.Main")
    expect(sized, 0, "-XX:MaxHeapSize=536870912 ")


def test_verbose_class(session: Session) -> None:
    _compile(session, "")
    expect(session.run("java", "-verbose:class", "p.Main"), 0, "s][info][class,load] p.Main source: ")


def test_exceptions_and_translations_are_logged(session: Session) -> None:
    _compile(session, "try { a[0] = null; } catch (RuntimeException e) {}")
    outcome = session.run("java", "-Xlog:exceptions,interpreter", "p.Main")
    error = "java.lang.ArrayIndexOutOfBoundsException: Index 0 out of bounds for length 0"
    main = "p.Main.main([Ljava/lang/String;)V"
    for line in (f"Translating {main}", f"Raised by the VM: {error}", f"Caught in {main}: {error}"):
        expect(outcome, 0, f"] {line}\n")


def test_hotspot_tuning_is_accepted(session: Session) -> None:
    """Every option that HotSpot has switched off, or set to 0 or to nothing, is known by name and type."""
    unlock = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+UnlockExperimentalVMOptions"]
    table = Session(HOTSPOT, session.directory).run("java", *unlock, "-XX:+PrintFlagsFinal", "-version")
    rows = re.findall(r"^ *\w+ (\w+) += (false|0|) +\{", table.require_success().stdout, re.MULTILINE)
    assert len(rows) > 200
    flags = [f"-XX:-{name}" if value == "false" else f"-XX:{name}={value}" for name, value in rows]
    expect(session.run("java", *flags, "-version"), 0)
    expect(session.run("java", "-XX:+UseZGC", "-XX:MaxGCPauseMillis=20", "-version"), 0, stderr="default collector")


def test_huge_heap(session: Session) -> None:
    _compile(session, "System.out.println(Runtime.getRuntime().maxMemory() >> 30);")
    expect(session.run("java", "-Xmx31g", "p.Main"), 0, "31\n")
    expect(session.run("java", "-Xms64g", "-Xmx64g", "p.Main"), 0, "64\n")
    expect(session.run("java", "-Xmx1t", "-Xmn20g", "p.Main"), 0, "236\n", "the ceiling is 241664 MB")
    expect(session.run("java", "-Xmx26g", "-Xmn12g", "p.Main"), 0, "26\n")
