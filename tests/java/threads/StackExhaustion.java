// flags: -Xss256k
import java.util.concurrent.locks.*;

/** The stack may end at any point, and what was under way stays consistent. */
public class StackExhaustion {
    /** Overflows, then tries the action at each depth on the way back until it has succeeded a few times. */
    static class Edge {
        final Attempt.Statement action;
        int successes;
        Throwable other;

        Edge(Attempt.Statement action) { this.action = action; }

        void descend() {
            try {
                descend();
            } catch (StackOverflowError error) {
            }
            if (successes >= 3) return;
            try {
                action.execute();
                successes++;
            } catch (StackOverflowError error) {
            } catch (Throwable thrown) {
                other = thrown;
            }
        }
    }

    static void atTheEdge(String label, Attempt.Statement action) {
        Attempt.show(label, () -> {  // No class is first initialised at the edge.
            action.execute();
            return "warmed up";
        });
        Edge edge = new Edge(action);
        edge.descend();
        Throwable cause = edge.other;
        while (cause != null && cause.getCause() != null) cause = cause.getCause();
        boolean isOverflow = cause == null || cause instanceof StackOverflowError;
        System.out.println(label + ": " + edge.successes + " successes, " + (isOverflow ? "only overflows" : cause));
    }

    static class Inspected extends ReentrantLock {
        boolean isTorn() { return isLocked() != (getOwner() != null); }
    }

    static synchronized void recurseLocked(Object lock) {
        synchronized (lock) {
            synchronized (new Object()) {
                recurseLocked(lock);
            }
        }
    }

    static void recurse() { recurse(); }

    static class Bottomless {
        static { recurse(); }
    }

    static class Loaded {}

    static int next;

    public static void main(String[] args) throws Exception {
        Object lock = new Object();
        System.out.println("in locks: " + Attempt.thrownBy(() -> recurseLocked(lock)));
        Threads.runTogether(() -> { synchronized (lock) { synchronized (StackExhaustion.class) { System.out.println("all released"); } } });

        System.out.println("in an initialiser: " + Attempt.thrownBy(Bottomless::new));
        System.out.println("afterwards: " + Attempt.thrownBy(Bottomless::new));

        atTheEdge("reflection", () -> Object.class.getMethod("hashCode").invoke(lock));
        atTheEdge("native call", () -> new java.io.File(".").exists());

        byte[] bytes = StackExhaustion.class.getResourceAsStream("StackExhaustion$Loaded.class").readAllBytes();
        class Definer extends ClassLoader {
            void define() throws Exception { Class.forName(defineClass(null, bytes, 0, bytes.length).getName(), true, this); }
        }
        atTheEdge("class loading", () -> new Definer().define());

        for (int round = 0; round < 3; round++) {
            Inspected[] locks = new Inspected[2000];
            for (int i = 0; i < locks.length; i++) {
                locks[i] = new Inspected();
                locks[i].lock();
                locks[i].unlock();
            }
            next = 0;
            atTheEdge("ReentrantLock", () -> locks[next++].lock());
            int torn = 0;
            for (Inspected each : locks) torn += each.isTorn() ? 1 : 0;
            System.out.println("half taken: " + torn);
        }
    }
}
