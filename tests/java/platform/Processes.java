import java.io.IOException;
import java.util.List;

/** Child processes start, are reaped, and inherit no blocked or ignored signal from the VM. */
public class Processes {
    static String outputOf(Process process) throws Exception {
        return new String(process.getInputStream().readAllBytes()) + "status " + process.waitFor();
    }

    public static void main(String[] args) throws Exception {
        ProcessBuilder shell = new ProcessBuilder("sh", "-c", "echo $WORD; echo error >&2; exit 3").redirectErrorStream(true);
        shell.environment().put("WORD", "word");
        System.out.println(outputOf(shell.start()));
        System.out.println(outputOf(ProcessBuilder.startPipeline(List.of(new ProcessBuilder("echo", "piped"),
                new ProcessBuilder("tr", "a-z", "A-Z"))).get(1)));
        for (String signal : List.of("TERM", "PIPE", "USR2")) {
            System.out.println(signal + " " + outputOf(new ProcessBuilder("sh", "-c", "kill -" + signal + " $$").start()));
        }
        Process sleeper = new ProcessBuilder("sleep", "60").start();
        sleeper.destroy();
        System.out.println(sleeper.onExit().get().exitValue());
        System.out.println(Attempt.thrownBy(() -> new ProcessBuilder("./absent").start()) instanceof IOException);
    }
}
