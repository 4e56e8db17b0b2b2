import java.util.Arrays;

/** What a call of a builtin costs its compiled caller. */
public class CallShapes {
    int field = 3;

    // ir: 1 CallBuiltin .*StringLatin1.indexOf
    // ir: 0 CallDirect
    // ir: 1 Load .field
    int keepsLoads(String text) {
        return field + text.indexOf('b') + field;
    }

    // ir: 1 Load .field
    // ir: 2 Load B.16
    int reloadsElements(byte[] bytes, int index) {
        int before = field + bytes[index];
        Arrays.fill(bytes, (byte) before);
        return field + bytes[index];
    }

    // ir: 1 CallNative .*StrictMath.atan
    // ir: 0 CallDirect
    static double callsNative(double value) {
        return StrictMath.atan(value);
    }

    // Once the intrinsic has declined here, the caller no longer deoptimises for that.
    // ir: 0 CallBuiltin
    // ir: 1 CallDirect .*Arrays.fill
    static int declined(int[] array, int end) {
        try {
            Arrays.fill(array, 0, end, end);
            return array[0];
        } catch (ArrayIndexOutOfBoundsException beyond) {
            return -1;
        }
    }

    public static void main(String[] arguments) {
        CallShapes shapes = new CallShapes();
        byte[] bytes = new byte[9];
        Digest digest = new Digest("results");
        for (int i = 0; i < 3000; i++) {
            digest.add(shapes.keepsLoads("abc"));
            digest.add(shapes.reloadsElements(bytes, i % 9));
            digest.add(callsNative(i));
            digest.add(declined(new int[4], i % 6));
        }
        digest.print();
    }
}
