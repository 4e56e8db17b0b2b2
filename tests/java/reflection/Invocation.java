import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;

/** Method.invoke and Constructor.newInstance, kept below the count at which the library generates an accessor. */
public class Invocation {
    interface Named {
        default String name() { return "default"; }
    }

    static class Base implements Named {
        String virtual() { return "base"; }
        private String secret() { return "base secret"; }
        synchronized boolean locked() { return Thread.holdsLock(this); }
    }

    static class Derived extends Base {
        Derived(long size, String label) {
            if (size < 0) throw new IllegalStateException(label);
        }
        String virtual() { return "derived"; }
        private String secret() { return "derived secret"; }
        public String name() { return "overridden"; }
    }

    abstract static class Abstract {}

    static class Broken {
        static int value = Integer.parseInt("broken");
        static void touch() {}
    }

    static boolean echo(boolean value) { return value; }
    static byte echo(byte value) { return value; }
    static char echo(char value) { return value; }
    static short echo(short value) { return value; }
    static int echo(int value) { return value; }
    static long echo(long value) { return value; }
    static float echo(float value) { return value; }
    static double echo(double value) { return value; }
    static Number echo(Number value) { return value; }
    static void fail() throws Exception { throw new Exception("from the target"); }
    static void nothing() {}

    static Object call(Class<?> holder, String name, Object receiver, Object... arguments) throws Exception {
        Method method = holder.getDeclaredMethod(name);
        method.setAccessible(true);
        return method.invoke(receiver, arguments);
    }

    public static void main(String[] args) throws Exception {
        Object[] values = {true, (byte) -2, '\ufffe', (short) -4, -16_777_217, (1L << 62) + 1, 0.1f, 0.1, "text", null};
        for (Class<?> type : List.of(boolean.class, byte.class, char.class, short.class, int.class, long.class,
                float.class, double.class, Number.class)) {
            Method echo = Invocation.class.getDeclaredMethod("echo", type);
            for (int i = 0; i < values.length; i++) {
                Object value = values[i];
                Attempt.show(type + " from value " + i, () -> {
                    Object result = echo.invoke(null, value);
                    return result instanceof Character unit ? "char " + (int) unit : result;
                });
            }
        }

        Derived derived = new Derived(0, "");
        Attempt.show("virtual", () -> call(Base.class, "virtual", derived));
        Attempt.show("private", () -> call(Base.class, "secret", derived));
        Attempt.show("default", () -> call(Named.class, "name", new Base()));
        Attempt.show("overridden default", () -> call(Named.class, "name", derived));
        Attempt.show("synchronized", () -> call(Base.class, "locked", derived));
        Attempt.show("on an array", () -> Object.class.getMethod("getClass").invoke(new int[0]));
        Attempt.show("null receiver", () -> call(Base.class, "virtual", null));
        Attempt.show("wrong receiver", () -> call(Base.class, "virtual", "text"));
        Attempt.show("void, ignoring the receiver", () -> call(Invocation.class, "nothing", "text", (Object[]) null));
        Attempt.show("too many", () -> call(Invocation.class, "nothing", null, 1));
        Attempt.show("target throws", () -> call(Invocation.class, "fail", null));
        Attempt.show("initialiser throws", () -> call(Broken.class, "touch", null));
        Attempt.show("signature polymorphic", () -> MethodHandle.class.getMethod("invokeExact", Object[].class)
                .invoke(MethodHandles.zero(int.class), (Object) new Object[0]));

        Constructor<Derived> constructor = Derived.class.getDeclaredConstructor(long.class, String.class);
        Attempt.show("constructs", () -> constructor.newInstance('a', null).virtual());
        Attempt.show("constructor throws", () -> constructor.newInstance(-1, "negative"));
        Attempt.show("too few", () -> constructor.newInstance(1));
        Attempt.show("abstract", () -> Abstract.class.getDeclaredConstructor().newInstance());

        Method echo = Invocation.class.getDeclaredMethod("echo", long.class);
        long sum = 0;
        for (int i = 0; i < 2_000; i++) sum += (Long) echo.invoke(null, i);
        System.out.println("through a generated accessor: " + sum);
    }
}
