// Each MonitorInfo names the frame that took the lock, whether that is interpreted, compiled or inlined.
import java.lang.management.*;

public class LockDepths {
    static class First {}
    static class Second {}

    static Object first = new First(), second = new Second();
    static LockDepths escaped = new LockDepths();

    static synchronized void outer(int round) { escaped.middle(first, second, round); }

    synchronized void middle(Object one, Object two, int round) {
        synchronized (one) {
            switch (round % 3) {
                case 0: synchronized (two) { round += 0; } break;
                default: plain(two, round);
            }
            synchronized (two) { round++; }
        }
    }

    static void plain(Object two, int round) { inner(two, round); }

    static void inner(Object two, int round) {
        synchronized (two) {
            synchronized (first) {
                if (round % 500 == 1 && round % 3 != 0) report();
            }
        }
    }

    static void report() {
        long[] self = {Thread.currentThread().getId()};
        for (MonitorInfo lock : ManagementFactory.getThreadMXBean().getThreadInfo(self, true, false)[0].getLockedMonitors()) {
            System.out.print(lock.getLockedStackFrame().getMethodName() + ":" + lock.getClassName() + " ");
        }
        System.out.println();
    }

    public static void main(String[] arguments) {
        for (int round = 0; round < 3000; round++) outer(round);
        first.hashCode();
        synchronized (second) {
            try { second.wait(1); } catch (InterruptedException impossible) { throw new AssertionError(impossible); }
            outer(1);
        }
    }
}
