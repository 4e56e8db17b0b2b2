// modes: default full
/** What leaves a loop, and what must stay in it. */
public class LoopShapes {
    int scale = 3;
    volatile int shared = 1;

    // ir in loop: 0 Multiply
    // ir in loop: 0 Load .scale
    static int invariant(LoopShapes a, int x, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum = (sum >> 1) + (i ^ a.scale * x);
        return sum;
    }

    // ir in loop: 1+ Load .shared
    // ir in loop: 1+ Load .scale
    static int volatileInLoop(LoopShapes a, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += a.shared + a.scale;
        return sum;
    }

    // ir in loop: 1+ Load .scale
    static int writtenInLoop(LoopShapes a, LoopShapes b, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += b.scale = a.scale ^ i;
        return sum;
    }

    // The rare way back writes the field, so only the inner loop can do without the load.
    // ir after remove_branches in loop: 2 Phi
    // ir after nest_loops in loop: 4 Phi
    static int rareWayBack(LoopShapes a, int count) {
        int sum = 0;
        for (int i = 0; i < count; ) {
            sum = (sum >> 1) + a.scale;
            if (++i % 64 != 0) continue;
            a.scale = 3;
        }
        return sum;
    }

    // ir after nest_loops in loop: 2 Phi
    static int evenWaysBack(LoopShapes a, int count) {
        int sum = 0;
        for (int i = 0; i < count; ) {
            sum = (sum >> 1) + a.scale;
            if (++i % 2 != 0) continue;
            a.scale = 3;
        }
        return sum;
    }

    // The jump back to the first test must not become a second way into the cycle.
    // ir: 0 Call
    // ir: 0 Deoptimize|Guard unreached
    static long retries(long value, int count) {
        for (boolean hasNext = false; ; ) {
            if (!hasNext) value = value * 3 + 1;
            if (--count <= 0) return value;
            hasNext = (value & count & 2) == 0;
        }
    }

    // ir: 0 Guard bounds|Guard hoisted Below
    static int wholeArray(int[] array) {
        int sum = 0;
        for (int value : array) sum = sum * 31 + value;
        return sum;
    }

    // ir after building in loop: 1 Guard bounds
    // ir in loop: 0 Guard bounds
    // ir: 1+ Guard hoisted
    static int offsetIndex(int[] array, int offset, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum = sum * 31 + array[i + offset];
        return sum;
    }

    // ir in loop: 0 Guard bounds
    static int scaledDownwards(int[] array, int count) {
        int sum = 0;
        for (int i = count; i >= 1; i--) sum = sum * 31 + array[2 * i - 1];
        return sum;
    }

    // ir in loop: 1+ Guard bounds
    static int loadedIndex(int[] array) {
        int sum = 0;
        for (int i = 0; i < array.length; i++) sum += array[array[i]];
        return sum;
    }

    // ir in loop: 1+ Poll
    static int uncounted(long value) {
        int steps = 0;
        for (; value > 1; steps++) value = (value & 1) == 0 ? value >> 1 : 3 * value + 1;
        return steps;
    }

    // ir after building in loop: 1 Multiply
    // ir in loop: 3+ Multiply
    // ir in loop: 1 Poll
    static int unrolled(int[] array) {
        int sum = 0;
        for (int value : array) sum = sum * 31 + value;
        return sum;
    }

    // ir in loop: 1 CallDirect
    static void notUnrolled(int[] array) {
        for (int value : array) unknown(value);
    }

    static void unknown(int value) {}

    // ir in loop: 1+ Select
    static int unpredictable(int[] array) {
        int sum = 0;
        for (int value : array) sum = value > 3 ? sum + value : sum ^ 5;
        return sum;
    }

    // ir: 0 Select
    static int predictable(int[] array) {
        int sum = 0;
        for (int value : array) sum = value == 77 ? sum + value : sum ^ 5;
        return sum;
    }

    // ir after hoist_invariants in loop: 1 Branch \w+ I\d+ 77
    // ir in loop: 0 Branch \w+ I\d+ 77
    static int unswitched(int[] array, int mode) {
        int sum = 0;
        for (int value : array) {
            if (mode == 77) array[0] = sum;
            sum = sum * 31 + value;
        }
        return sum;
    }

    /** Its null check cannot be hoisted, as the loop may end before it. */
    // ir in loop: 0 Load .scale
    static int peeled(int[] array, LoopShapes a) {
        int sum = 0;
        for (int value : array) {
            if (value < 0) break;
            sum = sum * a.scale + value;
        }
        return sum;
    }

    public static void main(String[] args) {
        LoopShapes a = new LoopShapes();
        int[] array = {3, 1, 4, 1, 5, 7, 2, 6};
        Warm.up("invariants", i -> invariant(a, i, 9) + volatileInLoop(a, 9) + writtenInLoop(a, a, 9));
        Warm.up("bounds", i -> wholeArray(array) + offsetIndex(array, i & 1, 7) + scaledDownwards(array, 4) + loadedIndex(array));
        int[] many = new int[40];
        many[7] = 77;
        Warm.up("unrolling", i -> {
            notUnrolled(many);
            return unrolled(many);
        });
        Warm.up("branches", i -> unpredictable(array) + predictable(many));
        Warm.up("copies", i -> unswitched(new int[12], 76 + i % 2) + (i % 8 == 0 ? peeled(new int[] {-1}, null) : peeled(many, a)));
        Warm.up("polls", i -> uncounted(3 + i % 4));
        Warm.up("nests", i -> rareWayBack(a, 200) + evenWaysBack(a, 200));
        Warm.up("retries", i -> retries(i, 9));
    }
}
