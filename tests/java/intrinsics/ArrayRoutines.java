import java.nio.ByteBuffer;
import java.util.Arrays;

public class ArrayRoutines {
    public static void main(String[] arguments) {
        Digest digest = new Digest("arrays");
        for (int round = 0; round < 400; round++) {
            int size = Inputs.size(round);
            int from = Inputs.below(size + 1);
            int to = from + Inputs.below(size - from + 1);
            fillAndHash(size, from, to, Inputs.RANDOM.nextLong(), digest);
            compare(Inputs.bytes(size), from, to, digest);
        }
        int[] words = new int[Inputs.PIECE / 2 + 9];
        Arrays.fill(words, 1, words.length - 1, 7);
        digest.add(Arrays.hashCode(words));
        digest.print();
        Attempt.show("hash of null", () -> Arrays.hashCode((byte[]) null));
        Attempt.show("null and empty", () -> Arrays.equals(null, new char[0]));
        Attempt.show("null and null", () -> Arrays.equals((byte[]) null, null));
        Attempt.show("the hash that looks like a refusal", () -> Arrays.hashCode(new int[] {Integer.MIN_VALUE - 31}));
        Attempt.run("fill null", () -> Arrays.fill((long[]) null, 1));
        Attempt.run("fill backwards", () -> Arrays.fill(new int[4], 3, 2, 1));
        Attempt.run("fill before the start", () -> Arrays.fill(new int[4], -1, 2, 1));
        Attempt.run("fill beyond the end", () -> Arrays.fill(new char[4], 1, 5, 'a'));
    }

    static void fillAndHash(int size, int from, int to, long value, Digest digest) {
        byte[] bytes = Inputs.bytes(size);
        char[] chars = new char[size];
        short[] shorts = new short[size];
        int[] ints = new int[size];
        long[] longs = new long[size];
        float[] floats = new float[size];
        double[] doubles = new double[size];
        boolean[] booleans = new boolean[size];
        Arrays.fill(chars, (char) ~value);
        Arrays.fill(floats, value);
        Arrays.fill(bytes, from, to, (byte) value);
        Arrays.fill(chars, from, to, (char) value);
        Arrays.fill(shorts, from, to, (short) value);
        Arrays.fill(ints, from, to, (int) value);
        Arrays.fill(longs, from, to, value);
        Arrays.fill(doubles, from, to, value);
        Arrays.fill(booleans, from, to, true);
        for (int hash : new int[] {Arrays.hashCode(bytes), Arrays.hashCode(chars), Arrays.hashCode(shorts),
                Arrays.hashCode(ints), Arrays.hashCode(longs), Arrays.hashCode(floats), Arrays.hashCode(doubles),
                Arrays.hashCode(booleans)}) {
            digest.add(hash);
        }
        digest.add(Arrays.mismatch(ints, new int[size]));
        digest.add(Arrays.compare(longs, new long[size]));
        digest.add(Arrays.equals(chars, chars.clone()));
        // A compiled caller must not keep an element that it loaded before the fill.
        if (size > 0) {
            int before = bytes[0] + ints[0];
            Arrays.fill(bytes, (byte) 3);
            Arrays.fill(ints, 4);
            digest.add(before + bytes[0] + ints[0]);
        }
    }

    static void compare(byte[] bytes, int from, int to, Digest digest) {
        byte[] other = bytes.clone();
        digest.add(Arrays.equals(bytes, other));
        if (to < other.length) other[to] ^= 1 << Inputs.below(8);
        digest.add(Arrays.equals(bytes, other));
        digest.add(Arrays.mismatch(bytes, from, bytes.length, other, from, other.length));
        digest.add(Arrays.compareUnsigned(bytes, other));
        ByteBuffer direct = ByteBuffer.allocateDirect(other.length).put(other).position(from);
        digest.add(ByteBuffer.wrap(bytes).position(from).mismatch(direct));
    }
}
