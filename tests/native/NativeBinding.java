// How native methods find their functions, and how arguments and results cross.
public class NativeBinding {
    static class Loaded {}

    static native int overloaded(int value);
    static native int overloaded(String[] values, long extra);
    static native int odd_n\u00e4me$();
    static native void missing(int value, String[] names);
    static native int registered();
    static native void register(Class<?> holder, int result);
    static native void unregister();

    static native boolean narrowBoolean(long bits);
    static native byte narrowByte(long bits);
    static native char narrowChar(long bits);
    static native short narrowShort(long bits);
    static native float registersOnly(byte b, float f, char c, double d, short s, boolean z);
    native Object fewOnStack(int a, int b, int c, int d, Object none, Object last);
    static native double manyOnStack(int i0, double d0, long i1, float d1, int i2, double d2, int i3, double d3, int i4,
            double d4, int i5, double d5, int i6, double d6, byte i7, double d7, int i8, float d8, long i9, double d9,
            int[] last);
    synchronized native boolean holdsLock();
    static native Object throwing();

    static void attempt(Runnable action) {
        try {
            action.run();
        } catch (LinkageError | RuntimeException e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) {
        attempt(() -> overloaded(1));
        System.loadLibrary("NativeBinding");
        System.out.println(overloaded(1) + " " + overloaded(new String[3], 4) + " " + odd_n\u00e4me$());
        attempt(() -> missing(0, null));

        for (int result = 1; result <= 2; result++) {
            register(NativeBinding.class, result);
            int sum = 0;
            for (int i = 0; i < 20_000; i++) sum += registered();
            System.out.println(sum);
        }
        unregister();
        attempt(NativeBinding::registered);
        attempt(() -> register(Loaded.class, 1));

        long bits = 0x1234_5678_9abc_de80L;
        System.out.println(narrowBoolean(bits) + " " + narrowBoolean(0x100) + " " + narrowByte(bits) + " "
                + (int) narrowChar(bits) + " " + narrowShort(bits));
        NativeBinding receiver = new NativeBinding();
        double sum = 0;
        for (int i = 0; i < 20_000; i++) {
            sum += registersOnly((byte) -1, 0.5f, '\uffff', i, (short) -2, true);
            sum += manyOnStack(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, (byte) -15, 16, 17, 18, i, 20, new int[21]);
        }
        System.out.println(sum + " " + receiver.fewOnStack(1, 2, 3, 4, null, new StringBuilder("moved")));
        System.out.println(receiver.holdsLock() + " " + Thread.holdsLock(receiver));
        attempt(NativeBinding::throwing);
    }
}
