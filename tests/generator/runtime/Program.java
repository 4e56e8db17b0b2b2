import java.util.Arrays;

/** Runs generated programs, each for many rounds, and prints a digest of all that each has computed, stored and thrown. */
abstract class Program extends Inputs {
    /** Cheap to throw, and simple enough for escape analysis. */
    static final class Signal extends RuntimeException {
        final int payload;

        Signal(int payload) {
            super(null, null, false, false);
            this.payload = payload;
        }
    }

    private static final boolean PRINTS_ROUNDS = Boolean.getBoolean("rounds");
    private static final int ROUNDS_PER_RENEWAL = 4;
    private static final int ROUNDS_PER_TRACE = 16;

    int round;
    long trail;
    Object escaped;

    private final int turn;
    private final int rounds;

    Program(int seed, int length, int elementMask, int turn, int rounds) {
        super(seed, length, elementMask);
        this.turn = turn;
        this.rounds = rounds;
    }

    abstract long run(int count, int small, int first, int second, long wide, float single, double real);

    /** The test modes keep the compiler from looking into this. */
    static int opaque(int value) { return value; }

    /** Likewise. It allocates, so that the collector can run while the caller's frame waits. */
    static Object opaque(Object value) { return new Object[] {value}[0]; }

    static long bits(double value) { return Double.doubleToLongBits(value); }

    /** Depends on contents and on cycles, but on no address and on no NaN's bits. */
    static long digest(Object object) { return digest(object, 3); }

    private static long digest(Object object, int depth) {
        if (object == null || depth == 0) return 0;
        if (object instanceof Cell cell) {
            long sum = cell.weight() + (cell.booleanValue ? 3 : 0) + (cell.next == cell ? 5 : 0) + (cell.item == cell.next ? 7 : 0);
            sum = ((sum * 31 + cell.byteValue) * 31 + cell.shortValue) * 31 + cell.charValue;
            sum = ((sum * 31 + cell.intValue) * 31 + cell.longValue) * 31 + cell.volatileValue;
            sum = (sum * 31 + bits(cell.floatValue)) * 31 + bits(cell.doubleValue) + (Thread.holdsLock(cell) ? 1 : 0);
            return (sum * 31 + digest(cell.next, depth - 1)) * 31 + digest(cell.item, depth - 1);
        }
        if (object instanceof Object[] array) {
            long sum = 1;
            for (Object element : array) sum = sum * 31 + digest(element, depth - 1);
            return sum;
        }
        if (object instanceof boolean[] array) return Arrays.hashCode(array);
        if (object instanceof byte[] array) return Arrays.hashCode(array);
        if (object instanceof short[] array) return Arrays.hashCode(array);
        if (object instanceof char[] array) return Arrays.hashCode(array);
        if (object instanceof int[] array) return Arrays.hashCode(array);
        if (object instanceof long[] array) return Arrays.hashCode(array);
        if (object instanceof float[] array) return Arrays.hashCode(array);
        if (object instanceof double[] array) return Arrays.hashCode(array);
        if (object instanceof Signal signal) return signal.payload;
        if (object instanceof Throwable) return object.getClass().getName().hashCode();
        return object instanceof Comparable ? object.hashCode() : 1;
    }

    private static long trace(RuntimeException thrown) {
        long sum = thrown instanceof IndexOutOfBoundsException ? digest(thrown.getMessage()) : 0;
        for (StackTraceElement frame : thrown.getStackTrace()) sum = sum * 31 + frame.getLineNumber();
        return sum;
    }

    private long play(int number) {
        round = number;
        renewNumbers(number >= turn);
        if (number % ROUNDS_PER_RENEWAL == 0) renewObjects();
        long sum;
        try {
            sum = run(count, small, nextInt(), nextInt(), nextLong(), nextFloat(), nextDouble());
        } catch (RuntimeException thrown) {
            sum = digest(thrown) + (number % ROUNDS_PER_TRACE == 0 ? trace(thrown) : 0);
        }
        sum = (sum * 31 + trail) * 31 + digest(escaped);
        trail = 0;
        escaped = null;
        if ((number + 1) % ROUNDS_PER_RENEWAL != 0) return sum;
        return ((sum * 31 + digest(arrays)) * 31 + digest(things)) * 31 + digest(shared);
    }

    public static void main(String[] names) throws ReflectiveOperationException {
        for (String name : names) {
            Program program = (Program) Class.forName(name).getDeclaredConstructor().newInstance();
            Digest digest = new Digest(name);
            for (int number = 0; number < program.rounds; number++) {
                long sum = program.play(number);
                if (PRINTS_ROUNDS) System.out.println(number + " " + sum);
                digest.add(sum);
            }
            digest.print();
        }
    }
}
