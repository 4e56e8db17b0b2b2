package dewar.jshell;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Map;
import jdk.jshell.execution.DirectExecutionControl;
import jdk.jshell.execution.Util;

/** Runs JShell's snippets. It is also an agent, so that it can redefine them. See JdiDefaultExecutionControl. */
public final class SnippetRunner extends DirectExecutionControl {
    private interface Snippet {
        String run() throws RunException, InternalException, EngineTerminationException;
    }

    private static Instrumentation instrumentation;

    // Both are guarded by this object's lock.
    private Thread running;
    private boolean wasStopped;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static void main(String[] arguments) throws IOException {
        InputStream requests = System.in;
        var socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0]));
        socket.setTcpNoDelay(true);
        socket.getOutputStream().write(requests.readNBytes(requests.read()));
        var runner = new SnippetRunner();
        var watcher = new Thread(() -> runner.obey(requests), "JShell stop requests");
        watcher.setDaemon(true);
        watcher.start();
        Util.forwardExecutionControlAndIO(runner, socket.getInputStream(), socket.getOutputStream(),
                Map.of("out", stream -> System.setOut(new PrintStream(stream, true)),
                        "err", stream -> System.setErr(new PrintStream(stream, true))),
                Map.of("in", System::setIn));
    }

    /** The stream ends with JShell, which no snippet is to outlive. */
    private void obey(InputStream requests) {
        try {
            while (requests.read() >= 0) stop();
        } catch (IOException failure) {
            failure.printStackTrace();
        }
        System.exit(0);
    }

    @Override
    @SuppressWarnings("deprecation")
    public synchronized void stop() {
        if (running == null) return;
        wasStopped = true;
        running.stop();
    }

    @Override
    public String invoke(String className, String methodName)
            throws RunException, InternalException, EngineTerminationException {
        return runStoppably(() -> super.invoke(className, methodName));
    }

    @Override
    public String varValue(String className, String variableName)
            throws RunException, InternalException, EngineTerminationException {
        return runStoppably(() -> super.varValue(className, variableName));
    }

    private String runStoppably(Snippet snippet) throws RunException, InternalException, EngineTerminationException {
        try {
            try {
                setRunning(Thread.currentThread());
                return snippet.run();
            } finally {
                setRunning(null);
                Thread.yield();  // A ThreadDeath that is on its way arrives here at the latest.
            }
        } catch (ThreadDeath | RunException | InternalException failure) {
            setRunning(null);
            if (!wasStopped) throw failure;
            Thread.interrupted();
            throw new StoppedException();
        }
    }

    private synchronized void setRunning(Thread thread) {
        running = thread;
        if (thread != null) wasStopped = false;
    }

    /** If a class has changed its shape this fails, and JShell then declares a new one. */
    @Override
    public void redefine(ClassBytecodes[] classes)
            throws ClassInstallException, NotImplementedException, EngineTerminationException {
        try {
            var definitions = new ClassDefinition[classes.length];
            for (int index = 0; index < classes.length; index++) {
                definitions[index] = new ClassDefinition(findClass(classes[index].name()), classes[index].bytecodes());
            }
            instrumentation.redefineClasses(definitions);
        } catch (ClassNotFoundException | UnmodifiableClassException | UnsupportedOperationException | LinkageError refusal) {
            throw new ClassInstallException(refusal.toString(), new boolean[classes.length]);
        }
        classesRedefined(classes);
    }
}
