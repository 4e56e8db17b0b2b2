import java.util.function.IntToLongFunction;

/** Runs code often enough to have it compiled: with quick effort under -Xbatch, and with full effort in the `full` mode. */
final class Warm {
    static final int CALLS = 1500;
    /** Enough failures for the code to be compiled again without the assumption. */
    private static final int SURPRISES = 250;

    static void up(String label, IntToLongFunction function) {
        Digest digest = new Digest(label);
        for (int i = 0; i < CALLS; i++) digest.add(function.applyAsLong(i));
        digest.print();
    }

    /** Warms up on the usual case; then shows the other once, with its stack trace, and mixes the two. */
    static void thenSurprise(String label, IntToLongFunction usual, IntToLongFunction other) {
        up(label, usual);
        System.out.println("  " + outcome(other, 0));
        Digest digest = new Digest("  mixed");
        for (int i = 0; i < SURPRISES; i++) {
            if (i % 50 == 49) {
                digest.add(outcome(other, i));
            } else {
                try {
                    digest.add(other.applyAsLong(i));
                } catch (RuntimeException | LinkageError thrown) {
                    digest.add(thrown.getClass().getName());
                }
            }
            digest.add(usual.applyAsLong(i));
        }
        digest.print();
    }

    private static String outcome(IntToLongFunction function, int argument) {
        try {
            return "gives " + function.applyAsLong(argument);
        } catch (RuntimeException | LinkageError thrown) {
            return thrown + places(thrown.getStackTrace());
        }
    }

    /** The frames, down to the first of this class. */
    static String places(StackTraceElement[] frames) {
        StringBuilder text = new StringBuilder();
        for (StackTraceElement frame : frames) {
            if (frame.getClassName().equals("Warm")) break;
            text.append(" < ").append(frame.getMethodName()).append(':').append(frame.getLineNumber());
        }
        return text.toString();
    }

    /** An instance of a class that nothing else names, so that it is loaded only now. */
    @SuppressWarnings("unchecked")
    static <T> T load(String name) {
        try {
            return (T) Class.forName(name).getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException cause) {
            throw new AssertionError(cause);
        }
    }

    private Warm() {}
}
