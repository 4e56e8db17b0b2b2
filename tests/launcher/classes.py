"""Where classes come from, and what they leave behind."""

from harness.sessions import Session, expect

_PLUGINS = """
import java.lang.management.*; import java.util.function.LongSupplier;
public class Plugins extends ClassLoader {
    public static class Hot implements LongSupplier {
        public long getAsLong() { long sum = 1; for (int i = 1; i < 20000; i++) sum += sum % i + i / 7; return sum; } }
    static long[] usedAfter(int rounds, byte[] file) throws Exception {
        while (rounds-- > 0) {
            Object hot = new Plugins().defineClass(null, file, 0, file.length).getConstructor().newInstance();
            for (int call = 0; call < 3; call++) ((LongSupplier) hot).getAsLong();
        }
        long[] used = new long[2];
        used[0] = codeBytes(); System.gc(); used[1] = codeBytes();
        return used; }
    static long codeBytes() {
        long sum = 0;
        for (var pool : ManagementFactory.getMemoryPoolMXBeans())
            if (pool.getName().contains("Code")) sum += pool.getUsage().getUsed();
        return sum; }
    public static void main(String[] arguments) throws Exception {
        byte[] file = Plugins.class.getResourceAsStream("Plugins$Hot.class").readAllBytes();
        long before = usedAfter(1, file)[1];
        long[] after = usedAfter(50, file);
        System.out.println("compiled " + (after[0] > before) + ", left " + (after[1] - before)); } }
"""


def test_unloading_frees_compiled_code(session: Session) -> None:
    session.write("Plugins.java", _PLUGINS)
    session.hotspot("javac", "Plugins.java")
    outcome = session.run("java", "-Xbatch", "-XX:CompileOnly=Plugins$Hot::*", "Plugins")
    expect(outcome, 0, "compiled true, left 0\n")


def test_boot_path_is_checked(session: Session) -> None:
    session.write(
        "Main.java",
        """public class Main {
            static Number narrow(Absent absent) { return absent; }
            static long wide(short a, short b) { return 0x1234; }
            public static void main(String[] arguments) { System.out.println(wide((short) 1, (short) 2)); }
        }
        abstract class Absent extends Number {}""",
    )
    session.hotspot("javac", "-d", "boot", "Main.java")
    (session.directory / "boot/Absent.class").unlink()
    expect(session.same("java", "-Xbootclasspath/a:boot", "Main"), 0, "4660")

    path = session.directory / "boot/Main.class"
    good = path.read_bytes()
    for old, new, error in ((b"(SS)J", b"(SLSS", "ClassFormatError"), (b"(SS)J", b"(SS)I", "VerifyError")):
        path.write_bytes(good.replace(old, new))
        expect(session.run("java", "-Xbootclasspath/a:boot", "Main"), 1, stderr=error)
