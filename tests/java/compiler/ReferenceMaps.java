// flags: -Xmn2m
// dewar-flags: -Xbatch
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;

/** Objects move while compiled frames hold them: in registers, in spill slots and in arguments on the stack. */
public class ReferenceMaps {
    static final class Box {
        final int value;
        Box next;

        Box(int value) { this.value = value; }
    }

    static Object sink;
    static volatile boolean isDone;

    /** Fills the nursery about once in 40 calls. */
    static void litter() { sink = new byte[40_000]; }

    static long acrossCalls(int seed) {
        Box a = new Box(seed), b = new Box(seed + 1), c = new Box(seed + 2), d = new Box(seed + 3), e = new Box(seed + 4);
        Box f = new Box(seed + 5), g = new Box(seed + 6), h = new Box(seed + 7), i = new Box(seed + 8), j = new Box(seed + 9);
        Box k = new Box(-seed), l = new Box(~seed), m = new Box(seed * 2), n = new Box(seed * 3), o = new Box(seed * 5);
        sink = new Box[] {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o};
        // These look like references, and must not change.
        int number = 0x10000 + seed * 8;
        long wide = (long) number << 32 | number;
        for (int turn = 0; turn < 3; turn++) {
            if (turn == seed % 3) litter();
            Box spare = a;
            a = b; b = c; c = d; d = e; e = f; f = g; g = h; h = i; i = j; j = k; k = l; l = m; m = n; n = o; o = spare;
            o.next = new Box(turn);
        }
        return onTheStack(a, b, c, d, e, f, number, g, h, i, wide, j, k, l, m, n, o) + a.value + o.next.value + number + wide;
    }

    static long onTheStack(Box a, Box b, Box c, Box d, Box e, Box f, int number, Box g, Box h, Box i, long wide, Box j, Box k,
            Box l, Box m, Box n, Box o) {
        litter();
        long sum = number + wide;
        for (Box box : new Box[] {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o}) sum = sum * 31 + box.value;
        return sum;
    }

    /** An address within an array must not outlive a collection. */
    static long withinArrays(int seed) {
        long[] numbers = new long[24];
        Box[] boxes = new Box[24];
        for (int i = 1; i < numbers.length; i++) {
            numbers[i] = numbers[i - 1] * 3 + seed;
            boxes[i] = new Box(new int[100].length + i);
            numbers[i] += boxes[i].value;
        }
        return numbers[23] + boxes[1 + seed % 23].value;
    }

    static long inHandler(int seed) {
        Box box = new Box(seed);
        sink = box;
        try {
            litter();
            return 100 / (seed & 3);
        } catch (ArithmeticException thrown) {
            litter();
            return box.value + thrown.getMessage().length();
        }
    }

    /** Every way to put a young object into an old one; a later call reads it back. */
    static long intoOld(Box old, Box[] olds, int seed) {
        long sum = old.next.value + olds[seed % 200].value + olds[200 + seed % 200].value;
        old.next = new Box(seed);
        olds[seed % 200] = new Box(-seed);
        System.arraycopy(new Box[] {new Box(seed * 3)}, 0, olds, 200 + seed % 200, 1);
        // Too large for the nursery, so old although new.
        if (seed % 100 == 0) {
            Box[] large = new Box[600_000];
            large[599_999] = new Box(seed);
            for (int i = 0; i < 60; i++) litter();
            sum += large[599_999].value;
        }
        litter();
        return sum;
    }

    static long fenced(int seed) {
        Box box = new Box(seed);
        WeakReference<Box> weak = new WeakReference<>(box);
        litter();
        int value = weak.get().value;
        Reference.reachabilityFence(box);
        return value;
    }

    /** Only its polls let the other thread collect. */
    static boolean atPolls(Box first, Box second, int[] counts) {
        while (!isDone) {
            Box spare = first;
            first = second;
            second = spare;
            counts[first.value]++;
        }
        return first.value + second.value == 1 && Math.abs(counts[0] - counts[1]) <= 1;
    }

    public static void main(String[] args) throws InterruptedException {
        Box old = new Box(0);
        Box[] olds = new Box[400];
        java.util.Arrays.fill(olds, old.next = new Box(1));
        System.gc();
        Warm.up("across calls", ReferenceMaps::acrossCalls);
        Warm.up("within arrays", ReferenceMaps::withinArrays);
        Warm.up("in a handler", ReferenceMaps::inHandler);
        Warm.up("into old objects", i -> intoOld(old, olds, i));
        Warm.up("fenced", ReferenceMaps::fenced);
        Threads.runTogether(() -> System.out.println("at polls: " + atPolls(new Box(0), new Box(1), new int[2])), () -> {
            for (int i = 0; i < 2000; i++) litter();
            isDone = true;
        });
    }
}
