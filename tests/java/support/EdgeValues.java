/** The operands at which arithmetic tends to go wrong. */
public final class EdgeValues {
    public static final int[] INTS = {
        0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 33, 63, 64, 127, 128, -128, -129, 255, 32767, 32768, -32769, 65535, 65536,
        0x1000001, 0x12345678, 0x87654321, Integer.MAX_VALUE, Integer.MIN_VALUE, Integer.MIN_VALUE + 1,
    };
    public static final long[] LONGS = {
        0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 63, 64, 65, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 31, 0xffffffffL,
        1L << 32, -(1L << 32), (1L << 53) + 1, 0x4000004000000001L, 0x123456789abcdef0L, 0xfedcba9876543210L,
        Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE + 1,
    };
    public static final float[] FLOATS = {
        0f, -0f, 1f, -1f, 0.1f, 0.5f, -0.5f, 1.5f, -2.5f, 3f, 0x1p24f, 0x1p31f, -0x1p31f, 0x1.fffffep30f, 0x1p63f,
        -0x1p63f, 1e30f, Float.MIN_VALUE, Float.MIN_NORMAL, Float.MAX_VALUE, -Float.MAX_VALUE,
        Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, Float.NaN,
    };
    public static final double[] DOUBLES = {
        0d, -0d, 1d, -1d, 0.1, 0.5, -0.5, 0.49999999999999994, 1.5, -2.5, 3d, 2147483647.5, -2147483648.5, 0x1p31,
        0x1p53, 0x1p63, -0x1p63, 1e-46, 1e300, Double.MIN_VALUE, Double.MIN_NORMAL, Double.MAX_VALUE,
        -Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN,
    };

    private EdgeValues() {}
}
