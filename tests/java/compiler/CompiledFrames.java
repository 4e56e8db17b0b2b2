// dewar-flags: -Xbatch -XX:CompileExclude=CompiledFrames::interpreted
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.Semaphore;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;

/** Exceptions and stack walks, through frames that are compiled, inlined, interpreted and native. */
public class CompiledFrames {
    static class Signal extends RuntimeException {
        final int level;

        Signal(int level) {
            super(null, null, false, false);
            this.level = level;
        }
    }

    static class NeverThrown extends RuntimeException {}

    static class Constructed {
        final Throwable origin;

        Constructed() { origin = new Throwable(); }
    }

    static class Caller {
        static Class<?> lookupClass() { return MethodHandles.lookup().lookupClass(); }

        static Class<?> callerClass() { return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass(); }
    }

    static long trail;

    static int interpreted(int depth, int level) { return descend(depth, level) + 1; }

    /** Ten arguments, so that some are on the stack while it unwinds. */
    static int wide(int depth, long a, double b, float c, int d, long e, double f, Object g, int h, int level) {
        try {
            return descend(depth, level);
        } finally {
            trail = trail * 31 + a + (long) (b * c + f) + d + e + h + g.hashCode();
        }
    }

    static synchronized int locked(int depth, int level) { return descend(depth, level) + 2; }

    static int reflected(int depth, int level) {
        try {
            return (int) CompiledFrames.class.getDeclaredMethod("descend", int.class, int.class).invoke(null, depth, level);
        } catch (InvocationTargetException wrapper) {
            throw (RuntimeException) wrapper.getCause();
        } catch (ReflectiveOperationException cause) {
            throw new AssertionError(cause);
        }
    }

    static int descend(int depth, int level) {
        if (depth == 0 && level >= 0) throw new Signal(level);
        double live = depth * 1.5;
        try {
            return switch (depth) {
                case 0 -> 0;
                case 2, 7 -> interpreted(depth - 1, level);
                case 3 -> wide(depth - 1, 1L << 40, 0.5, 6f, -4, -5, 6e3, "seven", 8, level);
                case 4 -> locked(depth - 1, level);
                case 8 -> reflected(depth - 1, level);
                default -> descend(depth - 1, level) + 3;
            };
        } catch (NeverThrown unexpected) {
            return -1;
        } catch (Signal signal) {
            if (signal.level != depth) throw signal;
            return (int) (100 * live) + (Thread.holdsLock(CompiledFrames.class) ? 1000 : 0);
        }
    }

    @SuppressWarnings("finally")
    static int replaced(int mode) {
        try {
            try {
                if (mode > 0) throw new Signal(1);
            } finally {
                if (mode > 1) throw new Signal(2);
            }
        } catch (Signal signal) {
            if (mode > 2) return signal.level / (mode - 3);
            return signal.level;
        } finally {
            if (mode == 3) return 30;
        }
        return 0;
    }

    static String third(int which) {
        return switch (which) {
            case 0 -> Warm.places(new Constructed().origin.getStackTrace());
            case 1 -> Warm.places(Thread.currentThread().getStackTrace());
            case 2 -> Caller.lookupClass() + " " + Caller.callerClass();
            default -> StackWalker.getInstance().walk(frames -> frames.limit(3)
                    .map(frame -> frame.getMethodName() + "@" + frame.getByteCodeIndex()).collect(Collectors.joining(" ")));
        };
    }

    static String second(int which) { return which < 0 ? "" : third(which); }

    static String first(int which) { return second(which); }

    static int quotient(int divisor) { return 100 / divisor; }

    static int twoSites(IntUnaryOperator operator, int left, int right) {
        return operator.applyAsInt(left)
                + operator.applyAsInt(right);
    }

    static void take(Semaphore semaphore) { semaphore.acquireUninterruptibly(); }

    static int takeOne(Semaphore semaphore) {
        take(semaphore);
        return 1;
    }

    public static void main(String[] args) throws InterruptedException {
        Warm.thenSurprise("caught at each level", i -> descend(7, -1), i -> descend(8, i % 10) + trail);
        System.out.println("still locked: " + Thread.holdsLock(CompiledFrames.class));
        Warm.thenSurprise("finally", i -> replaced(0), i -> replaced(i % 5));
        Warm.thenSurprise("one method, inlined twice", i -> twoSites(CompiledFrames::quotient, 1, 2),
                i -> twoSites(CompiledFrames::quotient, i / 50 % 2, 0));
        Warm.up("walks", i -> first(i % 8 == 0 ? i / 8 % 4 : -1).hashCode());
        for (int which = 0; which < 4; which++) System.out.println(first(which));

        Semaphore semaphore = new Semaphore(Warm.CALLS);
        Warm.up("permits", i -> takeOne(semaphore));
        Thread waiter = Threads.start(() -> takeOne(semaphore));
        Threads.awaitState(waiter, Thread.State.WAITING);
        System.out.println("another thread:" + Warm.places(waiter.getStackTrace()));
        semaphore.release();
    }
}
