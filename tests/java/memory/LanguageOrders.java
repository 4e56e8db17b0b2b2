/** The orders that the language promises (JLS 17.4.5, 17.5 and 12.4.2). */
public class LanguageOrders {
    static class State {
        volatile int x, y;
        volatile long wideX, wideY;
        volatile Object objectX, objectY;
        int data, flag, first, second;
        long wide;
        Frozen frozen;
        final Object lock = new Object();

        boolean sawNeitherStore() { return first == 0 && second == 0; }

        boolean sawFlagWithoutData() { return first == 1 && second == 0; }
    }

    static class Frozen {
        final int value;
        final int[] values;

        Frozen(int value) {
            this.value = value;
            values = new int[] {value};
        }
    }

    static volatile int sharedX, sharedY;
    static volatile boolean stop;

    static class Slow {
        static int value;

        static {
            Thread.yield();
            for (int i = 0; i < 100_000; i++) value++;
        }
    }

    public static void main(String[] args) throws Exception {
        Litmus.race("volatile int, store buffering", State::new,
                s -> { s.x = 1; s.first = s.y; }, s -> { s.y = 1; s.second = s.x; }, State::sawNeitherStore);
        Litmus.race("volatile long, store buffering", State::new,
                s -> { s.wideX = 1; s.first = (int) s.wideY; }, s -> { s.wideY = 1; s.second = (int) s.wideX; }, State::sawNeitherStore);
        Litmus.race("volatile reference, store buffering", State::new,
                s -> { s.objectX = s; s.first = s.objectY == null ? 0 : 1; },
                s -> { s.objectY = s; s.second = s.objectX == null ? 0 : 1; }, State::sawNeitherStore);
        // Each thread numbers its stores, so the statics need no reset.
        Litmus.race("static volatile, store buffering", State::new,
                s -> { int n = sharedX + 1; sharedX = n; s.first = sharedY >= n ? 1 : 0; },
                s -> { int n = sharedY + 1; sharedY = n; s.second = sharedX >= n ? 1 : 0; }, State::sawNeitherStore);
        Litmus.race("volatile, message passing", State::new,
                s -> { s.data = 1; s.x = 1; }, s -> { int early = s.data; s.first = s.x; s.second = s.data | early; }, State::sawFlagWithoutData);
        Litmus.race("volatile long, tearing", State::new,
                s -> s.wideX = -1, s -> s.wide = s.wideX, s -> s.wide != 0 && s.wide != -1);
        Litmus.race("final fields", State::new,
                s -> s.frozen = new Frozen(1),
                s -> { Frozen f = s.frozen; if (f != null) { s.first = 1; s.second = f.values == null ? 0 : f.value & f.values[0]; } },
                State::sawFlagWithoutData);
        Litmus.race("monitor, exclusion", State::new,
                s -> { synchronized (s.lock) { s.data++; } }, s -> { synchronized (s.lock) { s.data++; } }, s -> s.data != 2);
        Litmus.race("monitor, store buffering", State::new,
                s -> { synchronized (s.lock) { s.data = 1; } s.first = s.flag; },
                s -> { s.flag = 1; synchronized (s.lock) { s.second = s.data; } }, State::sawNeitherStore);
        Litmus.race("neighbouring bytes", () -> new byte[2], b -> b[0] = 1, b -> b[1] = 1, b -> b[0] + b[1] != 2);

        int stale = 0;
        for (int i = 0; i < 200; i++) {
            State s = new State();
            s.data = 1;
            Thread thread = Threads.start(() -> s.second = s.data + 1);
            if (i % 2 == 0) thread.join();
            while (thread.isAlive()) Thread.yield();
            stale += s.second == 2 ? 0 : 1;
        }
        System.out.println("start and join: " + stale + " forbidden");

        int[] seen = new int[3];
        Threads.runTogether(() -> seen[0] = Slow.value, () -> seen[1] = Slow.value, () -> seen[2] = Slow.value);
        System.out.println("class initialisation: " + java.util.Arrays.toString(seen));

        Thread spinner = Threads.start(() -> { while (!stop) {} });
        Thread.sleep(30);
        stop = true;
        spinner.join();
        System.out.println("a volatile load stays in its loop");
    }
}
