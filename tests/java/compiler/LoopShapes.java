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

    static int wholeArray(int[] array) {
        int sum = 0;
        for (int value : array) sum = sum * 31 + value;
        return sum;
    }

    static int offsetIndex(int[] array, int offset, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum = sum * 31 + array[i + offset];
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

    public static void main(String[] args) {
        LoopShapes a = new LoopShapes();
        int[] array = {3, 1, 4, 1, 5, 7, 2, 6};
        Warm.up("invariants", i -> invariant(a, i, 9) + volatileInLoop(a, 9) + writtenInLoop(a, a, 9));
        Warm.up("bounds", i -> wholeArray(array) + offsetIndex(array, i & 1, 7) + loadedIndex(array));
        Warm.up("polls", i -> uncounted(3 + i % 4));
    }
}
