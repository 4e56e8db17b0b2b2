import java.io.File;
import org.jacoco.core.analysis.*;
import org.jacoco.core.tools.ExecFileLoader;

/** Prints how many branches of each method of Subject a JaCoCo file shows as taken. */
public class Coverage {
    public static class Subject {
        static int both(int number) { return number == 900_000 ? 1 : 0; }
        static int half(int number) { return number < 0 ? 1 : 0; }
        static int never(int number) { return number < 0 ? 1 : 0; }

        public static void main(String[] arguments) {
            int sum = 0;
            for (int number = 0; number < 1_000_000; number++) sum += both(number) + half(number);
            System.out.println(sum);
        }
    }

    public static void main(String[] arguments) throws Exception {
        var recorded = new ExecFileLoader();
        recorded.load(new File(arguments[0]));
        var coverage = new CoverageBuilder();
        new Analyzer(recorded.getExecutionDataStore(), coverage)
                .analyzeClass(Coverage.class.getResourceAsStream("Coverage$Subject.class"), "Subject");
        coverage.getClasses().stream()
                .flatMap(each -> each.getMethods().stream())
                .map(method -> method.getName() + " " + method.getBranchCounter().getCoveredCount() + "/"
                        + method.getBranchCounter().getTotalCount())
                .sorted()
                .forEach(System.out::println);
    }
}
