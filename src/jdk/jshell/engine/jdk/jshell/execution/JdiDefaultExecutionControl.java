package jdk.jshell.execution;

import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectOutput;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import jdk.jshell.spi.ExecutionControl;
import jdk.jshell.spi.ExecutionEnv;

/**
 * JShell's default engine, which the VM defines in place of the JDK's class of this name. That one controls the VM that
 * runs the snippets through a debugger. This one starts SnippetRunner there, which needs none.
 *
 * <p>Only this class's file is replaced, so it must have no nested classes.
 */
public class JdiDefaultExecutionControl extends StreamingExecutionControl {
    private static final int SECRET_BYTES = 32;

    private final Process runner;

    private JdiDefaultExecutionControl(ObjectOutput commands, ObjectInput replies, Process runner) {
        super(commands, replies);
        this.runner = runner;
    }

    /** As JdiExecutionControlProvider calls it. The third and fourth arguments say how a debugger would connect. */
    static ExecutionControl create(ExecutionEnv environment, String remoteAgent, boolean launches, String host,
            int timeoutMillis) throws IOException {
        if (!remoteAgent.equals(RemoteExecutionControl.class.getName())) {
            throw new UnsupportedOperationException("Dewar does not implement JShell's remoteAgent parameter");
        }
        try (var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Process runner = launch(environment.extraRemoteVMOptions(), listener.getLocalPort());
            runner.onExit().thenRun(() -> stopWaiting(listener));
            try {
                ExecutionControl engine = connect(environment, runner, listener, timeoutMillis);
                runner.onExit().thenRun(environment::closeDown);
                return engine;
            } catch (IOException | RuntimeException failure) {
                if (listener.isClosed()) throw new IOException("The snippets' VM ended with status " + runner.exitValue());
                runner.destroy();
                throw failure;
            }
        }
    }

    private static void stopWaiting(ServerSocket listener) {
        try {
            listener.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static Process launch(List<String> options, int port) throws IOException {
        Path home = Path.of(System.getProperty("java.home"));
        var command = new ArrayList<>(List.of(home.resolve("bin/java").toString()));
        command.add("-javaagent:" + home.resolve("lib/server/jshell/runner.jar"));
        command.addAll(options);
        command.addAll(List.of("dewar.jshell.SnippetRunner", Integer.toString(port)));
        return new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    /** Any local user can reach the port, so the runner proves itself with a secret from its standard input. */
    private static ExecutionControl connect(ExecutionEnv environment, Process runner, ServerSocket listener,
            int timeoutMillis) throws IOException {
        byte[] secret = new byte[SECRET_BYTES];
        new SecureRandom().nextBytes(secret);
        OutputStream input = runner.getOutputStream();
        input.write(secret.length);
        input.write(secret);
        input.flush();

        listener.setSoTimeout(timeoutMillis);
        Socket socket = listener.accept();
        socket.setSoTimeout(timeoutMillis);
        if (!MessageDigest.isEqual(secret, socket.getInputStream().readNBytes(secret.length))) {
            socket.close();
            throw new IOException("Something other than the snippets' VM has connected");
        }
        socket.setSoTimeout(0);
        socket.setTcpNoDelay(true);
        return Util.remoteInputOutput(socket.getInputStream(), socket.getOutputStream(),
                Map.of("out", environment.userOut(), "err", environment.userErr()), Map.of("in", environment.userIn()),
                (replies, commands) -> new JdiDefaultExecutionControl(commands, replies, runner));
    }

    /** The command stream is busy with the snippet, so the request is a byte on the runner's standard input. */
    @Override
    public void stop() throws EngineTerminationException {
        try {
            runner.getOutputStream().write(0);
            runner.getOutputStream().flush();
        } catch (IOException failure) {
            throw new EngineTerminationException("The snippets' VM has ended: " + failure.getMessage());
        }
    }

    @Override
    public void close() {
        super.close();
        runner.destroy();
    }
}
