import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.*;

/** Races two actions over many fresh states, and prints how many ended in a forbidden outcome. */
final class Litmus {
    /** Raise it with -Dlitmus.rounds for a longer search. */
    static final int ROUNDS = Integer.getInteger("litmus.rounds", 5);
    static final int BATCH = 1000;
    /** The threads meet this often, or one would run ahead and nothing would race. */
    static final int STRIDE = 10;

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
            if (i % STRIDE == 0) meet(arrivals, 2 * (i / STRIDE + 1));
            action.accept(states[i]);
        }
    }

    /** Gives up after a while, so that a busy machine makes the test weaker and not slower. */
    private static void meet(AtomicInteger arrivals, int expected) {
        arrivals.incrementAndGet();
        for (int turn = expected == 2 ? -20_000 : 0; turn < 200 && arrivals.get() < expected; turn++) {}
    }

    private Litmus() {}
}
