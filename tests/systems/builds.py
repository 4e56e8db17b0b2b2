"""Maven and Gradle build and test one project of several modules, offline and with forked test JVMs."""

import os
import shutil
import zipfile
from xml.etree import ElementTree

from systems.site import Site, System, require

_MODULES = 3
_TESTS_IN_MODULE = 2

# Module n adds its own sum to that of module n // 2, on which it depends.
_MAIN = """package shop;

public class Part{n} {{
    public static int total() {{ return {earlier} + java.util.stream.IntStream.rangeClosed(1, {n}).map(i -> 2 * i).sum(); }}
}}
"""
_TEST = """package shop;

import static org.junit.Assert.*;

public class Part{n}Test {{
    @org.junit.Test public void adds() {{ assertEquals({total}, Part{n}.total()); }}

    @org.junit.Test public void isForked() {{
        assertTrue(System.getProperty("java.vm.name").startsWith("{vm}"));
        assertEquals("yes", System.getProperty("forked"));
        assertTrue(ProcessHandle.current().info().commandLine().get().contains("-Dforked"));
    }}
}}
"""

# The versions are those that Debian's repository keeps as links to whatever it has.
_PARENT_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>shop</groupId><artifactId>shop</artifactId><version>1</version><packaging>pom</packaging>
<properties>
  <maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target>
  <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding><argLine>-Dforked=yes</argLine>
</properties>
<modules>{modules}</modules>
<dependencies>
  <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version><scope>test</scope></dependency>
</dependencies>
</project>
"""
_MODULE_POM = """<project><modelVersion>4.0.0</modelVersion>
<parent><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version></parent>
<artifactId>part{n}</artifactId><dependencies>{dependency}</dependencies>
</project>
"""
_DEPENDENCY = "<dependency><groupId>shop</groupId><artifactId>part{n}</artifactId><version>1</version></dependency>"

_GRADLE = """subprojects {
    apply plugin: 'java'
    repositories { maven { url 'file:///usr/share/maven-repo' } }
    dependencies {
        def number = name.substring(4).toInteger()
        if (number > 1) compile project(":part${number.intdiv(2)}")
        testCompile 'junit:junit:4.x'
    }
    test { systemProperty 'forked', 'yes' }
}
"""


def _write_sources(site: Site) -> range:
    numbers = range(1, _MODULES * site.size.scale + 1)
    for n in numbers:
        earlier = f"Part{n // 2}.total()" if n > 1 else "0"
        site.write(f"part{n}/src/main/java/shop/Part{n}.java", _MAIN.format(n=n, earlier=earlier))
        total = sum((n >> shift) * ((n >> shift) + 1) for shift in range(n.bit_length()))
        site.write(f"part{n}/src/test/java/shop/Part{n}Test.java", _TEST.format(n=n, total=total, vm=site.vm_name))
    return numbers


def _check_products(site: Site, numbers: range) -> None:
    for n in numbers:
        (report,) = (site.directory / f"part{n}").rglob("TEST-*.xml")
        counts = [ElementTree.parse(report).getroot().get(name) for name in ("tests", "failures", "errors", "skipped")]
        require(counts == [str(_TESTS_IN_MODULE), "0", "0", "0"], f"{report} counts {counts}")
        (jar,) = (site.directory / f"part{n}").rglob("part*.jar")
        require(f"shop/Part{n}.class" in zipfile.ZipFile(jar).namelist(), f"{jar} lacks its class")


def _maven(site: Site) -> None:
    numbers = _write_sources(site)
    site.write("pom.xml", _PARENT_POM.format(modules="".join(f"<module>part{n}</module>" for n in numbers)))
    for n in numbers:
        site.write(f"part{n}/pom.xml", _MODULE_POM.format(n=n, dependency=_DEPENDENCY.format(n=n // 2) if n > 1 else ""))
    settings = site.write("settings.xml", f"<settings><localRepository>{site.directory}/repository</localRepository></settings>")
    shutil.copytree("/usr/share/maven-repo", site.directory / "repository", copy_function=os.symlink)
    maven = ("mvn", "--offline", "--batch-mode", "--show-version", "--threads", "4", "--settings", settings)
    # On any VM, Debian's Surefire sits idle for up to ten seconds after each fork, so the clock would say little.
    with site.timed("build and test, processor time", lambda: os.times().children_user + os.times().children_system):
        output = site.run(*maven, "package").stdout
    require(f"runtime: {site.jdk.home.resolve()}" in output, "Maven runs another VM")
    _check_products(site, numbers)


def _gradle(site: Site) -> None:
    numbers = _write_sources(site)
    site.write("settings.gradle", "".join(f"include 'part{n}'\n" for n in numbers))
    site.write("build.gradle", _GRADLE)
    # The daemon leaves its process group, so its idle time is what bounds it if this script is killed.
    site.write("gradle.properties", "org.gradle.daemon.idletimeout=120000\n")
    gradle = ("gradle", "--offline", "--console=plain", "--gradle-user-home", site.directory / "gradle")
    try:
        with site.timed("build and test, starting the daemon"):
            site.run(*gradle, "build")
        with site.timed("clean, build and test again"):
            site.run(*gradle, "clean", "build")
    finally:
        site.run(*gradle, "--stop")
    _check_products(site, numbers)


_PLUGINS = [f"libmaven-{name}-plugin-java" for name in ("compiler", "jar", "resources")]
SYSTEMS = (System("maven", _maven, ["maven", "junit4", "libsurefire-java", *_PLUGINS]), System("gradle", _gradle, ["gradle", "junit4"]))
