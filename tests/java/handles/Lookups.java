// flags: -esa
// flags: -Djava.lang.invoke.MethodHandle.COMPILE_THRESHOLD=127
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.SwitchPoint;
import java.lang.invoke.VarHandle;
import java.lang.invoke.VolatileCallSite;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Finding members as handles, cracking the handles again, and calling through every kind of them. */
public class Lookups {
    static final Lookup LOOKUP = MethodHandles.lookup();

    interface Face {
        default String greet() { return "face"; }

        private String own() { return "own"; }
    }

    static class Base implements Face {
        boolean z;
        byte b;
        char c;
        short s;
        volatile int i;
        long j;
        float f;
        double d;
        String text;
        final int fixed = 1;
        static long shared;

        final String last() { return "last"; }

        @Override
        public String toString() { return "base"; }
    }

    record Point(int x) {}

    static void crack(String label, Attempt.Expression find) {
        TextLoader.show(label, () -> {
            MethodHandle handle = (MethodHandle) find.evaluate();
            var info = LOOKUP.revealDirect(handle);
            return handle + " " + info + " " + info.getModifiers() + " " + info.reflectAs(java.lang.reflect.Member.class, LOOKUP);
        });
    }

    static void finding() {
        for (Class<?> type : List.of(Base.class, Face.class, int[].class, int.class, Object.class)) {
            for (String name : List.of("greet", "own", "last", "toString", "missing", "<init>", "<clinit>")) {
                crack("virtual " + type + " " + name, () -> LOOKUP.findVirtual(type, name, methodType(String.class)));
                crack("static", () -> LOOKUP.findStatic(type, name, methodType(String.class)));
            }
            crack("constructor", () -> LOOKUP.findConstructor(type, methodType(void.class)));
            crack("getClass", () -> LOOKUP.findVirtual(type, "getClass", methodType(Class.class)));
            crack("clone", () -> LOOKUP.findVirtual(type, "clone", methodType(Object.class)));
            for (String name : List.of("i", "fixed", "length")) {
                crack("getter " + name, () -> LOOKUP.findGetter(type, name, int.class));
                crack("setter", () -> LOOKUP.findSetter(type, name, int.class));
                crack("static getter", () -> LOOKUP.findStaticGetter(type, name, int.class));
            }
        }
        crack("unreflected default", () -> LOOKUP.unreflect(Base.class.getMethod("greet")));
        crack("unreflected invoker", () -> LOOKUP.unreflect(MethodHandle.class.getMethod("invoke", Object[].class)));
        crack("private", () -> LOOKUP.findVirtual(String.class, "isLatin1", methodType(boolean.class)));
        crack("public lookup", () -> MethodHandles.publicLookup().findVirtual(String.class, "isLatin1", methodType(boolean.class)));
        crack("caller sensitive", () -> MethodHandles.publicLookup().findStatic(Class.class, "forName", methodType(Class.class, String.class)));
        TextLoader.show("bound caller", () -> LOOKUP.findStatic(MethodHandles.class, "lookup", methodType(Lookup.class)).invoke());
        crack("record component", () -> {
            var field = Point.class.getDeclaredField("x");
            field.setAccessible(true);
            return LOOKUP.unreflectSetter(field);
        });
    }

    static void accessModes(VarHandle handle, Object value, Object... coordinates) {
        StringBuilder line = new StringBuilder(handle.varType() + " " + handle.coordinateTypes());
        for (VarHandle.AccessMode mode : VarHandle.AccessMode.values()) {
            if (mode.name().startsWith("WEAK")) continue;  // These may fail for no reason.
            List<Object> arguments = new ArrayList<>(Arrays.asList(coordinates));
            while (arguments.size() < handle.accessModeType(mode).parameterCount()) arguments.add(value);
            line.append(' ').append(TextLoader.outcome(() -> handle.toMethodHandle(mode).invokeWithArguments(arguments)));
        }
        System.out.println(line.toString().replace("java.lang.", ""));
    }

    static void variables() throws Exception {
        Object[][] fields = {{"z", true}, {"b", (byte) -77}, {"c", (char) 0x61}, {"s", (short) -30000}, {"i", 1 << 30},
            {"j", 1L << 62}, {"f", -0f}, {"d", Double.NaN}, {"text", "text"}, {"fixed", 2}};
        for (Object[] each : fields) {
            accessModes(LOOKUP.unreflectVarHandle(Base.class.getDeclaredField((String) each[0])), each[1], new Base());
        }
        accessModes(LOOKUP.findStaticVarHandle(Base.class, "shared", long.class), 3L);
        accessModes(MethodHandles.arrayElementVarHandle(Object[].class), 1, new String[1], 0);
        VarHandle view = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
        accessModes(view, 0x01020384, ByteBuffer.allocateDirect(16), 4);
        accessModes(view, 0x01020384, ByteBuffer.allocate(16), 1);
    }

    static int fail(int value) { throw new IllegalStateException(Arrays.toString(new Throwable().getStackTrace())); }

    /** Enough calls to pass from interpreted forms to generated ones, with retargeting on the way. */
    static void calling() throws Throwable {
        MethodHandle sum = LOOKUP.findStatic(Integer.class, "sum", methodType(int.class, int.class, int.class));
        MethodHandle next = MethodHandles.insertArguments(sum, 0, 1);
        MutableCallSite mutable = new MutableCallSite(next);
        VolatileCallSite shared = new VolatileCallSite(next);
        SwitchPoint point = new SwitchPoint();
        MethodHandle fail = LOOKUP.findStatic(Lookups.class, "fail", next.type());
        MethodHandle[] handles = {mutable.dynamicInvoker(), shared.dynamicInvoker(), point.guardWithTest(next, MethodHandles.identity(int.class)),
            MethodHandles.foldArguments(sum, next), MethodHandles.countedLoop(MethodHandles.constant(int.class, 3).asType(methodType(int.class)),
                    MethodHandles.constant(int.class, 5), sum),
            MethodHandles.explicitCastArguments(next, methodType(byte.class, double.class)).asType(next.type())};
        handles[4] = MethodHandles.dropArguments(handles[4], 0, int.class);
        Digest digest = new Digest("calls");
        for (int value = 0; value < 600; value++) {
            for (MethodHandle handle : handles) digest.add((int) handle.invokeExact(value));
            if (value % 200 != 199) continue;
            mutable.setTarget(MethodHandles.insertArguments(sum, 0, value));
            shared.setTarget(mutable.getTarget());
            SwitchPoint.invalidateAll(new SwitchPoint[] {point});
        }
        digest.print();
        TextLoader.show("hidden frames", () -> MethodHandles.filterReturnValue(next, fail).invoke(1));
        TextLoader.show("inexact", () -> (long) next.invokeExact(1));
        TextLoader.show("null receiver", () -> LOOKUP.findVirtual(Face.class, "greet", methodType(String.class)).invoke(null));
        TextLoader.show("wrong receiver", () -> MethodHandles.explicitCastArguments(
                LOOKUP.findVirtual(Face.class, "greet", methodType(String.class)), methodType(String.class, Object.class)).invoke("text"));
        TextLoader.show("most arguments", () -> LOOKUP.findStatic(Arrays.class, "hashCode", methodType(int.class, Object[].class))
                .asCollector(Object[].class, 254).invokeWithArguments(java.util.Collections.nCopies(254, "x")));
    }

    public static void main(String[] args) throws Throwable {
        finding();
        variables();
        calling();
    }
}
