import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;

/** Executors, locks, queues and atomics under contention; no update may be lost. */
public class Concurrency {
    static final int WORKERS = 3;
    static final int ROUNDS = 5000;
    static int guarded;

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(WORKERS);
        var lock = new ReentrantLock();
        var atomic = new AtomicLong();
        var adder = new LongAdder();
        var boxes = new AtomicReferenceArray<>(new Integer[] {0, 0});
        var queue = new ArrayBlockingQueue<Integer>(64);
        ThreadLocal<int[]> own = ThreadLocal.withInitial(() -> new int[1]);
        List<Future<Integer>> results = new ArrayList<>();
        for (int worker = 0; worker < WORKERS; worker++) {
            results.add(pool.submit(() -> {
                for (int i = 0; i < ROUNDS; i++) {
                    lock.lock();
                    guarded++;
                    lock.unlock();
                    atomic.addAndGet(i);
                    adder.increment();
                    boxes.updateAndGet(i % 2, n -> n + 1);
                    own.get()[0]++;
                    queue.put(i);
                }
                return own.get()[0];
            }));
        }
        long taken = 0;
        for (int i = 0; i < WORKERS * ROUNDS; i++) taken += queue.take();
        for (Future<Integer> result : results) System.out.println(result.get());
        System.out.println(guarded + " " + atomic + " " + adder + " " + boxes + " " + taken);

        var failing = CompletableFuture.supplyAsync(() -> 1 / args.length, pool);
        System.out.println(failing.handle((value, fault) -> fault.getCause().toString()).get());
        pool.shutdown();
        System.out.println(pool.awaitTermination(1, TimeUnit.MINUTES));
    }
}
