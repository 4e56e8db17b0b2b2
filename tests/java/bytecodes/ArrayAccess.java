import java.util.Arrays;

/** Making, loading and storing arrays of every type, and which fault wins when there are several. */
public class ArrayAccess {
    static void roundTrip(Digest digest, int length, long seed) {
        boolean[] z = new boolean[length];
        byte[] b = new byte[length];
        char[] c = new char[length];
        short[] s = new short[length];
        int[] i = new int[length];
        long[] j = new long[length];
        float[] f = new float[length];
        double[] d = new double[length];
        Object[] o = new CharSequence[length];
        for (int k = 1; k < length; k += 2) {
            i[k] = (int) (j[k] += seed * k);
            z[k] = (b[k] = (byte) i[k]) < 0;
            c[k] = (char) (s[k] = (short) i[k]);
            d[k] = f[k] = j[k]--;
            o[k] = z[k] ? "text" : null;
        }
        for (int k = 0; k < o.length; k++) {
            digest.add(b[k] + 3L * c[k] + 5L * s[k] + 7L * i[k] + j[k]);
            digest.add(f[k] - d[k] / 3);
            digest.add(z[k] == (o[k] != null));
        }
    }

    static Object attempt(int kind, int n, Object[] objects, long[] longs) {
        switch (kind) {
            case 0: return longs[n];
            case 1: return longs[n] = 5;
            case 2: return objects[n] = "text";
            case 3: return objects[n] = null;
            case 4: return longs.length;
            case 5: return new byte[n].length;
            case 6: return new String[n].length;
            case 7: return Arrays.deepToString(new int[2][n][]);
            case 8: return Arrays.deepToString(new long[0][n]);
            default: return Arrays.deepToString(new String[n][1][2]);
        }
    }

    static void faults(boolean print) {
        Object[][] objects = {new Object[2], new Integer[2], new Comparable<?>[2], null};
        for (int kind = 0; kind < 10; kind++) {
            for (int n : new int[] {0, 1, 2, -1, Integer.MIN_VALUE}) {
                for (Object[] array : objects) {
                    Object result;
                    try {
                        result = attempt(kind, n, array, array == null ? null : new long[2]);
                    } catch (RuntimeException e) {
                        result = e;
                    }
                    if (print) System.out.println(kind + " " + n + ": " + result);
                }
            }
        }
    }

    public static void main(String[] args) {
        Digest digest = new Digest("round trip");
        for (int i = 0; i < 4000; i++) roundTrip(digest, i % 19, i * 0x9e3779b97f4a7c15L);
        digest.print();
        faults(true);
        for (int i = 0; i < 5000; i++) attempt(i % 7, 1, new Object[2], new long[2]);
        faults(true);
    }
}
