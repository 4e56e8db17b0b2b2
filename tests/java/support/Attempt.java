import java.util.Arrays;

/** Prints what an expression gives, or what it throws. */
public final class Attempt {
    public interface Expression { Object evaluate() throws Throwable; }

    public interface Statement { void execute() throws Throwable; }

    public static void show(String label, Expression expression) {
        try {
            Object value = expression.evaluate();
            System.out.println(label + ": " + (value instanceof Object[] array ? Arrays.deepToString(array) : value));
        } catch (Throwable thrown) {
            System.out.println(label + " throws " + thrown + (thrown.getCause() != null ? " from " + thrown.getCause() : ""));
        }
    }

    public static void run(String label, Statement statement) {
        show(label, () -> {
            statement.execute();
            return "done";
        });
    }

    public static Throwable thrownBy(Statement statement) {
        try {
            statement.execute();
        } catch (Throwable thrown) {
            return thrown;
        }
        throw new AssertionError("nothing was thrown");
    }

    private Attempt() {}
}
