import java.util.Arrays;
import java.util.List;

/** Times the cases whose names contain an argument, and prints a line of nanoseconds and name for each. */
final class Bench {
    /** Does the operation so many times. Each case has a loop of its own, which is compiled for it alone. */
    interface Loop {
        long run(int times) throws Throwable;
    }

    private static final int BATCHES = Integer.getInteger("batches", 1000);
    private static final long BATCH_NANOSECONDS = 200_000;
    private static final long WARM_UP_NANOSECONDS = 1_000_000_000;

    private static List<String> words;
    static volatile long sink;

    public static void main(String[] arguments) throws Throwable {
        words = List.of(arguments);
        Operations.run();
        Library.run();
    }

    /** Takes the best batch, as whatever else the machine does can only add time. */
    static void time(String name, Loop loop) throws Throwable {
        if (isWanted(name)) report(name, sortedTimes(loop, BATCHES, BATCH_NANOSECONDS)[0]);
    }

    /** Takes the median of longer batches, as in the best one the threads never met. */
    static void timeThreads(String name, Loop loop) throws Throwable {
        if (!isWanted(name)) return;
        double[] times = sortedTimes(loop, BATCHES / 10, 25 * BATCH_NANOSECONDS);
        report(name, times[times.length / 2]);
    }

    private static boolean isWanted(String name) {
        return words.isEmpty() || words.stream().anyMatch(name::contains);
    }

    private static void report(String name, double nanoseconds) {
        System.out.println(nanoseconds + " " + name);
    }

    /** Of one operation, in each batch of the second half. */
    private static double[] sortedTimes(Loop loop, int batches, long batchNanoseconds) throws Throwable {
        // Short calls first, so that the loop is compiled as a whole method.
        long deadline = System.nanoTime() + WARM_UP_NANOSECONDS;
        for (int call = 0; call < 100_000 && System.nanoTime() < deadline; call++) sink = loop.run(4);
        double[] times = new double[batches];
        int count = 1;
        for (int batch = 0; batch < batches; batch++) {
            long start = System.nanoTime();
            sink = loop.run(count);
            long elapsed = System.nanoTime() - start;
            times[batch] = (double) elapsed / count;
            if (elapsed < batchNanoseconds / 2) count *= 2;
        }
        return Arrays.stream(times).skip(batches / 2).sorted().toArray();
    }

    private Bench() {}
}
