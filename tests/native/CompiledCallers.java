/** Native methods that compiled code calls directly: they keep their frames, their handles and their locks. */
public class CompiledCallers {
    static class Shape {
        int sides() { return 3; }
    }

    static class Square extends Shape {
        @Override int sides() { return 4; }
    }

    static Shape shape = new Shape();
    static int round;

    // Each calls meanwhile(), then uses its handles.
    static native Object second(Object first, Object second);
    synchronized native Object last(Object a, long b, double c, Object d, int e, Object f, float g, Object h, Object i);
    static native double weigh(float first, double second, float third);
    native float mix(long count, double factor, Object absent, byte sign, float offset);
    static native boolean lowByte(int value);
    static native Object weakly(Object object);
    static native int rebound();
    static native void rebind(boolean toOther);

    static void meanwhile() throws Exception {
        if (round % 500 != 499) return;
        System.gc();
        StackTraceElement caller = new Throwable().getStackTrace()[1];
        System.out.println(caller + " " + StackWalker.getInstance().walk(frames -> frames.skip(2).findFirst().get()));
        if (round == 1499) throw new IllegalStateException("from " + caller.getMethodName());
        // Breaks the caller's assumption that Shape has no subclass, while it waits for the native method.
        if (round == 1999) shape = (Shape) Class.forName("CompiledCallers$Square").getDeclaredConstructor().newInstance();
    }

    static long step(CompiledCallers receiver) {
        long sum = shape.sides() + (long) weigh(round, 0.5, 2);
        try {
            sum += ((int[]) second(null, new int[] {round}))[0];
        } catch (IllegalStateException thrown) {
            System.out.println(thrown.getMessage());
        }
        try {
            sum += ((long[]) receiver.last("a", 1, 2, null, 3, "f", 4, "h", new long[] {sum}))[0];
        } catch (IllegalStateException thrown) {
            System.out.println(thrown.getMessage() + ", still locked: " + Thread.holdsLock(receiver));
        }
        sum += (long) receiver.mix(round, 1.5, null, (byte) -1, 8) + (lowByte(round) ? 1 : 0);
        if (round % 400 == 0) rebind(round % 800 == 0);
        return sum + shape.sides() + rebound() + (weakly(receiver) == receiver ? 1 : 0);
    }

    public static void main(String[] arguments) {
        System.loadLibrary("CompiledCallers");
        long sum = 0;
        for (; round < 2500; round++) sum += step(new CompiledCallers());
        System.out.println(sum);
    }
}
