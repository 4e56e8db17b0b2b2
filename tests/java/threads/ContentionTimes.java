import java.lang.management.*;
import java.util.concurrent.locks.LockSupport;

/** Time spent blocked and time spent waiting are told apart, from when the measuring starts. */
public class ContentionTimes {
    static final ThreadMXBean BEAN = ManagementFactory.getThreadMXBean();
    static final int DELAY = 30;
    static volatile boolean isReleased;

    /** Only a lower bound: a busy machine makes every delay longer. */
    static String grade(long milliseconds) { return milliseconds <= 0 ? "" + milliseconds : milliseconds >= DELAY - 1 ? "all" : "some"; }

    static void show(String label, Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.yield();
        Thread.sleep(DELAY);
        ThreadInfo info = BEAN.getThreadInfo(thread.getId());
        System.out.println(label + ": blocked " + grade(info.getBlockedTime()) + ", waited " + grade(info.getWaitedTime()));
    }

    /** Looks at a thread just after the lock that blocks it is released. */
    static boolean isBlockedByNobody(Object lock) throws InterruptedException {
        Thread thread;
        synchronized (lock) {
            thread = Threads.start(() -> { synchronized (lock) {} });
            Threads.awaitState(thread, Thread.State.BLOCKED);
        }
        ThreadInfo info = BEAN.getThreadInfo(thread.getId());
        thread.join();
        return info != null && info.getThreadState() == Thread.State.BLOCKED && info.getLockOwnerId() == -1;
    }

    public static void main(String[] args) throws Exception {
        Object lock = new Object();
        long self = Thread.currentThread().getId(), before = BEAN.getThreadInfo(self).getWaitedCount();
        LockSupport.parkUntil(1);
        LockSupport.unpark(Thread.currentThread());
        LockSupport.park();
        System.out.println("parks that return at once: " + (BEAN.getThreadInfo(self).getWaitedCount() - before));
        int orphans = 0;
        for (int round = 0; round < 20; round++) orphans += isBlockedByNobody(lock) ? 1 : 0;
        System.out.println("blocked by nobody: " + orphans);

        Runnable body = () -> {
            synchronized (lock) {}
            while (!isReleased) LockSupport.park();
        };
        for (boolean isMeasured : new boolean[] {false, true}) {
            BEAN.setThreadContentionMonitoringEnabled(isMeasured);
            isReleased = false;
            Thread thread = new Thread(body);
            synchronized (lock) {
                thread.start();
                show("entering", thread, Thread.State.BLOCKED);
            }
            show("parked", thread, Thread.State.WAITING);
            isReleased = true;
            LockSupport.unpark(thread);
            thread.join();
        }
    }
}
