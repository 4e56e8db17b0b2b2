/** Starts threads and waits for them, without checked exceptions. */
public final class Threads {
    /** A failure in the body is printed, so that the test sees it. */
    public static Thread start(Attempt.Statement body) {
        Thread thread = new Thread(() -> {
            try {
                body.execute();
            } catch (Throwable thrown) {
                thrown.printStackTrace(System.out);
            }
        });
        thread.start();
        return thread;
    }

    public static void runTogether(Attempt.Statement... bodies) throws InterruptedException {
        Thread[] threads = new Thread[bodies.length];
        for (int i = 0; i < bodies.length; i++) threads[i] = start(bodies[i]);
        for (Thread thread : threads) thread.join();
    }

    public static void awaitState(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    private Threads() {}
}
