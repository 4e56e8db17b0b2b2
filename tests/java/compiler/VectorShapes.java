// modes: default full
/** Which loops get vector operations, printed as `Add*8` for eight lanes, and which must not. */
public class VectorShapes {
    // ir in loop: 1+ Add\*\d+
    // ir in loop: 1+ Store\*(8|16)
    static void add(int[] sums, int[] terms) {
        for (int i = 0; i < sums.length; i++) sums[i] += terms[i];
    }

    // ir in loop: 1+ Multiply\*\d+
    static void scale(double[] values, double factor) {
        for (int i = 0; i < values.length; i++) values[i] *= factor;
    }

    // ir in loop: 1+ Store\*\d+
    static void narrow(byte[] bytes, char[] chars) {
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (chars[i] >> 1);
    }

    // ir in loop: 1+ Add\*\d+
    static int integerSum(int[] values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    // ir in loop: 1+ Store\*\d+
    static void readsAhead(int[] values) {
        for (int i = 0; i < values.length - 1; i++) values[i] = values[i + 1] + 1;
    }

    // ir: 0 Store\*\d+
    static void readsWhatItWrote(int[] values) {
        for (int i = 0; i < values.length - 1; i++) values[i + 1] = values[i] + 1;
    }

    // ir: 0 Add\*\d+
    static double floatSum(double[] values) {
        double sum = 0;
        for (double value : values) sum += value;
        return sum;
    }

    // ir: 0 Store\*\d+
    static void references(Object[] objects) {
        for (int i = 0; i < objects.length; i++) objects[i] = objects;
    }

    public static void main(String[] args) {
        int[] ints = new int[64];
        double[] reals = java.util.Arrays.copyOf(new double[] {0.1, -3}, 64);
        Warm.up("vectors", i -> {
            readsWhatItWrote(ints);
            add(ints, ints);
            readsAhead(ints);
            scale(reals, 1.01);
            narrow(new byte[64], new char[64]);
            references(new Object[64]);
            return integerSum(ints) + (long) floatSum(reals);
        });
    }
}
