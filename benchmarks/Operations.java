import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.concurrent.locks.ReentrantLock;

/** The VM's own services: JNI, reflection, exceptions, locks and threads. */
public final class Operations {
    private static final int TURNS = 500_000;

    public int value = 1;

    public Operations() {}

    public int plus(int other) {
        return value + other;
    }

    private static native int add(int left, int right);
    private static native double scale(long count, double factor, Object unused);
    private native Object same(Object object);
    private native int readValue();
    private native int callPlus(int other);
    private static native int firstOf(int[] array);
    private static native String makeString();

    static void run() throws Throwable {
        System.loadLibrary("Operations");
        Operations target = new Operations();
        nativeCalls(target);
        reflectiveCalls(target);
        exceptions();
        threads(target);
    }

    private static void nativeCalls(Operations target) throws Throwable {
        int[] array = new int[16];
        Bench.time("JNI call, two ints", times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += add(i, 1);
            return sum;
        });
        Bench.time("JNI call, mixed arguments", times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += (long) scale(i, 1.5, target);
            return sum;
        });
        Bench.time("JNI call, object result", times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += target.same(array) == array ? 1 : 0;
            return sum;
        });
        Bench.time("JNI call, reads a field", times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += target.readValue();
            return sum;
        });
        Bench.time("JNI call, critical array", times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += firstOf(array);
            return sum;
        });
        Bench.time("JNI call, makes a string", times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += makeString().length();
            return sum;
        });
        Bench.time("JNI call, calls back", times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += target.callPlus(i);
            return sum;
        });
    }

    private static void reflectiveCalls(Operations target) throws Throwable {
        Method plus = Operations.class.getMethod("plus", int.class);
        Constructor<Operations> constructor = Operations.class.getConstructor();
        Field field = Operations.class.getField("value");
        Bench.time("reflective call", times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += (Integer) plus.invoke(target, i);
            return sum;
        });
        Bench.time("reflective construction", times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += constructor.newInstance().value;
            return sum;
        });
        Bench.time("reflective field read", times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += field.getInt(target);
            return sum;
        });
    }

    private static int descend(int depth, RuntimeException made) {
        if (depth == 0) throw made != null ? made : new IllegalStateException();
        return descend(depth - 1, made) + 1;
    }

    private static int catchFrom(int depth, RuntimeException made, boolean readsTrace) {
        try {
            return descend(depth, made);
        } catch (IllegalStateException caught) {
            return readsTrace ? caught.getStackTrace().length : 1;
        }
    }

    private static void exceptions() throws Throwable {
        RuntimeException made = new IllegalStateException();
        Bench.time("exception, new, 1 frame", times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += catchFrom(0, null, false);
            return sum;
        });
        Bench.time("exception, new, 20 frames", times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += catchFrom(19, null, false);
            return sum;
        });
        Bench.time("exception, reused, 20 frames", times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += catchFrom(19, made, false);
            return sum;
        });
        Bench.time("exception, trace read", times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += catchFrom(19, null, true);
            return sum;
        });
    }

    private static long onThreads(int count, Runnable work) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) (threads[i] = new Thread(work)).start();
        for (Thread thread : threads) thread.join();
        return count;
    }

    /** Each thread works for much longer than the next takes to start, so they do meet. */
    private static long contend(int times, Runnable work) throws InterruptedException {
        for (int i = 0; i < times; i++) onThreads(4, work);
        return times;
    }

    private static void threads(Operations shared) throws Throwable {
        Bench.timeThreads("contended monitor, 4 x 500,000", times -> contend(times, () -> {
            for (int i = 0; i < TURNS; i++) {
                synchronized (shared) {
                    shared.value++;
                }
            }
        }));
        ReentrantLock lock = new ReentrantLock();
        Bench.timeThreads("contended Lock, 4 x 500,000", times -> contend(times, () -> {
            for (int i = 0; i < TURNS; i++) {
                lock.lock();
                shared.value++;
                lock.unlock();
            }
        }));
        ReentrantLock fair = new ReentrantLock(true);
        Bench.timeThreads("contended fair Lock, 4 x 50,000", times -> contend(times, () -> {
            for (int i = 0; i < TURNS / 10; i++) {
                fair.lock();
                shared.value++;
                fair.unlock();
            }
        }));
        Bench.timeThreads("thread start and join", times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += onThreads(1, () -> {});
            return sum;
        });
    }
}
