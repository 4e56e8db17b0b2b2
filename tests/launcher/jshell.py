"""JShell behaves as on HotSpot, although Dewar's engine for it uses no debugger."""

from harness.sessions import Session, expect

_SCRIPT = """
class Counter { int count; int next() { return ++count; } }
Counter counter = new Counter();
counter.next();
class Counter { int count; int next() { return count += 10; } }
System.out.println("redefined " + counter.next());
class Counter { long count; }
System.out.println("replaced " + counter);
System.out.println(System.getProperty("flavour") + " " + ProcessHandle.current().parent().get().info().command().get().endsWith("jshell"));
int fail() { return 1 / 0; }
fail()
/exit 7
"""

_STOPPING = """
import jdk.jshell.*;

public class Stopping {
    public static void main(String[] arguments) throws Exception {
        var started = new java.util.concurrent.Semaphore(0);
        var output = new java.io.OutputStream() { public void write(int each) { if (each == '!') started.release(); } };
        try (JShell shell = JShell.builder().out(new java.io.PrintStream(output)).build()) {
            shell.eval("int kept = 42;");
            for (String endless : new String[] {"while (kept > 0) {}", "Thread.sleep(1_000_000);"}) {
                new Thread(() -> { started.acquireUninterruptibly(); shell.stop(); }).start();
                var event = shell.eval("{ System.out.print('!'); " + endless + " }").get(0);
                System.out.println(event.status() + " " + event.exception() + " " + shell.eval("kept").get(0).value());
            }
            var ended = new java.util.concurrent.CountDownLatch(1);
            shell.onShutdown(same -> ended.countDown());
            shell.eval("System.exit(3)");
            ended.await();
            System.out.println("outlived it");
        }
    }
}
"""


def test_tool(session: Session) -> None:
    session.write("script.jsh", _SCRIPT)
    session.write("preferences/.java/.userPrefs/present", "")
    outcome = session.same("jshell", "-J-Djava.util.prefs.userRoot=preferences", "-R-Dflavour=plain", "script.jsh", status=7)
    expect(outcome, 7, "redefined 11\nreplaced null\nplain true\n", "ArithmeticException")


def test_options_of_the_snippets_vm(session: Session) -> None:
    session.write("script.jsh", "/exit 7\n")
    session.write("preferences/.java/.userPrefs/present", "")
    jshell = ("jshell", "-J-Djava.util.prefs.userRoot=preferences")
    expect(session.run(*jshell, "-R-Xshare:on", "script.jsh"), 7)
    expect(session.run(*jshell, "-R-XX:+Absent", "script.jsh"), 1, stderr="The snippets' VM ended with status 1")


def test_stopping_a_snippet(session: Session) -> None:
    session.write("Stopping.java", _STOPPING)
    expect(session.run("java", "Stopping.java"), 0, "VALID null 42\n" * 2 + "outlived it\n")
