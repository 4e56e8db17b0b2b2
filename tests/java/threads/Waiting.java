import java.util.concurrent.locks.LockSupport;

/** Waits, what ends them, and the states that they show. */
public class Waiting {
    static int turn;

    static void interrupt(String label, Thread.State state, Attempt.Statement wait) throws Exception {
        Thread thread = Threads.start(() -> {
            Attempt.run(label, wait);
            System.out.println("  still interrupted: " + Thread.interrupted());
        });
        Threads.awaitState(thread, state);
        thread.interrupt();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        Object lock = new Object();
        Thread main = Thread.currentThread();
        interrupt("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        interrupt("wait", Thread.State.WAITING, () -> { synchronized (lock) { lock.wait(); } });
        interrupt("timed wait", Thread.State.TIMED_WAITING, () -> { synchronized (lock) { lock.wait(Long.MAX_VALUE); } });
        interrupt("join", Thread.State.WAITING, main::join);
        interrupt("park", Thread.State.WAITING, () -> { while (!Thread.currentThread().isInterrupted()) LockSupport.park(); });

        LockSupport.unpark(main);
        LockSupport.park();
        LockSupport.parkUntil(1);
        LockSupport.parkNanos(1000);

        // A lost notification would leave the ring waiting for ever.
        Attempt.Statement[] ring = new Attempt.Statement[3];
        for (int i = 0; i < ring.length; i++) {
            int place = i;
            ring[i] = () -> {
                for (int round = 0; round < 500; round++) {
                    synchronized (lock) {
                        synchronized (lock) {
                            while (turn % ring.length != place) lock.wait();
                        }
                        turn++;
                        lock.notifyAll();
                    }
                }
            };
        }
        Threads.runTogether(ring);
        System.out.println("turns: " + turn);
    }
}
