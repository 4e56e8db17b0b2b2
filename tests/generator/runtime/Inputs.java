import java.lang.reflect.Array;

/**
 * What a generated program reads. Until its turn, the inputs are tame: small numbers, distinct arrays of one length, no
 * nulls. From then on any of them may be wild, which breaks what the compiler has assumed.
 */
abstract class Inputs {
    private static final Class<?>[] ELEMENTS = {
        boolean.class, byte.class, short.class, char.class, int.class, long.class, float.class, double.class,
    };
    private static final int POOL_LENGTH = 512;
    private static final Object[] TAME_POOLS = pools(false);
    private static final Object[] WILD_POOLS = pools(true);
    private static final String[] TEXTS = {"tame text", "", "Aa", "BB", "caf\u00e9", "\u0416\u0443\u043a and a long tail"};
    private static final Object[] THINGS = {7, 1000, 7L, 0.5, 'x', "Aa", null, new int[1], new String[1]};

    boolean[] booleanA, booleanB;
    byte[] byteA, byteB;
    short[] shortA, shortB;
    char[] charA, charB;
    int[] intA, intB;
    long[] longA, longB;
    float[] floatA, floatB;
    double[] doubleA, doubleB;
    /** Two for each element type that the program uses. */
    final Object[] arrays = new Object[2 * ELEMENTS.length];

    /** A trip count: at most the arrays' length less 9, or if wild from -2 to the length plus 2. */
    int count;
    /** From 0 to 4, or if wild from -3 to 9. */
    int small;
    /** As `small`, but any int if wild. */
    int offset;
    /** How far a loop stays from overflow: at least 8, or if wild from 0. */
    int slack;
    String text;
    Object thing;
    Object[] things;
    Cell shared;

    private final int length;
    private final int elementMask;
    private long state;
    private boolean isWild;

    Inputs(int seed, int length, int elementMask) {
        state = seed;
        this.length = length;
        this.elementMask = elementMask;
    }

    private static long scramble(long value) {
        value = (value ^ value >>> 31) * 0x9e3779b97f4a7c15L;
        return (value ^ value >>> 29) * 0xd1342543de82ef95L;
    }

    private static Object[] pools(boolean isWild) {
        boolean[] booleans = new boolean[POOL_LENGTH];
        byte[] bytes = new byte[POOL_LENGTH];
        short[] shorts = new short[POOL_LENGTH];
        char[] chars = new char[POOL_LENGTH];
        int[] ints = new int[POOL_LENGTH];
        long[] longs = new long[POOL_LENGTH];
        float[] floats = new float[POOL_LENGTH];
        double[] doubles = new double[POOL_LENGTH];
        for (int i = 0; i < POOL_LENGTH; i++) {
            long bits = scramble(i + 1);
            int pick = (int) (bits >>> 40);
            long number = isWild ? bits : 1 + pick % 100;
            boolean isEdge = isWild && i % 3 == 0;
            booleans[i] = bits < 0;
            ints[i] = isEdge ? EdgeValues.INTS[pick % EdgeValues.INTS.length] : (int) number;
            bytes[i] = (byte) ints[i];
            shorts[i] = (short) ints[i];
            chars[i] = (char) ints[i];
            longs[i] = isEdge ? EdgeValues.LONGS[pick % EdgeValues.LONGS.length] : number;
            // Few NaNs and infinities, which would swamp every sum.
            isEdge &= i % 8 == 0;
            floats[i] = isEdge ? EdgeValues.FLOATS[pick % EdgeValues.FLOATS.length] : shorts[i] / 7f;
            doubles[i] = isEdge ? EdgeValues.DOUBLES[pick % EdgeValues.DOUBLES.length] : ints[i] / 7d;
        }
        return new Object[] {booleans, bytes, shorts, chars, ints, longs, floats, doubles};
    }

    private int below(int limit) { return (int) (scramble(++state) >>> 33) % limit; }

    private boolean strays(int oneIn) { return isWild && below(oneIn) == 0; }

    private Object pool(int element) { return (strays(2) ? WILD_POOLS : TAME_POOLS)[element]; }

    final int nextInt() { return strays(3) ? EdgeValues.INTS[below(EdgeValues.INTS.length)] : ((int[]) pool(4))[below(POOL_LENGTH)]; }

    final long nextLong() { return ((long[]) pool(5))[below(POOL_LENGTH)]; }

    final float nextFloat() { return strays(3) ? EdgeValues.FLOATS[below(EdgeValues.FLOATS.length)] : nextInt() / 3f; }

    final double nextDouble() { return strays(3) ? EdgeValues.DOUBLES[below(EdgeValues.DOUBLES.length)] : nextInt() / 3d; }

    final void renewNumbers(boolean isWild) {
        this.isWild = isWild;
        count = strays(8) ? length + 2 - below(10) : strays(8) ? below(4) - 2 : length - 9 - below(length - 8) / 2;
        small = strays(6) ? below(13) - 3 : below(5);
        offset = strays(8) ? nextInt() : below(5);
        slack = strays(3) ? below(8) : 8 + below(8);
        text = TEXTS[strays(3) ? below(TEXTS.length) : 0];
        thing = THINGS[strays(3) ? below(THINGS.length) : 0];
    }

    final void renewObjects() {
        shared = strays(20) ? null : strays(4) ? new Cell.Heavy(nextInt(), nextLong(), 1) : new Cell(nextInt(), new Cell(1));
        things = strays(6) ? new Number[4] : strays(6) ? new Cell[4] : new Object[4];
        for (int index = 0; index < arrays.length; index++) {
            int element = index / 2;
            if ((elementMask >> element & 1) == 0) continue;
            int size = strays(12) ? below(length) : length;
            arrays[index] = Array.newInstance(ELEMENTS[element], size);
            System.arraycopy(pool(element), below(POOL_LENGTH - size), arrays[index], 0, size);
            if (index % 2 == 1 && strays(3)) arrays[index] = strays(8) ? null : arrays[index - 1];
        }
        booleanA = (boolean[]) arrays[0];
        booleanB = (boolean[]) arrays[1];
        byteA = (byte[]) arrays[2];
        byteB = (byte[]) arrays[3];
        shortA = (short[]) arrays[4];
        shortB = (short[]) arrays[5];
        charA = (char[]) arrays[6];
        charB = (char[]) arrays[7];
        intA = (int[]) arrays[8];
        intB = (int[]) arrays[9];
        longA = (long[]) arrays[10];
        longB = (long[]) arrays[11];
        floatA = (float[]) arrays[12];
        floatB = (float[]) arrays[13];
        doubleA = (double[]) arrays[14];
        doubleB = (double[]) arrays[15];
    }
}
