// modes: default full
/** What the passes on straight-line code remove, and what they must keep. */
public class ScalarShapes {
    int plain = 3;
    int other;
    volatile int shared;
    Object item;

    static void unknown(Object object) {}

    // ir: 1 Multiply
    static int sameValue(int x, int y) { return x * y + (y * 1) * 0 + x * y; }

    // ir: 1 Load .plain
    static int sameLoad(ScalarShapes a, ScalarShapes b) {
        int first = a.plain;
        b.other = first;
        return first + a.plain;
    }

    // ir: 2 Load .plain
    static int loadAfterAliasedStore(ScalarShapes a, ScalarShapes b) {
        int first = a.plain;
        b.plain = first + 1;
        return first + a.plain;
    }

    // ir: 2 Load .plain
    static int loadAfterCall(ScalarShapes a) {
        int first = a.plain;
        unknown(a);
        return first + a.plain;
    }

    // ir: 2 Load .shared
    // ir: 2 Load .plain
    static int loadAfterVolatile(ScalarShapes a) { return a.plain + a.shared + a.shared + a.plain; }

    // ir: 0 Load .plain
    static int storedValue(ScalarShapes a, int value) {
        a.plain = value;
        return a.plain;
    }

    // ir: 1 Guard bounds
    static int sameCheck(int[] array, int index) { return array[index]++; }

    // ir after building: 1 Multiply
    // ir: 0 Multiply
    static int deadValue(int x, int y) {
        int unused = x * y;
        return x;
    }

    // ir: 1 Guard divide-by-zero
    static int deadDivision(int x, int y) {
        int unused = x / y;
        return x;
    }

    // ir: 0 Divide|Remainder
    static long constantDivisor(int x, long y) { return x / 7 + y % 10; }

    // ir: 1 RotateLeft
    static int rotation(int x) { return x << 5 | x >>> 27; }

    // ir: 0 RotateLeft
    static int noRotation(int x) { return x << 5 | x >> 27; }

    // ir: 1 Add
    static float plusZero(float x) { return x + 0f; }

    static boolean isBetween(int x, int low, int high) { return x >= low && x < high; }

    // ir after building: 1+ Phi
    // ir: 0 CallDirect ScalarShapes.isBetween
    // ir: 0 Phi
    static int inlinedCondition(int x, int low, int high) {
        if (!isBetween(x, low, high)) return 0;
        unknown(null);
        return x;
    }

    // ir: 0 Guard null
    // ir: 1 Load .plain .*faults-on-null
    static int implicitNullCheck(ScalarShapes a) { return a.plain; }

    // ir: 1 Store .item .*no-card-mark
    static Object storeIntoNew(Object item) {
        ScalarShapes made = new ScalarShapes();
        made.item = item;
        return made;
    }

    // ir: 1 Store .item
    // ir: 0 no-card-mark
    static Object storeAfterSafepoint(Object item) {
        ScalarShapes made = new ScalarShapes();
        unknown(made);
        made.item = item;
        return made;
    }

    // ir: 0 Guard cast
    static int castAfterTest(Object object) { return object instanceof ScalarShapes ? ((ScalarShapes) object).plain : 0; }

    // ir: 1 CountBits
    // ir: 0 Call.*
    static int intrinsic(long x) { return Long.bitCount(x); }

    public static void main(String[] args) {
        ScalarShapes a = new ScalarShapes();
        int[] array = new int[8];
        Warm.up("values", i -> sameValue(i, 3) + deadValue(i, i) + deadDivision(i, 1) + constantDivisor(-i, i) + intrinsic(i));
        Warm.up("identities", i -> rotation(-i) + noRotation(-i) + (long) plusZero(i));
        Warm.up("loads", i -> sameLoad(a, a) + loadAfterAliasedStore(a, a) + loadAfterCall(a) + loadAfterVolatile(a) + storedValue(a, i));
        Warm.up("checks", i -> sameCheck(array, i & 7) + implicitNullCheck(a) + castAfterTest(i % 2 == 0 ? a : array));
        Warm.up("branches", i -> inlinedCondition(i % 3, 1, 2));
        Warm.up("stores", i -> storeIntoNew(a) == storeAfterSafepoint(a) ? 1 : 0);
    }
}
