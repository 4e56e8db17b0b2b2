"""What the tests of the application cache share: a private cache folder, and a program in two versions."""

import fcntl
import shutil
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from harness.cases import BUILD, HOTSPOT, Jdk, compare
from harness.processes import Failure, Outcome, await_cache_writers, run
from harness.sessions import Session

# Each class of version 2 has the size of that of version 1.
_SOURCE = """
import java.io.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.function.*;

public class App {
    static long work() {
        Base own = new Own();
        long sum = 0;
        for (int i = 0; i < 200_000; i++) sum += step(own, i);
        return sum;
    }

    static int step(Base own, int i) { return own.inherited() + 10 * own.declared() + 100 * Callee.value() + (i & 1); }

    public static void main(String[] arguments) throws Exception {
        boolean asserts = false;
        assert asserts = true;
        System.out.println(work() + " " + asserts);
        try {
            System.out.println(Upcast.make().inherited());
        } catch (VerifyError error) {
            System.out.println("VerifyError");
        }
    }
}

class Base {
    int inherited() { return VERSION; }
    int declared() { return 0; }
}
class Bask {
    int inherited() { return 0; }
}
class Own extends Base {
    @Override int declared() { return VERSION; }
}
class Callee {
    static int value() { return VERSION; }
}
class Child extends PARENT {}
class Upcast {
    static PARENT make() { return new Child(); }
}
class Other {
    public static void main(String[] arguments) { System.out.println("other"); }
}
class Vanishing {
    public static void main(String[] arguments) {
        for (String name : arguments) new File(name).delete();
        System.out.println(arguments.length);
    }
}
class Third {
    public static void main(String[] arguments) { System.out.println("third"); }
}

/** Works, waits for a line, and then uses classes that it has not used yet. */
class Server {
    public static void main(String[] arguments) throws Exception {
        System.out.println(App.work());
        new BufferedReader(new InputStreamReader(System.in)).readLine();
        App.main(arguments);
    }
}

/** Runs App from a jar, in a loader of its own. */
class Plugins {
    public static void main(String[] arguments) throws Exception {
        URL[] path = {new File(arguments[0]).toURI().toURL()};
        Class<?> app = new URLClassLoader(path, null).loadClass("App");
        app.getMethod("main", String[].class).invoke(null, (Object) arguments);
    }
}

/** Runs App from a jar that lies inside another. */
class Nested extends ClassLoader {
    final String outer;

    Nested(String outer) {
        super(null);
        this.outer = outer;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try (var jar = new java.util.zip.ZipFile(outer)) {
            var inner = new java.util.zip.ZipInputStream(jar.getInputStream(jar.getEntry("lib/inner.jar")));
            while (!inner.getNextEntry().getName().equals(name + ".class")) {}
            byte[] file = inner.readAllBytes();
            URL url = new URL("jar:" + new File(outer).toURI() + "!/lib/inner.jar!/");
            var source = new java.security.CodeSource(url, (java.security.CodeSigner[]) null);
            return defineClass(name, file, 0, file.length, new java.security.ProtectionDomain(source, null));
        } catch (IOException error) {
            throw new ClassNotFoundException(name, error);
        }
    }

    public static void main(String[] arguments) throws Exception {
        Class<?> app = new Nested(arguments[0]).loadClass("App");
        app.getMethod("main", String[].class).invoke(null, (Object) arguments);
    }
}

/** Puts $SECRET, of 16 letters, and $NUMBER into static finals and into classes that it makes, and makes them hot. */
class Secrets extends ClassLoader {
    static final String TEXT = System.getenv("SECRET");
    static final int NUMBER = Integer.parseInt(System.getenv("NUMBER"));

    public static class Template implements IntUnaryOperator {
        int placeholderValue;

        @Override
        public int applyAsInt(int i) {
            placeholderValue += "placeholderValue".charAt(i & 15);
            return placeholderValue ^ 0x41424344;
        }
    }

    static int use(IntUnaryOperator function, int i) { return function.applyAsInt(i) + NUMBER + TEXT.charAt(i & 15); }

    public static void main(String[] arguments) throws Exception {
        var latin = StandardCharsets.ISO_8859_1;
        String number = new String(java.nio.ByteBuffer.allocate(4).putInt(NUMBER).array(), latin);
        String text = new String(Secrets.class.getResourceAsStream("Secrets$Template.class").readAllBytes(), latin);
        byte[] file = text.replace("placeholderValue", TEXT).replace("ABCD", number).getBytes(latin);
        // The second claims to come from the class path, as the classes of many generators do.
        for (var domain : new java.security.ProtectionDomain[] {null, Secrets.class.getProtectionDomain()}) {
            Class<?> made = new Secrets().defineClass(null, file, 0, file.length, domain);
            var function = (IntUnaryOperator) made.getConstructor().newInstance();
            long sum = 0;
            for (int i = 0; i < 300_000; i++) sum += use(function, i);
            System.out.println(sum);
        }
    }
}
"""

_compiling = threading.Lock()


@cache
def _compile(version: int) -> Path:
    folder = BUILD / "tests" / "cached" / str(version)
    source = _SOURCE.replace("VERSION", str(version)).replace("PARENT", "Base" if version == 1 else "Bask")
    done = folder / "source"
    if not done.exists() or done.read_text() != source:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (folder / "App.java").write_text(source)
        run([HOTSPOT.tool("javac"), "-J-XX:TieredStopAtLevel=1", "App.java"], folder).require_success()
        done.write_text(source)
    return folder


def class_files(changed: str = "") -> dict[str, bytes]:
    """Version 1 of the program, with version 2 of the class `changed`."""
    with _compiling:
        names = sorted(path.name for path in _compile(1).glob("*.class"))
        return {name: (_compile(2 if name == f"{changed}.class" else 1) / name).read_bytes() for name in names}


def write_jar(path: Path, files: dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> None:
    with zipfile.ZipFile(path, "w") as jar:
        for name, contents in files.items():
            jar.writestr(zipfile.ZipInfo(name), contents, method)


def write_folder(path: Path, files: dict[str, bytes]) -> None:
    path.mkdir(exist_ok=True)
    for name, contents in files.items():
        (path / name).write_bytes(contents)


def require(condition: object, what: str) -> None:
    if not condition:
        raise Failure(what)


def copy_jdk(session: Session) -> Jdk:
    home = session.directory / "jdk"
    shutil.copytree(session.jdk.home, home, symlinks=True)
    return Jdk(home, session.jdk.environment)


class Cached:
    """The program in app.jar, and a cache that lasts for the whole test. Leaving the `with` waits for its writer."""

    APP = ("-cp", "app.jar", "App")

    def __init__(self, session: Session) -> None:
        self.jdk = session.jdk
        self.directory = session.directory
        self.home = session.directory / "cache"
        self.environment: dict[str, str] = {}
        self.wrapper: list[str] = []
        write_jar(self.directory / "app.jar", class_files())

    def __enter__(self) -> "Cached":
        return self

    def __exit__(self, *_: object) -> None:
        self.await_writer()

    @property
    def folder(self) -> Path:
        return self.home / "dewar"

    @property
    def variables(self) -> dict[str, str]:
        return {**self.jdk.environment, "XDG_CACHE_HOME": str(self.home), **self.environment}

    def files(self) -> list[Path]:
        self.await_writer()
        return sorted(self.folder.glob("*.cache"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """As a writer would hold the folder."""
        with open(self.folder / "lock", "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def await_writer(self) -> None:
        await_cache_writers(self.home)

    def run(self, tool: str, *arguments: str) -> Outcome:
        return run([*self.wrapper, self.jdk.tool(tool), *arguments], self.directory, self.variables)

    def tool(self, *arguments: str) -> str:
        return self.run("dewar", "cache", *arguments).require_success().stdout

    def expected(self, *arguments: str) -> Outcome:
        plain = [word for word in arguments if not word.startswith(("-XX:", "-Xcomp"))]
        return run([HOTSPOT.tool("java"), "-XX:TieredStopAtLevel=1", *plain], self.directory, self.environment)

    def same(self, *arguments: str) -> Outcome:
        """Requires what HotSpot does, and nothing more on standard error."""
        outcome = self.run("java", *arguments)
        compare(self.expected(*arguments), outcome, with_stderr=True)
        return outcome

    def warm(self, *arguments: str) -> str:
        """Like `same`, but the run is saved. Returns the explanation of its misses."""
        outcome = self.run("dewar", "cache", "warm", str(self.jdk.tool("java")), *arguments)
        compare(self.expected(*arguments), outcome, with_stderr=True)
        return self.tool("explain")

    def require_whole(self, *arguments: str) -> None:
        """The cache must have all the classes of that run."""
        text = self.warm(*arguments)
        faults = ("no file", "amaged", "had changed", "were new", "not stored", "verified", "from the cache: 0\n")
        require(not any(fault in text for fault in faults), f"the cache is not whole:\n{text}")
