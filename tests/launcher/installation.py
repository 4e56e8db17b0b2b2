"""The packages, the JDK beneath them, and what is generated for readers."""

import gzip
import re
from pathlib import Path

from harness.cases import HOTSPOT, TESTS
from harness.processes import Outcome, run
from harness.sessions import Session, expect

_ROOT = TESTS.parent


def _other_jdk(session: Session, version: str) -> Path:
    """The base JDK under another version."""
    jdk = session.directory / f"jdk {version}"
    jdk.mkdir()
    for entry in HOTSPOT.home.iterdir():
        if entry.name != "release":
            (jdk / entry.name).symlink_to(entry)
    (jdk / "release").write_text(f'JAVA_VERSION="{version}"\n')
    return jdk


def test_packages(session: Session) -> None:
    def run_here(*words: str | Path) -> Outcome:
        return run(words, session.directory, session.jdk.environment, timeout=300)

    made = run_here(_ROOT / "scripts/package", session.jdk.home, session.directory).require_success()
    package, tarball = made.stdout.splitlines()
    run_here("dpkg-deb", "--raw-extract", package, "root").require_success()
    run_here("tar", "--extract", "--file", tarball, "--one-top-level=moved here", "--strip-components=1")
    root, home = session.directory / "root", session.directory / "moved here"
    for each in (root / "usr/lib/jvm/dewar-17-amd64", home):
        shown = run_here(each / "bin/java", "-Xshare:on", "-XshowSettings:properties", "-version")
        expect(shown, 0, stderr=f"java.home = {each}\n")
        snapshots = [(place / "lib/server/boot.snapshot").stat() for place in (each, session.jdk.home)]
        assert snapshots[0].st_mtime == snapshots[1].st_mtime
        assert all(path.stat().st_mode & 0o026 == 0o004 for path in (each / "lib/server").rglob("*"))
    expect(run_here(root / "usr/bin/dewar", "layout", "int[1]"), 0, "Size: 24 bytes")
    assert not any("@" in re.sub(r"\$@", "", file.read_text()) for file in (root / "DEBIAN").iterdir())
    for share in (root / "usr/share", home / "share"):
        assert b"\\-\\-max\\-size SIZE" in gzip.decompress((share / "man/man1/dewar-cache.1.gz").read_bytes())
        assert "gcview" in (share / "bash-completion/completions/dewar").read_text()
        assert "Classpath" in (share / "doc/dewar/licences/openjdk-17-jdk-headless").read_text()
        for page in (share / "doc/dewar").rglob("*.md"):
            for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8")):
                assert (page.parent / link).exists(), f"{page.name} links to {link}"
    run_here(home / "bin/javac", "-d", "built here", home / "share/doc/dewar/examples/Hello.java").require_success()
    expect(run_here(home / "bin/java", "-cp", "built here", "Hello"), 0, "Hello")

    java, dewar = home / "bin/java", home / "bin/dewar"
    (home / "lib/server/base.cache").unlink(missing_ok=True)  # Making it again is slow.
    unsupported = _other_jdk(session, "21.0.2")
    expect(run_here(dewar, "use-jdk", unsupported), 1, stderr="is JDK 21.0.2, and Dewar supports only JDK 17")
    expect(run_here(dewar, "use-jdk", "absent"), 1, stderr="absent is not a JDK")
    expect(run_here(dewar, "use-jdk", home), 1, stderr="is a home of Dewar")
    jdk = _other_jdk(session, "17.0.1")
    session.write("failing/cp", "#!/bin/sh\nexit 9\n")
    (session.directory / "failing/cp").chmod(0o755)
    expect(run_here("env", f"PATH={session.directory}/failing:/usr/bin:/bin", dewar, "use-jdk", jdk), 9)
    expect(run_here(java, "-version"), 0, stderr="Dewar")
    (home / "bin/withdrawn").touch()
    (home / "lib/withdrawn.so").symlink_to(HOTSPOT.home / "release")
    expect(run_here(dewar, "use-jdk", jdk.name), 0, f"JDK 17.0.1 in {jdk}")
    assert not list(home.glob("*/withdrawn*")) and (home / "conf").readlink() == jdk / "conf"
    expect(run_here(java, "-Xshare:on", "-version"), 0, stderr="Dewar")

    (jdk / "release").write_text('JAVA_VERSION="17.0.2"\n')
    expect(run_here(java, "-version"), 0, stderr="Dewar")
    expect(run_here(java, "-Xshare:on", "-version"), 1, "made for another JDK")
    expect(run_here(dewar, "use-jdk"), 0, "JDK 17.0.2")
    expect(run_here(java, "-Xshare:on", "-version"), 0, stderr="Dewar")
    (jdk / "release").write_text('JAVA_VERSION="25"\n')
    expect(run_here(java, "-version"), 1, "holds JDK 25, and Dewar supports only JDK 17")


def test_manual_pages(session: Session) -> None:
    session.run("dewar", "manual", ".").require_success()
    commands = re.findall(r"^  (\S+) ", session.run("dewar", "--help").stdout, re.M)
    assert {page.stem for page in session.directory.iterdir()} == {"dewar", *(f"dewar-{name}" for name in commands)}
    for name in commands:
        page = (session.directory / f"dewar-{name}.1").read_text().replace("\\-", "-")
        assert all(option in page for option in re.findall(r"^  (-\S+)", session.run("dewar", name, "-h").stdout, re.M))
    expect(session.run("dewar", "manual", "absent"), 1, stderr="cannot write absent/dewar.1")


def test_completion(session: Session) -> None:
    session.write("script", session.run("dewar", "completion").stdout)
    ask = '. ./script; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _dewar; echo "${COMPREPLY[*]}"'
    for line, offered in (
        ("gc", "gcview"),
        ("cache ", "list explain prune clear warm"),
        ("cache prune --days 3 --m", "--max-size"),
        ("gcview gc.log --j", "--json"),
        ("gcview ", ""),
        ("layout --vm-options -", ""),
        ("cache warm -- java -", ""),
    ):
        assert run(["bash", "-c", ask, "bash", "dewar", *line.split(" ")], session.directory).stdout == offered + "\n", line


def test_options_reference(session: Session) -> None:
    page = (_ROOT / "docs/options-reference.md").read_text("utf-8")
    current = run(["python3", _ROOT / "scripts/options_reference.py"]).require_success().stdout
    assert page == current, "run `python3 scripts/options_reference.py > docs/options-reference.md`"
    known = set(re.findall(r" (\w+) +=", session.run("java", "-XX:+PrintFlagsFinal", "-version").stdout))
    listed = set(re.findall(r"^\| `(\w+)`", page, re.M))
    assert "MaxHeapSize" in listed and listed <= known
