import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Each field is raced on in a way of its own. Sleeping fixes the order of events, and orders no access. */
public class Racy {
    static boolean stop;
    static int count;
    int afterPrinting, afterInitializing, underOtherLocks, afterMoving, besideVolatile, inPool, whenCompiled;
    long readByUnjoined, inLateWorker, afterOptimism;
    byte small;
    volatile int signal;

    static class Unrelated {
        static int value = 1;
    }

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.start();
        return thread;
    }

    static void pause() {
        try {
            Thread.sleep(30);
        } catch (InterruptedException unexpected) {
            throw new AssertionError(unexpected);
        }
    }

    /** The first thread has most likely ended before the second is made. */
    static void inTurn(Runnable first, Runnable second) throws InterruptedException {
        Thread early = start("early", first);
        pause();
        start("late", second).join();
        early.join();
    }

    static void increment() {
        count++;
    }

    static void descend(int depth) {
        if (depth == 0) increment();
        else descend(depth - 1);
    }

    void touch() {
        whenCompiled++;
    }

    public static void main(String[] arguments) throws Exception {
        Thread spinner = start("spinner", () -> {
            while (!stop) {}
        });
        stop = true;
        spinner.join();
        inTurn(() -> descend(2), Racy::increment);

        Racy racy = new Racy();
        inTurn(() -> {
            racy.afterPrinting++;
            System.out.printf("early %d%n", (int) Math.random());
        }, () -> {
            System.out.printf("late %d " + Math.random() * 0 + "%n", 1);
            racy.afterPrinting++;
        });
        inTurn(() -> racy.afterInitializing = racy.afterInitializing++ + Unrelated.value, () -> racy.afterInitializing++);
        Runnable locked = () -> {
            ReentrantLock lock = new ReentrantLock();
            lock.lock();
            synchronized (lock) {
                racy.underOtherLocks++;
            }
            lock.unlock();
        };
        inTurn(locked, locked);
        inTurn(() -> racy.afterMoving = racy.small = 1, () -> {
            for (int round = 0; round < 20_000; round++) sink = new byte[1000];
            System.gc();
            racy.afterMoving += racy.small;
        });
        inTurn(() -> racy.signal = racy.besideVolatile = 1, () -> {
            racy.signal = 2;
            racy.besideVolatile++;
        });

        Thread unjoined = start("unjoined", () -> Long.signum(racy.readByUnjoined));
        pause();
        start("joined", () -> Long.signum(racy.readByUnjoined)).join();
        racy.readByUnjoined = 1;
        unjoined.join();

        double[][] grid = new double[2][4];
        inTurn(() -> grid[1][3]++, () -> grid[1][3] = grid[1][2]);

        for (int round = 0; round < 100_000; round++) new Racy().touch();
        inTurn(racy::touch, racy::touch);

        ExecutorService pool = Executors.newFixedThreadPool(2);
        CyclicBarrier both = new CyclicBarrier(2);
        Callable<Integer> task = () -> both.await() + racy.inPool++;
        pool.invokeAll(java.util.List.of(task, task));
        pool.shutdown();

        racy.raceWithLateWorker();
        racy.raceAfterOptimism();
    }

    /** The second worker begins when the first has left the pool. */
    void raceWithLateWorker() throws InterruptedException {
        int[] made = {0};
        ExecutorService pool = Executors.newFixedThreadPool(2, worker -> new Thread(made[0]++ == 0 ? worker : () -> {
            pause();
            worker.run();
        }));
        for (int task = 0; task < 2; task++) pool.submit(() -> inLateWorker++);
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.MINUTES);
    }

    void raceAfterOptimism() throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        pool.submit(new StampedLock()::tryOptimisticRead).get();
        Future<Long> read = pool.submit(() -> afterOptimism);
        afterOptimism = 1;
        read.get();
        pool.shutdown();
    }

    static volatile Object sink;
}
