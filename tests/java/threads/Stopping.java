import java.util.concurrent.locks.LockSupport;

/** Thread.stop reaches a thread wherever it is, runs its handlers and frees its locks. */
@SuppressWarnings({"deprecation", "removal"})
public class Stopping {
    static final Object lock = new Object();
    static volatile int progress;

    static void stop(String label, Thread.State state, int least, Attempt.Statement body) throws Exception {
        progress = 0;
        Thread thread = Threads.start(() -> {
            try {
                synchronized (lock) {
                    body.execute();
                }
            } catch (ThreadDeath death) {
                System.out.println(label + ": stopped, holding the lock " + Thread.holdsLock(lock));
            }
        });
        while (progress < least) Thread.yield();
        Threads.awaitState(thread, state);
        thread.stop();
        thread.join();
    }

    static void spin() {
        for (;;) progress = Math.min(progress + 1, 1 << 30);
    }

    static void spinWithoutCalls() {
        progress = 1;
        for (;;) {}
    }

    public static void main(String[] args) throws Exception {
        stop("sleeping", Thread.State.TIMED_WAITING, 0, () -> Thread.sleep(1_000_000));
        stop("waiting", Thread.State.WAITING, 0, lock::wait);
        stop("parked", Thread.State.WAITING, 0, () -> { for (;;) LockSupport.park(); });
        stop("in a hot loop", Thread.State.RUNNABLE, 300_000, Stopping::spin);
        stop("in an empty loop", Thread.State.RUNNABLE, 1, Stopping::spinWithoutCalls);
        stop("itself", Thread.State.TERMINATED, 0, () -> Thread.currentThread().stop());

        progress = 0;
        Thread spinner = new Thread(Stopping::spin);
        spinner.start();
        while (progress == 0) Thread.yield();
        spinner.suspend();
        int before = progress;
        Thread.sleep(5);
        System.out.println("suspended: " + (progress == before));
        spinner.resume();
        while (progress == before) Thread.yield();
        spinner.stop();
        spinner.join();
        System.out.println("resumed, then " + spinner.getState());
    }
}
