// flags: -XX:-UseBiasedLocking
// flags: -XX:+UseBiasedLocking -XX:-PrintWarnings
import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.*;

/** Every change of lock state keeps the owner, the levels and the identity hash. */
public class LockStates {
    // A class for each scenario, since revocations are counted by class.
    static class Held {}
    static class Idle {}
    static class Nested {}
    static class Handed { int count; }
    static class Raced { int count; }
    static class Mixed { int count; }

    static volatile boolean done;

    static void revokeWhileHeld(String label, Attempt.Statement owner, CountDownLatch release) throws Exception {
        Object lock = new Held();
        CountDownLatch locked = new CountDownLatch(1);
        StringBuffer order = new StringBuffer();
        done = false;
        Thread holder = Threads.start(() -> {
            synchronized (lock) {
                synchronized (lock) {
                    locked.countDown();
                    owner.execute();
                }
                order.append("owner holds it: ").append(Thread.holdsLock(lock));
            }
        });
        locked.await();
        int hash = lock.hashCode();
        Thread contender = Threads.start(() -> {
            synchronized (lock) {
                order.append(", then the contender");
            }
        });
        Threads.awaitState(contender, Thread.State.BLOCKED);
        System.gc();
        done = true;
        release.countDown();
        holder.join();
        contender.join();
        System.out.println(label + ": " + order + ", same hash " + (hash == lock.hashCode() && hash > 0));
    }

    static void released() throws Exception {
        Object lock = new Idle();
        synchronized (lock) {}
        System.out.println("held after release: " + Thread.holdsLock(lock));
        Attempt.run("notify after release", lock::notify);
        Attempt.run("wait after release", lock::wait);
        Threads.runTogether(() -> { synchronized (lock) { lock.wait(1); } });

        Object[] orphan = {new Idle()};
        Threads.runTogether(() -> { synchronized (orphan[0]) {} });
        synchronized (orphan[0]) {
            System.out.println("taken from an ended thread: " + Thread.holdsLock(orphan[0]));
        }
        WeakReference<Object> dropped = lockAndDrop();
        System.gc();
        System.out.println("collected after release: " + dropped.refersTo(null));
    }

    static WeakReference<Object> lockAndDrop() {
        Object lock = new Idle();
        WeakReference<Object> reference = new WeakReference<>(lock);
        synchronized (lock) {}
        return reference;
    }

    /** Locks in a random order, deeper than a lock stack, and checks each object against a count of its levels. */
    static int nest(Object[] locks, int[] levels, Random random, int depth) throws Exception {
        int errors = 0;
        for (int i = 0; i < locks.length; i++) errors += Thread.holdsLock(locks[i]) == levels[i] > 0 ? 0 : 1;
        for (int round = depth % 8 == 0 ? 2 : 1; round > 0 && depth > 0; round--) {
            int index = random.nextInt(locks.length);
            synchronized (locks[random.nextInt(locks.length)]) {}
            synchronized (locks[index]) {
                levels[index]++;
                if (random.nextInt(20) == 0) locks[index].hashCode();
                errors += nest(locks, levels, random, depth - 1);
                levels[index]--;
            }
        }
        return errors;
    }

    static void handOver() throws Exception {
        Handed[] objects = new Handed[300];
        Arrays.setAll(objects, index -> new Handed());
        Attempt.Statement pass = () -> {
            for (Handed object : objects) synchronized (object) { object.count++; }
        };
        Attempt.run("first pass", pass);
        Threads.runTogether(pass, pass);
        System.out.println("handed over: " + Arrays.stream(objects).allMatch(object -> object.count == 3));
    }

    /** The first lock and the first hash race on each object. */
    static void raceToHash() throws Exception {
        Raced[] objects = new Raced[3000];
        Arrays.setAll(objects, index -> new Raced());
        int[] hashes = new int[objects.length];
        Attempt.Statement lock = () -> {
            for (Raced object : objects) synchronized (object) { object.count++; }
        };
        Threads.runTogether(lock, () -> Arrays.setAll(hashes, index -> objects[index].hashCode()), lock);
        System.gc();
        int errors = 0;
        for (int i = 0; i < hashes.length; i++) errors += objects[i].count == 2 && objects[i].hashCode() == hashes[i] ? 0 : 1;
        System.out.println("errors after racing: " + errors + ", distinct " + (Arrays.stream(hashes).distinct().count() > 2990));
    }

    static void contend() throws Exception {
        Mixed[] objects = new Mixed[16];
        Arrays.setAll(objects, index -> new Mixed());
        Attempt.Statement work = () -> {
            for (int i = 0; i < 16_000; i++) {
                Mixed object = objects[i / 1000];
                synchronized (object) {
                    int seen = object.count;
                    if (i % 500 == 0) Thread.yield();
                    object.count = seen + 1;
                }
            }
        };
        Threads.runTogether(work, work, work, work);
        System.out.println("increments: " + Arrays.stream(objects).mapToInt(object -> object.count).sum());
    }

    public static void main(String[] args) throws Exception {
        revokeWhileHeld("running owner", () -> { while (!done) Thread.onSpinWait(); }, new CountDownLatch(1));
        CountDownLatch release = new CountDownLatch(1);
        revokeWhileHeld("parked owner", release::await, release);
        released();
        int errors = 0;
        for (int seed = 0; seed < 40; seed++) {
            Object[] locks = new Object[2 + seed];
            Arrays.setAll(locks, index -> new Nested());
            errors += nest(locks, new int[locks.length], new Random(seed), 24);
        }
        System.out.println("errors in nesting: " + errors);
        handOver();
        raceToHash();
        contend();
    }
}
