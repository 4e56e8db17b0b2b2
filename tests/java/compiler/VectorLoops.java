// dewar-flags: -Xbatch
import java.util.Arrays;

/** Loops that may be unrolled or vectorised, at every length and overlap near the widths, and over many strips. */
public class VectorLoops {
    interface Kernel { long run(Lanes source, Lanes target, int from, int to, int shift); }

    static final class Lanes {
        final byte[] bytes;
        final char[] chars;
        final short[] shorts;
        final int[] ints;
        final long[] longs;
        final float[] floats;
        final double[] doubles;

        Lanes(int length, int seed) {
            bytes = new byte[length];
            chars = new char[length];
            shorts = new short[length];
            ints = new int[length];
            longs = new long[length];
            floats = new float[length];
            doubles = new double[length];
            for (int i = 0; i < length; i++) {
                longs[i] = (i + seed) * 0x9e3779b97f4a7c15L;
                ints[i] = (int) (longs[i] >> 32);
                bytes[i] = (byte) (shorts[i] = (short) (chars[i] = (char) ints[i]));
                floats[i] = i % 5 == 0 ? EdgeValues.FLOATS[(i + seed) % EdgeValues.FLOATS.length] : shorts[i] / 7f;
                doubles[i] = i % 7 == 0 ? EdgeValues.DOUBLES[(i + seed) % EdgeValues.DOUBLES.length] : ints[i] / 7d;
            }
        }

        int digest() {
            return Arrays.hashCode(new int[] {
                Arrays.hashCode(bytes), Arrays.hashCode(chars), Arrays.hashCode(shorts), Arrays.hashCode(ints),
                Arrays.hashCode(longs), Arrays.hashCode(floats), Arrays.hashCode(doubles),
            });
        }
    }

    static final int SHORT = 80;
    static final int LONG = 40_000;

    static long narrow(Lanes source, Lanes target, int from, int to, int shift) {
        for (int i = from; i < to; i++) target.bytes[i + shift] = (byte) ((source.bytes[i] >>> 3) + source.chars[i]);
        for (int i = from; i < to; i++) target.shorts[i] = (short) ((byte) source.shorts[i + shift] * -3 >> 1);
        for (int i = from; i < to; i++) target.chars[i] += (char) -source.bytes[i] >> 4;
        return 0;
    }

    static long dependent(Lanes source, Lanes target, int from, int to, int shift) {
        int[] read = source.ints, written = target.ints;
        for (int i = from; i < to; i++) written[i + 1] = read[i] * 3 + 1;
        for (int i = from; i < to; i++) written[i] = read[i + 1] ^ shift;
        for (int i = from; i < to; i++) {
            written[i + 2] = -read[i + 2];
            written[i] += read[i + shift];
        }
        for (int i = to - 1; i >= from; i--) written[i + shift] -= read[i];
        return 0;
    }

    static long mixedWidths(Lanes source, Lanes target, int from, int to, int shift) {
        for (int i = from; i < to; i++) {
            target.longs[i] += (long) source.ints[i] << 7 ^ source.longs[i] >>> 40;
            target.bytes[i] = (byte) (source.shorts[i + shift] + 200);
        }
        for (int i = from; i < to; i++) target.doubles[i] = source.floats[i] + (double) source.ints[i];
        for (int i = from; i < to; i++) target.floats[i] = (float) source.doubles[i] - source.chars[i];
        return 0;
    }

    static long reals(Lanes source, Lanes target, int from, int to, int shift) {
        for (int i = from; i < to; i++) target.floats[i] = Math.fma(-source.floats[i], shift, Math.abs(target.floats[i]) / 3);
        for (int i = from; i < to; i++) target.doubles[i] = Math.floor(Math.sqrt(Math.abs(source.doubles[i + shift]))) * -0.5;
        for (int i = from; i < to; i++) target.ints[i] = (int) Math.min(source.floats[i], target.floats[i]);
        return 0;
    }

    static long reductions(Lanes source, Lanes target, int from, int to, int shift) {
        int sum = shift, all = -1, any = 0;
        long wide = 1, parity = 0;
        float inOrder = 0;
        for (int i = from; i < to; i++) {
            sum += source.ints[i] * target.bytes[i];
            all &= source.chars[i] | 0xfff0;
            any |= source.shorts[i] & 0x8001;
        }
        for (int i = from; i < to; i++) {
            wide += source.ints[i + shift];
            parity ^= target.longs[i];
        }
        for (int i = from; i < to; i++) target.ints[i] = sum += source.bytes[i];
        for (int i = from; i < to; i++) inOrder += source.ints[i];
        return ((sum * 31L + all) * 31 + any) * 31 + wide + parity + Float.floatToIntBits(inOrder);
    }

    static long steps(Lanes source, Lanes target, int from, int to, int shift) {
        long sum = 0;
        for (int i = from; i < to; i += 3) sum = sum * 31 + source.ints[i];
        for (int i = to; i > from; i -= 2) sum = sum * 31 + (target.shorts[i]++);
        for (int i = from; i <= to / 2; i++) target.longs[2 * i] += source.longs[to - i];
        for (int i = Integer.MAX_VALUE - to; i < Integer.MAX_VALUE; i++) sum += i ^ sum >>> 7;
        for (int i = Integer.MIN_VALUE + to; i > Integer.MIN_VALUE; i--) sum += i ^ sum >>> 7;
        return sum;
    }

    /** More values than there are vector registers. */
    static long crowded(Lanes source, Lanes target, int from, int to, int shift) {
        for (int i = from; i < to; i++) {
            int x = source.ints[i] + 3 ^ 5;
            x = ((x + 7 ^ 11) + 13 ^ 17) + 19 ^ 23;
            x = ((x + 29 ^ 31) + 37 ^ 41) + 43 ^ 47;
            target.ints[i] = (x + 53 ^ 59) + 61 ^ shift;
        }
        return 0;
    }

    static void exercise(String label, Kernel kernel) {
        Digest digest = new Digest(label);
        Lanes first = new Lanes(SHORT, 1), second = new Lanes(SHORT, 2);
        for (int i = 0; i < Warm.CALLS; i++) kernel.run(first, second, 0, SHORT - 8, 1);
        for (int to = 0; to <= 40; to++) {
            for (int shift : new int[] {0, 1, 3, 8, -1}) {
                Lanes source = new Lanes(50, to), target = to % 2 == shift % 2 ? source : new Lanes(50, shift + 9);
                digest.add(kernel.run(source, target, 1 + to % 3, to, shift) + target.digest());
            }
        }
        Lanes large = new Lanes(LONG, 3);
        digest.add(kernel.run(large, large, 0, LONG - 8, 0) + large.digest());
        // It runs off the end, having done all that comes before.
        Lanes small = new Lanes(SHORT - 3, 4);
        digest.add(Attempt.thrownBy(() -> kernel.run(small, small, 0, SHORT, 1)).getMessage() + small.digest());
        digest.print();
    }

    public static void main(String[] args) {
        exercise("narrow", VectorLoops::narrow);
        exercise("dependent", VectorLoops::dependent);
        exercise("mixed widths", VectorLoops::mixedWidths);
        exercise("reals", VectorLoops::reals);
        exercise("reductions", VectorLoops::reductions);
        exercise("crowded", VectorLoops::crowded);
        exercise("steps", VectorLoops::steps);
    }
}
