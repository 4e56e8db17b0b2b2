"""What a person uses directly: jshell, and a Swing window on a virtual display."""

from systems.site import Site, System, require

_SNIPPETS = """
record Point(int x, int y) {}
var points = IntStream.range(0, 100_000).mapToObj(i -> new Point(i, i % 7)).toList();
int weight(Point point) { return point.y(); }
long total() { return points.stream().mapToLong(point -> weight(point)).sum(); }
System.out.println(total());
int weight(Point point) { return point.x(); }
System.out.println(total());
System.out.println(System.getProperty("java.vm.name"));
/exit
"""


def _jshell(site: Site) -> None:
    with site.timed("session"):
        output = site.tool("jshell", "-J-Djava.util.prefs.userRoot=.", site.write("session.jsh", _SNIPPETS)).stdout
    expected = f"{sum(i % 7 for i in range(100_000))}\n{sum(range(100_000))}\n{site.vm_name}"
    require(output.startswith(expected), f"jshell printed {output!r}")


def _swing(site: Site) -> None:
    class_path = site.compile("Window")
    # It finds a free display, and has only an abstract socket, which leaves no file.
    display = site.start("xvfb", "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-nolisten", "unix", "-screen", "0", "640x480x24")
    site.environment["DISPLAY"] = ":" + display.await_text(r"^(\d+)\n")[1]
    with site.timed("open, click, type and close"):
        output = site.tool("java", f"-Duser.home={site.directory}", "-cp", class_path, "Window").stdout
    require(output == "red\ngreen\nflask\n", f"the window saw {output!r}")


SYSTEMS = (System("jshell", _jshell), System("swing", _swing, ["openjdk-17-jre", "xvfb", "fonts-dejavu-core"]))
