import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Cleaner;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.function.*;
import java.util.stream.IntStream;
import sun.misc.Unsafe;

/** Every way of ordering accesses that the race detector knows. It must report nothing. */
public class Correct {
    interface Action {
        void run() throws Throwable;
    }

    static class Box {
        int value;
        byte first, second;
        volatile boolean ready;
        int flag;
        Box next;

        static Box of(int value) {
            Box box = new Box();
            box.value = value;
            return box;
        }
    }

    static final int ROUNDS = Integer.getInteger("rounds", 3000);
    static final List<Throwable> FAILURES = new Vector<>();

    static Thread start(Action action) {
        Thread thread = new Thread(() -> {
            try {
                action.run();
            } catch (Throwable failure) {
                FAILURES.add(failure);
            }
        });
        thread.start();
        return thread;
    }

    static void together(Action... actions) throws InterruptedException {
        for (Thread thread : Arrays.stream(actions).map(Correct::start).toList()) thread.join();
    }

    static Action repeated(Action action) {
        return () -> {
            for (int round = 0; round < ROUNDS; round++) action.run();
        };
    }

    static void until(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) Thread.yield();
    }

    /** Each box is written by one thread, and then read and written by the other. */
    static void handOver(ObjIntConsumer<Box> give, IntFunction<Box> take) throws InterruptedException {
        together(() -> {
            for (int round = 0; round < ROUNDS; round++) give.accept(Box.of(round), round);
        }, () -> {
            for (int round = 0; round < ROUNDS; round++) {
                Box box;
                while ((box = take.apply(round)) == null) Thread.yield();
                box.value++;
            }
        });
    }

    static void signal(Consumer<Box> raise, Predicate<Box> isRaised) throws InterruptedException {
        Box[] boxes = new Box[ROUNDS];
        Arrays.setAll(boxes, Box::of);
        handOver((unused, round) -> {
            boxes[round].value++;
            raise.accept(boxes[round]);
        }, round -> isRaised.test(boxes[round]) ? boxes[round] : null);
    }

    static void exclusively(Action enter, Action leave) throws InterruptedException {
        Box box = new Box();
        Action work = repeated(() -> {
            enter.run();
            box.value++;
            leave.run();
        });
        together(work, work, work);
    }

    static int total;

    static synchronized void addOrThrow() {
        if (++total % 2 == 0) throw new IllegalStateException();
    }

    static void monitors() throws Exception {
        Box box = new Box();
        Action count = repeated(() -> {
            synchronized (box) {
                box.value++;
            }
            try {
                addOrThrow();
            } catch (IllegalStateException expected) {
            }
        });
        together(count, count);
        IntFunction<Action> player = turn -> repeated(() -> {
            synchronized (box) {
                while (box.flag != turn) box.wait();
                box.flag = 1 - turn;
                box.notifyAll();
            }
        });
        together(player.apply(0), player.apply(1));
    }

    static void threads() throws Exception {
        Box box = Box.of(1);
        for (int round = 0; round < 100; round++) {
            Thread thread = start(() -> box.value++);
            if (round % 3 == 0) thread.join();
            if (round % 3 == 1) until(() -> !thread.isAlive());
            if (round % 3 == 2) until(() -> thread.getState() == Thread.State.TERMINATED);
            box.value++;
        }
        for (Action wait : List.<Action>of(() -> Thread.sleep(60_000), () -> until(Thread::interrupted))) {
            Thread sleeper = start(() -> {
                try {
                    wait.run();
                } catch (InterruptedException expected) {
                }
                box.value++;
            });
            box.value++;
            sleeper.interrupt();
            sleeper.join();
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> box.value++));
        start(() -> box.value++);
    }

    static void neighbours() throws Exception {
        Box box = new Box();
        byte[] bytes = new byte[2];
        char[] chars = new char[2];
        together(repeated(() -> box.first += ++bytes[0] + ++chars[0]), repeated(() -> box.second += ++bytes[1] + ++chars[1]));
        int[] table = IntStream.range(0, 100).toArray();
        Action read = repeated(() -> {
            synchronized (new Object()) {
                Box.of(table[7] + box.first);
            }
        });
        together(read, read, read, read);
        table[7] = box.first = 0;
    }

    static final Map<String, Box> REGISTRY = new ConcurrentHashMap<>();
    static int registered;

    static class Holder {
        static final Box BOX = REGISTRY.get("made by another thread");
    }

    static class Base {
        static {
            registered = 1;
        }
    }

    static class Derived extends Base {}

    static class Named {
        static {
            total = 1;
        }
    }

    static void initialization() throws Exception {
        Action use = () -> {
            Thread.sleep(20);
            new Derived();
            Class.forName("Correct$Named");
            Box.of(registered + total);
        };
        together(use, use, () -> REGISTRY.put("made by another thread", Box.of(1)), () -> {
            until(() -> REGISTRY.containsKey("made by another thread"));
            Box.of(Holder.BOX.value);
            isHeld.set(true);
        }, () -> {
            until(isHeld::getPlain);
            Box.of(Holder.BOX.value);
        });
    }

    static final AtomicBoolean isHeld = new AtomicBoolean();

    static void locks() throws Exception {
        for (Lock lock : List.of(new ReentrantLock(), new ReentrantReadWriteLock().writeLock(), new StampedLock().asWriteLock())) {
            exclusively(lock::lock, lock::unlock);
        }
        Semaphore semaphore = new Semaphore(1);
        exclusively(semaphore::acquire, semaphore::release);
        AtomicBoolean spin = new AtomicBoolean();
        exclusively(() -> until(() -> spin.compareAndSet(false, true)), () -> spin.lazySet(false));

        Box box = new Box();
        ReadWriteLock shared = new ReentrantReadWriteLock();
        StampedLock stamped = new StampedLock();
        Action read = repeated(() -> {
            shared.readLock().lock();
            Box.of(box.value);
            shared.readLock().unlock();
            long stamp = stamped.tryOptimisticRead();
            int seen = box.flag;
            if (stamped.validate(stamp)) Box.of(seen);
        });
        together(read, read, repeated(() -> {
            shared.writeLock().lock();
            box.value++;
            shared.writeLock().unlock();
            long stamp = stamped.writeLock();
            box.flag++;
            stamped.unlockWrite(stamp);
        }));
    }

    static void barriers() throws Exception {
        CyclicBarrier barrier = new CyclicBarrier(2);
        Phaser phaser = new Phaser(2);
        for (Action meet : List.<Action>of(barrier::await, phaser::arriveAndAwaitAdvance)) {
            int[] cells = new int[2];
            IntFunction<Action> party = own -> () -> {
                for (int round = 0; round < ROUNDS / 4; round++) {
                    cells[(own + round) % 2]++;
                    meet.run();
                }
            };
            together(party.apply(0), party.apply(1));
        }
        Exchanger<Box> exchanger = new Exchanger<>();
        Action swap = repeated(() -> exchanger.exchange(Box.of(1)).value++);
        together(swap, swap);
        CountDownLatch latch = new CountDownLatch(2);
        Box box = new Box();
        together(() -> {
            box.value++;
            latch.countDown();
        }, () -> {
            box.flag++;
            latch.countDown();
        }, () -> {
            latch.await();
            box.value += box.flag;
        });
    }

    static void collections() throws Exception {
        for (Queue<Box> queue : List.<Queue<Box>>of(new ConcurrentLinkedQueue<>(), new ConcurrentLinkedDeque<>(),
                new ArrayBlockingQueue<>(ROUNDS), new LinkedBlockingQueue<>(), new LinkedBlockingDeque<>(),
                new LinkedTransferQueue<>(), new PriorityBlockingQueue<>(8, Comparator.comparingInt(box -> box.value)))) {
            handOver((box, round) -> queue.add(box), round -> queue.poll());
        }
        Queue<Box> pooled = new ConcurrentLinkedQueue<>();
        handOver((box, round) -> pooled.add(box), round -> ThreadLocal.withInitial(pooled::poll).get());
        SynchronousQueue<Box> meeting = new SynchronousQueue<>();
        together(repeated(() -> meeting.put(Box.of(1))), repeated(() -> meeting.take().value++));
        for (Map<Integer, Box> map : List.<Map<Integer, Box>>of(new ConcurrentHashMap<>(), new ConcurrentSkipListMap<>(),
                new Hashtable<>(), Collections.synchronizedMap(new HashMap<>()))) {
            handOver((box, round) -> map.put(round, box), map::get);
        }
        Map<Integer, Box> counts = new ConcurrentHashMap<>();
        Action count = repeated(() -> counts.compute(ThreadLocalRandom.current().nextInt(50), (key, box) -> {
            if (box == null) return Box.of(0);
            box.value++;
            return box;
        }));
        together(count, count);
        List<Box> list = new CopyOnWriteArrayList<>();
        handOver((box, round) -> list.add(box), round -> round < list.size() ? list.get(round) : null);
        AtomicReferenceArray<Box> slots = new AtomicReferenceArray<>(ROUNDS);
        handOver((box, round) -> slots.lazySet(round, box), slots::get);
        ClassValue<Box> perClass = new ClassValue<>() {
            @Override
            protected Box computeValue(Class<?> type) {
                return Box.of(1);
            }
        };
        Action look = repeated(() -> Box.of(perClass.get(String.class).value));
        together(look, look);
    }

    static class Doubling extends RecursiveAction {
        int[] numbers;
        int from, to;

        Doubling(int[] numbers, int from, int to) {
            this.numbers = numbers;
            this.from = from;
            this.to = to;
        }

        @Override
        protected void compute() {
            if (to - from == 1) numbers[from] *= 2;
            else invokeAll(new Doubling(numbers, from, (from + to) / 2), new Doubling(numbers, (from + to) / 2, to));
        }
    }

    static void executors() throws Exception {
        for (ExecutorService pool : List.of(Executors.newFixedThreadPool(3), Executors.newCachedThreadPool(),
                Executors.newScheduledThreadPool(2), new ForkJoinPool(3))) {
            Box box = new Box();
            for (int round = 0; round < ROUNDS / 4; round++) {
                box.value++;
                pool.submit(() -> box.value++).get();
            }
            CompletableFuture<Box> chain = CompletableFuture.completedFuture(box);
            for (int round = 0; round < ROUNDS / 4; round++) {
                chain = chain.thenCombineAsync(CompletableFuture.supplyAsync(() -> Box.of(1), pool), (sum, more) -> {
                    sum.value += more.value;
                    return sum;
                }, pool);
            }
            chain.join().value++;
            Box[] boxes = new Box[ROUNDS];
            for (int round = 0; round < ROUNDS; round++) {
                Box own = boxes[round] = Box.of(round);
                pool.execute(() -> own.value++);
            }
            pool.shutdown();
            pool.awaitTermination(1, TimeUnit.MINUTES);
            for (Box each : boxes) each.value++;
        }
        int[] numbers = new int[ROUNDS];
        new ForkJoinPool(3).invoke(new Doubling(numbers, 0, ROUNDS));
        IntStream.range(0, ROUNDS).parallel().forEach(index -> numbers[index]++);
        for (Box box : IntStream.range(0, ROUNDS).parallel().mapToObj(index -> Box.of(numbers[index])).toList()) box.value++;
        try (SubmissionPublisher<Box> publisher = new SubmissionPublisher<>()) {
            publisher.consume(box -> total += box.value);
            for (int round = 0; round < ROUNDS; round++) publisher.submit(Box.of(round));
        }
    }

    /** What a pool's own state orders. */
    static void poolStates() throws Exception {
        Box box = new Box();
        ThreadPoolExecutor single = new ThreadPoolExecutor(0, 1, 1, TimeUnit.NANOSECONDS, new LinkedBlockingQueue<>()) {
            @Override
            protected void terminated() {
                box.value++;
            }
        };
        for (int round = 0; round < 40; round++) {
            single.execute(() -> box.value++);
            if (round % 4 == 0) Thread.sleep(1);  // Its worker leaves, and the next task gets another.
        }
        until(() -> single.getCompletedTaskCount() >= 40);
        box.value++;
        single.execute(() -> {
            until(single::isShutdown);
            box.value++;
        });
        box.value++;
        single.shutdown();
        until(single::isTerminated);
        box.value++;

        // The worker begins after shutdownNow(), and so has to interrupt itself.
        AtomicBoolean isStopped = new AtomicBoolean();
        ExecutorService late = Executors.newSingleThreadExecutor(worker -> new Thread(() -> {
            until(isStopped::getPlain);
            worker.run();
        }));
        late.execute(() -> {
            until(Thread::interrupted);
            box.value++;
        });
        box.value++;
        late.shutdownNow();
        isStopped.setPlain(true);
        late.awaitTermination(1, TimeUnit.MINUTES);
        box.value++;
    }

    static void printing() throws Exception {
        Box box = new Box();
        Object counted = new Object() {
            @Override
            public String toString() {
                box.value++;
                return "";
            }
        };
        Action print = repeated(() -> System.out.printf("%s", counted));
        together(print, print, repeated(() -> {
            synchronized (System.out) {
                Box.of(box.value);
            }
        }));
    }

    static void handles() throws Exception {
        signal(box -> box.ready = true, box -> box.ready);
        VarHandle flag = MethodHandles.lookup().findVarHandle(Box.class, "flag", int.class);
        signal(box -> flag.setRelease(box, 1), box -> (int) flag.getAcquire(box) == 1);
        signal(box -> flag.getAndAdd(box, 1), box -> flag.compareAndSet(box, 1, 2));
        signal(box -> {
            VarHandle.releaseFence();
            flag.setOpaque(box, 1);
        }, box -> {
            boolean isRaised = (int) flag.getOpaque(box) == 1;
            VarHandle.acquireFence();
            return isRaised;
        });
        VarHandle elements = MethodHandles.arrayElementVarHandle(Box[].class);
        Box[] slots = new Box[ROUNDS];
        handOver((box, round) -> elements.setVolatile(slots, round, box), round -> (Box) elements.getVolatile(slots, round));
        VarHandle ints = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
        ByteBuffer outside = ByteBuffer.allocateDirect(8);
        exclusively(() -> until(() -> ints.compareAndSet(outside, 0, 0, 1)), () -> ints.setRelease(outside, 0, 0));

        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        long offset = unsafe.objectFieldOffset(Box.class.getDeclaredField("flag"));
        signal(box -> unsafe.putOrderedInt(box, offset, 1), box -> unsafe.getIntVolatile(box, offset) == 1);
        signal(box -> unsafe.getAndSetInt(box, offset, 1), box -> unsafe.compareAndSwapInt(box, offset, 1, 2));
    }

    static class Finalized {
        int value = 1;
        final CountDownLatch done;

        Finalized(CountDownLatch done) {
            this.done = done;
        }

        @Override
        protected void finalize() {
            value++;
            done.countDown();
        }
    }

    /** Memory is used again by other threads, and objects move while they hold what was released in them. */
    static void collection() throws Exception {
        CountDownLatch done = new CountDownLatch(2);
        Box state = Box.of(1);
        Cleaner.create().register(new Finalized(done), () -> {
            state.value++;
            done.countDown();
        });
        state.value++;
        do System.gc();
        while (!done.await(10, TimeUnit.MILLISECONDS));
        Action churn = repeated(() -> {
            int[] numbers = new int[2000];
            numbers[numbers.length - 1] = numbers[1]++;
            Box.of(1).first++;
        });
        together(churn, churn, () -> signal(box -> {
            boolean collects = box.value % 1000 == 1;
            box.ready = true;
            if (collects) System.gc();
        }, box -> box.ready));
    }

    public static void main(String[] arguments) throws Exception {
        initialization();
        monitors();
        neighbours();
        locks();
        barriers();
        collections();
        executors();
        poolStates();
        printing();
        handles();
        collection();
        threads();
        System.out.println("failures: " + FAILURES);
    }
}
