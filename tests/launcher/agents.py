"""Java agents do what they do on HotSpot."""

import re
from pathlib import Path

from harness.areas import area
from harness.cases import TESTS
from harness.sessions import Session, expect
from launcher._cached import Cached, write_jar
from launcher._monitored import Target, classes

_SOURCE = """
import java.lang.instrument.*;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

/** Changes classes by replacing text of the same length in their files. */
public class Agent {
    static Instrumentation tool;

    static byte[] replace(byte[] file, String from, String to) {
        return new String(file, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }

    static ClassFileTransformer rule(String target, String from, String to) {
        return new ClassFileTransformer() {
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                return target.equals(name) ? replace(file, from, to) : null;
            }
        };
    }

    /** The options are a class, a text and its replacement. */
    public static void premain(String options, Instrumentation given) {
        tool = given;
        if (options != null) tool.addTransformer(rule(options.split(",")[0], options.split(",")[1], options.split(",")[2]));
    }

    public static void agentmain(String options, Instrumentation given) throws Exception {
        given.addTransformer(rule("java/util/Optional", "Optional.empty", options), true);
        given.retransformClasses(Optional.class);
        System.out.println(Optional.empty());
    }
}

class Parent {
    protected String kind() { return "parent"; }
}

class Subject extends Parent {
    static int initializations;
    static { initializations++; }
    private final String made;
    private long spare;

    Subject() { made = "alpha made"; }
    private String secret() { return "alpha secret"; }
    static int size() { return "alpha".hashCode(); }
    @Override protected synchronized String kind() {
        Supplier<String> lambda = () -> "alpha " + secret();
        return String.join(", ", made, lambda.get(), super.kind(), new Throwable().getStackTrace()[0].toString(),
                           "" + (getClass() == Subject.class));
    }
    static String straddle(Runnable change) { change.run(); return "alpha frame, " + new Subject().made; }
}

class Hot {
    static int sum(int turns) {
        int sum = 0;
        for (int turn = 0; turn < turns; turn++) sum += Subject.size();
        return sum;
    }

    public static void main(String[] arguments) {
        int total = 0;
        for (int round = 0; round < 3000; round++) total += sum(100);
        System.out.println(total + " " + new Subject().kind() + " " + OptionalLong.empty());
    }
}

class Changes {
    static void redefine(byte[] file) {
        try {
            Agent.tool.redefineClasses(new ClassDefinition(Subject.class, file));
        } catch (Throwable refusal) {
            System.out.println(refusal.getClass());
        }
    }

    public static void main(String[] arguments) throws Exception {
        Instrumentation tool = Agent.tool;
        byte[] file = Subject.class.getResourceAsStream("Subject.class").readAllBytes();
        Hot.main(arguments);
        // A compiled loop that has inlined the method must notice too.
        int old = Subject.size();
        var started = new CountDownLatch(1);
        Thread spinner = new Thread(() -> { for (int turn = 0; Subject.size() == old; turn++) if (turn == 300_000) started.countDown(); });
        spinner.start();
        started.await();
        System.out.println(Subject.straddle(() -> redefine(Agent.replace(file, "alpha", "gamma"))));
        spinner.join();
        Hot.main(arguments);

        var rule = Agent.rule("Subject", "gamma", "delta");
        tool.addTransformer(rule, true);
        tool.retransformClasses(Subject.class, Object.class, String.class);
        System.gc();
        Hot.main(arguments);
        tool.removeTransformer(rule);
        tool.retransformClasses(Subject.class);
        System.out.println(Subject.class.getDeclaredMethod("kind").invoke(new Subject()));

        redefine(Arrays.copyOf(file, 100));
        redefine(Agent.replace(file, "spare", "other"));
        redefine(Agent.replace(file, "size", "sise"));
        redefine(Agent.replace(file, "Parent", "Loader"));
        redefine(Agent.replace(file, "Subject", "Subjekt"));
        redefine(Agent.replace(file, "\\u0000\\u0001\\u0000\\u0000\\u0000\\u0000\\u0000\\u0006\\u0012", "\\u0000\\u0000\\u0000\\u0000\\u0000\\u0000\\u0000\\u0006\\u0012"));
        redefine(file);
        Hot.main(arguments);

        tool.appendToBootstrapClassLoaderSearch(new java.util.jar.JarFile("agent.jar"));
        System.out.println(Class.forName("Parent", false, null).getClassLoader() + " " + Subject.initializations + " "
            + tool.getObjectSize(new long[4]) + " " + tool.isModifiableClass(int[].class) + " "
            + Arrays.asList(tool.getAllLoadedClasses()).contains(Subject.class) + " "
            + Arrays.asList(tool.getInitiatedClasses(Hot.class.getClassLoader())).contains(String.class));
    }
}

/** Its own agent, so it starts from the snapshot and the cache. With an argument, it changes classes one by one. */
class Late {
    static class Cold { static String word() { return "alpha"; } }

    public static void agentmain(String options, Instrumentation given) { Agent.tool = given; }

    static void change(Class<?> target, String from, String to) throws Exception {
        byte[] file = ClassLoader.getSystemResourceAsStream(target.getName().replace('.', '/') + ".class").readAllBytes();
        Agent.tool.redefineClasses(new ClassDefinition(target, Agent.replace(file, from, to)));
    }

    static int library() {
        int sum = 0;
        for (int turn = 0; turn < 100; turn++) sum += Optional.empty().toString().charAt(9);
        return sum;
    }

    static void work() {
        int sum = 0;
        for (int round = 0; round < 3000; round++) sum += library();
        System.out.println(sum);
        Hot.main(null);
    }

    public static void main(String[] arguments) throws Exception {
        work();
        if (arguments.length == 0) return;
        change(Subject.class, "alpha", "gamma");
        work();
        change(Cold.class, "alpha", "gamma");  // No code holds it, so all is kept.
        System.out.println(Cold.word());
        change(Optional.class, "Optional.empty", "Optional.vague");
        work();
        change(Subject.class, "alpha", "delta");  // Code now holds the successor.
        work();
    }
}

sealed interface Shape permits Disc {}
final class Disc implements Shape {}

class Relatives {
    public static void main(String[] arguments) throws Exception {
        try {
            Late.change(Shape.class, "Disc", "Cube");
        } catch (UnsupportedOperationException refusal) {
            System.out.println(refusal.getMessage());
        }
    }
}

/** A transformer may say "no change" by giving back what it got. */
class Identity {
    public static void main(String[] arguments) throws Exception {
        var seen = new ConcurrentLinkedQueue<String>(List.of("first"));
        Class.forName("java.sql.Wrapper");
        Agent.tool.addTransformer(new ClassFileTransformer() {
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                seen.add(name);
                return file;
            }
        });
        for (String name : arguments) Class.forName(name, false, ClassLoader.getSystemClassLoader());
        Module own = Identity.class.getModule();
        System.out.println(java.sql.Wrapper.class.getModule().canRead(own) + " " + Object.class.getModule().canRead(own));
        System.out.println(Collections.frequency(seen, "java/lang/WeakPairMap$Pair$Weak") <= 2);
    }
}

/** Another thread redefines the class in the middle of a retransformation. HotSpot would make that thread wait. */
class Overlap {
    public static void main(String[] arguments) throws Exception {
        Thread other = new Thread(new FutureTask<>(() -> { Late.change(Late.Cold.class, "alpha", "gamma"); return null; }));
        Agent.tool.addTransformer(new ClassFileTransformer() {
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                if (old == null || other.getState() != Thread.State.NEW) return null;
                other.start();
                while (other.isAlive()) Thread.yield();
                return null;
            }
        }, true);
        Agent.tool.retransformClasses(Late.Cold.class);
        System.out.println(Late.Cold.word());
    }
}

/** Redefines Noted with the file in each folder that is named. */
class Reflecting {
    static void show(Class<?> noted) throws Exception {
        var method = noted.getDeclaredMethod("work", List.class);
        var field = noted.getDeclaredField("count");
        System.out.println(Arrays.deepToString(new Object[] {noted.getAnnotations(), noted.getAnnotatedInterfaces(),
            noted.getTypeParameters()[0].getAnnotations(), method.getAnnotations(), method.getParameterAnnotations(),
            method.getParameters(), method.getAnnotatedParameterTypes(), method.getAnnotatedExceptionTypes(),
            field.getAnnotations(), field.getAnnotatedType(), Class.forName("Heir").getAnnotations()}));
    }

    public static void main(String[] arguments) throws Exception {
        Class<?> noted = Class.forName("Noted"), base = Class.forName("Base");
        for (String folder : arguments) {
            var earlier = noted.getDeclaredMethod("late");
            if (folder == arguments[0]) show(noted);
            for (Class<?> each : List.of(noted, base)) {
                byte[] file = java.nio.file.Files.readAllBytes(java.nio.file.Path.of(folder, each.getName() + ".class"));
                Agent.tool.redefineClasses(new ClassDefinition(each, file));
            }
            if (arguments.length == 1) show(noted);
            else System.out.println(earlier.getAnnotations()[0] + " " + noted.getRecordComponents()[0].getAnnotatedType());
        }
    }
}

class Loader {
    public static void main(String[] arguments) throws Exception {
        com.sun.tools.attach.VirtualMachine.attach(arguments[0]).loadAgent(arguments[1], arguments[2]);
    }
}
"""

_NOTED = """
import java.lang.annotation.*;
import static java.lang.annotation.ElementType.*;

@Retention(RetentionPolicy.RUNTIME) @Inherited @Target({TYPE, TYPE_USE, METHOD, FIELD, PARAMETER, RECORD_COMPONENT})
@interface Note { String value(); }
@Retention(RetentionPolicy.RUNTIME)
@interface Kinds { Part[] value(); }
@interface Part { long wide(); double real(); Class<?> type(); ElementType kind(); }

@Note("base WORD") class Base {}
class Heir extends Base {}

@Note("class WORD")
record Noted<@Note("variable WORD") T>(@Note("component WORD") int count) implements @Note("super WORD") Cloneable {
    @Kinds({@Part(wide = SIZE, real = SIZE.5, type = FAULT.class, kind = MODULE), @Part(wide = 0, real = 0, type = int.class, kind = TYPE)})
    Object work(@Note("parameter WORD") java.util.List<@Note("argument WORD") FAULT> WORD) throws @Note("thrown WORD") FAULT {
        return BODY;
    }
    @Note("late WORD") void late() {}
}
"""

_MANIFEST = b"Premain-Class: Agent\nAgent-Class: Agent\nCan-Redefine-Classes: true\nCan-Retransform-Classes: true\n"
_MANIFEST += b"Main-Class: Late\nLauncher-Agent-Class: Late\n"


def _write_agent(session: Session) -> None:
    files = {path.name: path.read_bytes() for path in Path(classes("Agent", _SOURCE)).glob("*.class")}
    write_jar(session.directory / "agent.jar", {"META-INF/MANIFEST.MF": _MANIFEST, **files})


def test_redefinition(session: Session) -> None:
    _write_agent(session)
    for mode in ("-Xmixed", "-Xbatch"):
        outcome = session.same("java", mode, "-XX:-PrintWarnings", "-javaagent:agent.jar", "Changes")
        expect(outcome, 0, "alpha frame, gamma made\n")
        assert "delta secret" in outcome.stdout and "VerifyError" in outcome.stdout


def test_permitted_subclasses_may_not_change(session: Session) -> None:
    _write_agent(session)
    expect(session.same("java", "-javaagent:agent.jar", "Relatives"), 0, "PermittedSubclasses")


def test_transformer_that_returns_every_class(session: Session) -> None:
    _write_agent(session)
    for first in (["java.sql.Date", "java.util.Stack"], ["java.util.Stack", "java.sql.Date"]):
        expect(session.same("java", "-javaagent:agent.jar", "Identity", *first), 0, "true true\ntrue\n")


def test_overlapping_changes_are_both_kept(session: Session) -> None:
    _write_agent(session)
    expect(session.run("java", "-javaagent:agent.jar", "Overlap"), 0, "gamma\n")


def test_reflection_follows_a_redefinition(session: Session) -> None:
    _write_agent(session)
    for word, size, fault, body in (("one", "1", "Error", "null"), ("two", "22", "Exception", '"shifts" + 9e9'), ("three", "1", "Error", "1L")):
        session.write("Noted.java", _NOTED.replace("WORD", word).replace("SIZE", size).replace("FAULT", fault).replace("BODY", body))
        session.hotspot("javac", "-parameters", "-d", word, "Noted.java")
    reflecting = ("java", "-javaagent:agent.jar", "-cp", "one", "Reflecting")
    outcome = session.same(*reflecting, "two")
    assert "one" not in outcome.stdout.splitlines()[1].replace("component", "").replace("Cloneable", ""), outcome.stdout
    # A Method that was made before keeps its own annotations, although it parses them later. HotSpot garbles a component's.
    changes = (("one", "two"), ("two", "three"), ("three", "one"))
    lines = [f'@Note("late {old}") @Note("component {new}") int' for old, new in changes]
    assert session.run(*reflecting, "two", "three", "one").require_success().stdout.splitlines()[1:] == lines


def test_native_agent(session: Session) -> None:
    _write_agent(session)
    natives = area(TESTS / "native")
    natives.compile()
    agent = f"-agentpath:{natives.output}/libEvents.so"
    outcome = session.same("java", f"{agent}=agent.jar", "Hot")
    expect(outcome, 0, "load: phase 1, 0\nstart: phase 6\ninit: phase 4\nhook for Hot: phase 4\n")
    assert outcome.stdout.endswith("death: phase 4\nunload: phase 8\n")
    outcome = session.run("java", agent, "-version")
    expect(outcome, 0, "a string as a loader: 103\n")
    expect(outcome, 0, "GetAllThreads: 98\n")
    expect(outcome, 0, "Dewar does not implement JVMTI function 4\n")


def test_transformed_classes_ignore_the_cache(session: Session) -> None:
    _write_agent(session)
    plain = ("-cp", "agent.jar", "Hot")
    with Cached(session) as cached:
        cached.warm(*plain)
        expect(cached.same("-javaagent:agent.jar=Subject,alpha,omega", *plain), 0, "omega secret")
        expect(cached.same("-javaagent:agent.jar=java/util/OptionalLong,g.empty,g.vague", *plain), 0, "Long.vague")
        cached.await_writer()
        expect(cached.same(*plain), 0, "alpha secret")


def test_redefinition_beneath_stored_code(session: Session) -> None:
    _write_agent(session)
    with Cached(session) as cached:
        cached.warm("-XX:-BackgroundCompilation", "-jar", "agent.jar")
        log = cached.run("java", "-Xlog:cache=debug", "-jar", "agent.jar", "change").stdout
        assert re.search(r"Hot\.sum.* code installed", log) and re.search(r"Late\.(work|library).* code installed", log)
        expect(cached.same("-XX:-BackgroundCompilation", "-jar", "agent.jar", "change"), 0, "delta secret")


def test_attached_agent(session: Session) -> None:
    _write_agent(session)
    with Target(session) as target:
        session.run("java", "-cp", "agent.jar", "Loader", target.id, "agent.jar", "Optional.vague").require_success()
        target.read_until("Optional.vague")
    with Target(session, "-XX:-EnableDynamicAgentLoading") as target:
        refusal = session.run("java", "-cp", "agent.jar", "Loader", target.id, "agent.jar", "Optional.vague")
        expect(refusal, 1, stderr="Dynamic agent loading is not enabled")


def test_missing_agent(session: Session) -> None:
    expect(session.run("java", "-javaagent:absent.jar", "-version"), 1, "agent library failed to init: instrument")
    expect(session.run("java", "-agentlib:absent", "-version"), 1, "Could not find agent library absent")
