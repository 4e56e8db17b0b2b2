import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.*;

/** Races two actions over many fresh states, and prints how many ended in a forbidden outcome. */
final class Litmus {
    /** Raise it with -Dlitmus.rounds for a longer search. */
    static final int ROUNDS = Integer.getInteger("litmus.rounds", 5);
    static final int BATCH = 1000;
    /** The threads meet this often, or one would run ahead and nothing would race. */
    static final int STRIDE = 10;
    /** Cache lines that both threads keep writing. */
    static final int[] CONTESTED = new int[4 * 16];

    static <S> void race(String name, Supplier<S> fresh, Consumer<S> first, Consumer<S> second, Predicate<S> forbidden)
            throws InterruptedException {
        int count = 0;
        for (int round = 0; round < ROUNDS; round++) {
            @SuppressWarnings("unchecked")
            S[] states = (S[]) new Object[BATCH];
            for (int i = 0; i < BATCH; i++) states[i] = fresh.get();
            AtomicInteger arrivals = new AtomicInteger();
            Thread other = Threads.start(() -> act(states, second, arrivals));
            act(states, first, arrivals);
            other.join();
            for (S state : states) count += forbidden.test(state) ? 1 : 0;
        }
        System.out.println(name + ": " + count + " forbidden");
    }

    private static <S> void act(S[] states, Consumer<S> action, AtomicInteger arrivals) {
        for (int i = 0; i < states.length; i++) {
            if (i % STRIDE == 0) {
                // Both processors read these states first, so that an action's load hits while its store has to wait.
                for (int ahead = i; ahead < i + STRIDE; ahead++) CONTESTED[0] = states[ahead].getClass() == null ? 1 : 0;
                meet(arrivals, 2 * (i / STRIDE + 1));
            }
            // Stores leave the processor in order, so these hold back the action's own.
            for (int line = 0; line < CONTESTED.length; line += 16) CONTESTED[line] = i;
            action.accept(states[i]);
        }
    }

    /** All but the first meeting give up after a while, so that a busy machine makes the test weaker and not slower. */
    private static void meet(AtomicInteger arrivals, int expected) {
        arrivals.incrementAndGet();
        for (int turn = 1; arrivals.get() < expected && (expected == 2 || turn < 2000); turn++) {
            if (turn % 50_000 == 0) Thread.yield();
        }
    }

    private Litmus() {}
}
