"""`dewar layout` says what a running program finds."""

import json
from typing import Any

from harness.sessions import Session, expect
from launcher._browser import Browser

_SHAPES = """
package p;
public class Shapes {
    static class Base { byte flag; long wide; }
    static class Derived extends Base {
        static int count; static { System.out.println("initialised"); }
        short small; Object next; double real; int größe; }
    public static void main(String[] arguments) throws Exception {
        var holder = sun.misc.Unsafe.class.getDeclaredField("theUnsafe"); holder.setAccessible(true);
        var unsafe = (sun.misc.Unsafe) holder.get(null);
        for (Class<?> type = Derived.class; type != null; type = type.getSuperclass()) {
            for (var field : type.getDeclaredFields()) System.out.println(field.getName() + " " +
                (field.getName() == "count" ? unsafe.staticFieldOffset(field) : unsafe.objectFieldOffset(field)));
        } } }
"""


def _layouts(session: Session, *words: str) -> Any:
    return json.loads(session.run("dewar", "layout", "--json", *words).require_success().stdout)


def test_offsets(session: Session) -> None:
    session.write("p/Shapes.java", _SHAPES)
    session.hotspot("javac", "-encoding", "UTF-8", "-d", "my classes", "p/Shapes.java")
    session.hotspot("jar", "cf", "my classes/shapes.jar", "-C", "my classes", "p")
    found = session.run("java", "-cp", "my classes", "p.Shapes").require_success().stdout
    for path, name in (("my classes", "p.Shapes$Derived"), ("absent:my classes/*", "p.Shapes.Derived")):
        (layout,) = _layouts(session, "-cp", path, name)
        fields = [part for part in layout["parts"] if part["kind"] == "field"] + layout["statics"]
        assert sorted(f"{field['name']} {field['offset']}" for field in fields) == sorted(found.splitlines())
        ends = [part["offset"] + part["size"] for part in layout["parts"]]
        assert [part["offset"] for part in layout["parts"]] + [layout["size"]] == [0, *ends]
        assert (layout["size"], layout["padding"]) == (40, 5)
    text = session.run("dewar", "layout", "p.Shapes.Base", environment={"CLASSPATH": "my classes"})
    expect(text, 0, "     8       8  long Shapes$Base.wide\n")
    expect(text, 0, "Size: 24 bytes (8 of header, 9 of data, 7 of padding)")


def test_what_reflection_hides(session: Session) -> None:
    cell = "java.util.concurrent.atomic.Striped64.Cell"
    module, contended, array, matrix = _layouts(session, "java.lang.Module", cell, "short[5]", "java.lang.String[3][]")
    assert {("injected", "record"), ("field", "loader")} <= {(part["kind"], part["name"]) for part in module["parts"]}
    assert (contended["padding"], array["size"], array["padding"], matrix["size"]) == (256, 32, 10, 32)
    (aligned,) = _layouts(session, "--vm-options", "-XX:ObjectAlignmentInBytes=32", "java.lang.Object")
    assert (aligned["size"], aligned["alignment"]) == (32, 32)
    expect(session.run("dewar", "layout", "java.util.List"), 0, "is an interface")


def test_bad_input(session: Session) -> None:
    session.write("Broken.class", "not a class")
    for words, status, message in (
        ("", 2, "needs a class"),
        ("p.Absent", 1, "cannot load p.Absent: java.lang.ClassNotFoundException: p.Absent"),
        ("Broken", 1, "ClassFormatError"),
        ("-o Broken.class int[1]", 2, "exists and is not a page"),
        ("int", 1, "try int[1]"),
        ("int[many]", 1, "is not an array such as"),
        ("--vm-options -XX:+Absent int[1]", 1, "Unrecognized VM option"),
    ):
        expect(session.run("dewar", "layout", *words.split()), status, stderr=message)


def test_page(session: Session) -> None:
    """A class file may give a field a name that is markup."""
    markup = "<img src=x onerror=alert(1)>"
    session.write("Odd.java", f"class Odd {{ long {'x' * len(markup)}; byte last; }}")
    session.hotspot("javac", "Odd.java")
    file = session.directory / "Odd.class"
    file.write_bytes(file.read_bytes().replace(b"x" * len(markup), markup.encode()))
    session.run("dewar", "layout", "Odd", "long[1000000]", "-o", "page.html").require_success()
    with Browser() as browser:
        browser.open(session.directory / "page.html")
        assert markup in browser.text(".field") and "24 bytes, of which 7 are padding" in browser.text()
        assert "16–8000015" in browser.text()
        wide, narrow = browser.evaluate("[...document.querySelectorAll('.field')].map(cell => cell.offsetWidth)")
        assert 7 < wide / narrow < 9
