"""JaCoCo measures a program's coverage, and Byte Buddy attaches itself and changes classes that are hot."""

import zipfile

from systems.site import Site, System, require

_JARS = "/usr/share/java"


def _jacoco(site: Site) -> None:
    zipfile.ZipFile(f"{_JARS}/org.jacoco.agent.jar").extract("jacocoagent.jar", site.directory)
    class_path = site.compile("Coverage", ":".join(f"{_JARS}/{name}.jar" for name in ("org.jacoco.core", "asm-all")))
    site.tool("java", "-cp", class_path, "Coverage$Subject")  # Leaves the uninstrumented class in the cache.
    with site.timed("run with the agent"):
        site.tool("java", "-javaagent:jacocoagent.jar=destfile=coverage.exec", "-cp", class_path, "Coverage$Subject")
    report = site.tool("java", "-cp", class_path, "Coverage", "coverage.exec").stdout
    require(report == "<init> 0/0\nboth 2/2\nhalf 1/2\nmain 2/2\nnever 0/2\n", f"the branches covered are:\n{report}")


def _byte_buddy(site: Site) -> None:
    jars = ("byte-buddy", "byte-buddy-agent", "asm-all")
    class_path = site.compile("Advised", ":".join(f"{_JARS}/{name}.jar" for name in jars))
    with site.timed("attach, advise and reset"):
        output = site.tool("java", "-cp", class_path, "Advised").stdout
    require(output == "1000000 7\n3000000 21\n1000000 7\n", f"the program printed:\n{output}")


SYSTEMS = (System("jacoco", _jacoco, ["libjacoco-java"]), System("byte-buddy", _byte_buddy, ["libbyte-buddy-java"]))
