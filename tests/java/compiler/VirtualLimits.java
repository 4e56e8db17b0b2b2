// flags: -Xmx16m
// dewar-flags: -Xbatch -XX:CompileExclude=VirtualLimits::main,VirtualLimits::fillHeap
// timeout: 20
// Filling the heap is too slow where each allocation may collect or verify it.
// modes: default full stress-deopt
/** Objects that compiled code did without, made when the heap or the stack is full, or when many are locked. */
public class VirtualLimits {
    static final class Box {
        long value;

        Box(long value) { this.value = value; }
    }

    static Object[] ballast;
    static Object escaped;
    static int released;

    static boolean fillHeap(boolean isWanted) {
        for (int length = isWanted ? 1 << 16 : 0; length > 0; ) {
            try {
                Object[] more = new Object[length];
                more[0] = ballast;
                ballast = more;
            } catch (OutOfMemoryError full) {
                length /= 4;
            }
        }
        return isWanted;
    }

    /** The handlers need the objects too. */
    static long whenHeapIsFull(int seed, Object real, boolean fills) {
        Box first = new Box(seed), second = new Box(1);
        long[] a = new long[16], b = new long[16], c = new long[16], d = new long[16];
        try {
            synchronized (real) {
                synchronized (first) {
                    if (fillHeap(fills)) {
                        escaped = second;
                        escaped = new long[1 << 16];
                    }
                }
            }
        } catch (OutOfMemoryError full) {
            ballast = null;
            return -first.value - second.value - a[0] - b[1] - c[2] - d[3];
        }
        return first.value + second.value;
    }

    static long deeplyLocked(int seed, Object real, boolean isRare) {
        Box a = new Box(seed), b = new Box(1), c = new Box(2), d = new Box(3), e = new Box(4), f = new Box(5);
        synchronized (f) { synchronized (a) { synchronized (real) { synchronized (e) { synchronized (b) { synchronized (a) {
            synchronized (d) { synchronized (c) { synchronized (real) { synchronized (f) { synchronized (b) { synchronized (d) {
                if (isRare) escaped = new Object[] {a, b, c, d, e, f, real};
            } } } } } }
            if (isRare) b.value += held();
        } } } } } }
        return a.value + 1000 * b.value + (isRare ? held() : 0);
    }

    static int held() {
        int mask = 0;
        for (Object object : (Object[]) escaped) mask = 2 * mask + (Thread.holdsLock(object) ? 1 : 0);
        return mask;
    }

    /** Every frame has an absent object when the overflow passes through it. */
    static long whenStackIsFull(int depth) {
        Box box = new Box(depth);
        try {
            synchronized (box) { return depth == 0 ? 0 : 1 + whenStackIsFull(depth - 1); }
        } catch (StackOverflowError full) {
            if (box.value != depth || ++released < 200) throw full;
            return Long.MIN_VALUE;
        }
    }

    static final Object[] kept = new Object[501];
    static boolean isFull;

    /** Together, the frames need 40 KB, and the heap holds 32 KB in reserve. */
    static synchronized long beyondReserve(int depth, boolean fills) {
        long[] numbers = new long[8];
        numbers[3] = depth;
        if (depth == 0) isFull = fillHeap(fills);
        long sum = depth == 0 ? 0 : beyondReserve(depth - 1, fills);
        if (isFull) kept[depth] = numbers;
        return sum + numbers[3];
    }

    public static void main(String[] args) {
        Warm.thenSurprise("many locks", i -> deeplyLocked(i, args, false), i -> deeplyLocked(i, args, true));
        Warm.up("stack", i -> whenStackIsFull(3));
        System.out.println("  full: " + (whenStackIsFull(-1) < 0));
        for (int i = 0; i < Warm.CALLS; i++) whenHeapIsFull(i, args, false);
        long result = whenHeapIsFull(5, args, true);
        System.out.println("  full: " + result + " " + Thread.holdsLock(args));
        for (int i = 0; i < Warm.CALLS; i++) beyondReserve(20, false);
        try {
            beyondReserve(kept.length - 1, true);
        } catch (OutOfMemoryError full) {
            // Whether it comes depends on the compiler.
        }
        ballast = null;
        System.out.println("  beyond the reserve: " + Thread.holdsLock(VirtualLimits.class));
    }
}
