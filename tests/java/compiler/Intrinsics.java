// javac-flags: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// dewar-flags: -Xbatch -XX:CompileThreshold=20
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;
import jdk.internal.misc.Unsafe;

/** The methods that the graph builder turns into nodes, on operands that are variable, constant and wrong. */
public class Intrinsics {
    static class Holder implements Cloneable {
        int number = 3;
        long wide = -4;
        Object item = "item";

        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final long NUMBER = UNSAFE.objectFieldOffset(Holder.class, "number");
    static final long WIDE = UNSAFE.objectFieldOffset(Holder.class, "wide");
    static final long ITEM = UNSAFE.objectFieldOffset(Holder.class, "item");
    static final long BYTES = Unsafe.ARRAY_BYTE_BASE_OFFSET;
    static final Object[] OBJECTS = {
        "text", 7, new Holder(), new int[3], new long[2], new String[] {"a", "b"}, new Object[] {"a", 1}, new int[1][], null,
    };
    static final Object[] CLASSES = {
        Object.class, String.class, Comparable.class, Number.class, Cloneable.class, int.class, void.class, int[].class,
        Object[].class, Comparable[].class, Cloneable[].class, null,
    };

    static void ints(String label, IntBinaryOperator operator) {
        Digest digest = new Digest(label);
        for (int x : EdgeValues.INTS) for (int y : EdgeValues.INTS) digest.add(operator.applyAsInt(x, y));
        digest.print();
    }

    static void longs(String label, LongBinaryOperator operator) {
        Digest digest = new Digest(label);
        for (long x : EdgeValues.LONGS) for (long y : EdgeValues.LONGS) digest.add(operator.applyAsLong(x, y));
        digest.print();
    }

    static void doubles(String label, DoubleBinaryOperator operator) {
        Digest digest = new Digest(label);
        for (double x : EdgeValues.DOUBLES) for (double y : EdgeValues.DOUBLES) digest.add(operator.applyAsDouble(x, y));
        digest.print();
    }

    /** The first pair is a usual one, on which the function is compiled before it meets the others. */
    static void objects(String label, Object[] lefts, Object[] rights, BiFunction<Object, Object, Object> function) {
        Digest digest = new Digest(label);
        for (int i = 0; i < 100; i++) function.apply(lefts[0], rights[0]);
        for (int pass = 0; pass < 3; pass++) {
            for (Object left : lefts) {
                for (Object right : rights) {
                    try {
                        digest.add(String.valueOf(function.apply(left, right)));
                    } catch (RuntimeException thrown) {
                        digest.add(thrown.getClass().getName());
                    }
                }
            }
        }
        digest.print();
    }

    static void numbers() {
        ints("int counts", (x, y) -> Integer.bitCount(x) + 64 * Integer.numberOfLeadingZeros(y) + 4096 * Integer.numberOfTrailingZeros(x & y));
        ints("int rotations", (x, y) -> Integer.rotateLeft(x, y) * 3 + Integer.rotateRight(x, y) + Integer.rotateLeft(x, 33) * Integer.rotateRight(5, y));
        ints("int bytes", (x, y) -> Integer.reverseBytes(x) + 3 * Short.reverseBytes((short) y) + 5 * Character.reverseBytes((char) y));
        ints("int extremes", (x, y) -> Math.min(x, y) + 3 * Math.max(x, y) + 5 * Math.abs(x) + 7 * Math.min(0, y) + Math.abs(Integer.MIN_VALUE));
        ints("float bits", (x, y) -> Float.floatToRawIntBits(x) ^ Float.floatToIntBits(Float.intBitsToFloat(y)));
        longs("long counts", (x, y) -> Long.bitCount(x) + 128 * Long.numberOfLeadingZeros(y) + 16384 * Long.numberOfTrailingZeros(x & y));
        longs("long rotations", (x, y) -> Long.rotateLeft(x, (int) y) * 3 + Long.rotateRight(x, (int) y) + Long.rotateRight(x, -1) * Long.reverseBytes(y));
        longs("long extremes", (x, y) -> Math.min(x, y) + 3 * Math.max(x, y) + 5 * Math.abs(x) + 7 * Math.max(1L << 40, y));
        longs("high products", (x, y) -> Math.multiplyHigh(x, y) + 3 * Math.multiplyHigh(x, -7) + Math.multiplyHigh(Long.MIN_VALUE, y));
        longs("double bits", (x, y) -> Double.doubleToRawLongBits(x) ^ Double.doubleToLongBits(Double.longBitsToDouble(y)));
        doubles("sqrt", (x, y) -> y > 0 ? Math.sqrt(x) : StrictMath.sqrt(x));
        doubles("abs", (x, y) -> y > 0 ? Math.abs(x) : Math.abs((float) x));
        doubles("rounding", (x, y) -> y > 1 ? Math.floor(x) : y > 0 ? Math.ceil(x) : y < -1 ? Math.rint(x) : Math.round(x));
        doubles("min", (x, y) -> Math.min(x, y));
        doubles("max", (x, y) -> Math.max(x, y));
        doubles("float min", (x, y) -> Math.min((float) x, (float) y));
        doubles("float max", (x, y) -> Math.max((float) x, (float) y));
        doubles("fma", (x, y) -> Math.fma(x, y, -x * y));
        doubles("float fma", (x, y) -> Math.fma((float) x, 0.1f, (float) y));
    }

    static void classes() {
        objects("getClass", OBJECTS, CLASSES, (object, type) -> object.getClass() == type);
        objects("isInstance", CLASSES, OBJECTS, (type, object) -> ((Class<?>) type).isInstance(object));
        objects("known isInstance", OBJECTS, OBJECTS, (a, b) -> Comparable.class.isInstance(a) + " " + Object[].class.isInstance(b) + int.class.isInstance(b));
        objects("cast", CLASSES, OBJECTS, (type, object) -> ((Class<?>) type).cast(object) == object);
        objects("known cast", OBJECTS, OBJECTS, (a, b) -> String.class.cast(a) + Comparable.class.cast(b));
        objects("isAssignableFrom", CLASSES, CLASSES, (a, b) -> ((Class<?>) a).isAssignableFrom((Class<?>) b));
        objects("shapes", CLASSES, CLASSES, (a, b) -> ((Class<?>) a).isArray() + " " + ((Class<?>) b).isPrimitive() + int[].class.isArray());
        objects("hashes", OBJECTS, OBJECTS, (a, b) -> (System.identityHashCode(a) == System.identityHashCode(b)) + " " + (System.identityHashCode(a) == 0));
        objects("own hashes", OBJECTS, OBJECTS, (a, b) -> a.hashCode() == System.identityHashCode(b));
        objects("refersTo", OBJECTS, OBJECTS, (a, b) -> new WeakReference<>(a).refersTo(b));
        Thread main = Thread.currentThread();
        objects("currentThread", OBJECTS, OBJECTS, (a, b) -> Thread.currentThread() == main);
    }

    static void arrays() {
        Object[] arrays = {new String[] {"x", "y"}, new Integer[2], new Object[2], new int[] {1, 2, 3}, new long[2], new int[2][], "text", null};
        Object[] sizes = {1, 0, 2, 3, -1, Integer.MIN_VALUE};
        objects("getLength", arrays, sizes, (array, size) -> Array.getLength(array));
        objects("newInstance", CLASSES, sizes, (type, size) -> Array.newInstance((Class<?>) type, (int) size).getClass());
        objects("known newInstance", sizes, sizes, (a, b) -> Array.getLength(Array.newInstance(char.class, (int) a)));
        objects("copyOf", arrays, sizes, (array, size) -> Arrays.toString(Arrays.copyOf((Object[]) array, (int) size, String[].class)));
        objects("arraycopy types", arrays, arrays, (source, target) -> {
            Object copy = Array.newInstance(target.getClass().getComponentType(), 2);
            System.arraycopy(source, 0, copy, 0, 2);
            return Array.get(copy, 1) == null;
        });
        objects("arraycopy ranges", sizes, sizes, (from, count) -> {
            short[] array = {1, 2, 3, 4};
            System.arraycopy(array, (int) from, array, 2, (int) count);
            return Arrays.toString(array);
        });
        objects("checkIndex", new Object[] {0, 1, -1, Integer.MAX_VALUE}, sizes, (index, size) -> Objects.checkIndex((int) index, (int) size));
        objects("long checkIndex", new Object[] {0L, -1L, 1L << 32}, sizes, (index, size) -> Objects.checkIndex((long) index, (long) (int) size << 32));
        objects("UTF-16", sizes, sizes, (a, b) -> {
            StringBuilder text = new StringBuilder("\u0416\uffff\u8000");
            text.setCharAt((int) a, '\uabcd');
            return (int) text.charAt((int) b);
        });
        objects("clone", arrays, sizes, (array, size) -> {
            Object[] copy = ((Object[]) array).clone();
            try {
                Holder holder = (Holder) new Holder().copy();
                return copy.getClass() + " " + (copy != array) + copy[0] + holder.number + holder.wide + holder.item;
            } catch (CloneNotSupportedException unexpected) {
                throw new AssertionError(unexpected);
            }
        });
    }

    /** Plain accesses on both sides show that no value is carried across an Unsafe one. */
    static void unsafe() {
        ints("int atomics", (x, y) -> {
            Holder holder = new Holder();
            holder.number = x;
            int sum = UNSAFE.compareAndSetInt(holder, NUMBER, y, 5) ? holder.number : -holder.number;
            sum = sum * 31 + UNSAFE.getAndAddInt(holder, NUMBER, y) + holder.number;
            sum = sum * 31 + UNSAFE.compareAndExchangeInt(holder, NUMBER, x + y, x) + holder.number;
            return sum * 31 + UNSAFE.getAndSetInt(holder, NUMBER, y) + holder.number;
        });
        longs("long atomics", (x, y) -> {
            Holder holder = new Holder();
            UNSAFE.putLongVolatile(holder, WIDE, x);
            long sum = UNSAFE.compareAndSetLong(holder, WIDE, y, 1L << 40) ? holder.wide : -holder.wide;
            sum = sum * 31 + UNSAFE.getAndAddLong(holder, WIDE, y) + UNSAFE.getAndSetLong(holder, WIDE, -1) + holder.wide++;
            UNSAFE.fullFence();
            return sum * 31 + UNSAFE.getLongAcquire(holder, WIDE);
        });
        objects("reference atomics", OBJECTS, OBJECTS, (a, b) -> {
            Holder holder = new Holder();
            UNSAFE.putReferenceRelease(holder, ITEM, a);
            boolean isSwapped = UNSAFE.compareAndSetReference(holder, ITEM, b, holder);
            return isSwapped + " " + (holder.item == holder) + (UNSAFE.getAndSetReference(holder, ITEM, b) == a) + (holder.item == b);
        });
        longs("mixed widths", (x, y) -> {
            byte[] bytes = new byte[16];
            long at = BYTES + (y & 7);
            UNSAFE.putLongUnaligned(bytes, at, x);
            bytes[7] ^= (byte) y;
            long sum = UNSAFE.getByte(bytes, at) + 3L * UNSAFE.getShortUnaligned(bytes, at) + 5L * UNSAFE.getCharUnaligned(bytes, at + 5);
            UNSAFE.putFloat(bytes, BYTES + 8, y);
            UNSAFE.getAndAddByte(bytes, at, (byte) 200);
            return sum + UNSAFE.getIntUnaligned(bytes, at, true) + bytes[11] + UNSAFE.getLong(bytes, BYTES);
        });
        long address = UNSAFE.allocateMemory(16);
        longs("outside the heap", (x, y) -> {
            UNSAFE.putLong(address, x);
            UNSAFE.putShort(address + 2, (short) y);
            UNSAFE.putDouble(address + 8, y);
            return UNSAFE.getInt(address) + UNSAFE.getAndAddLong(null, address, y) + UNSAFE.getLong(address) * UNSAFE.getLong(address + 8);
        });
        UNSAFE.freeMemory(address);
        ints("allocateInstance", (x, y) -> {
            try {
                return ((Holder) UNSAFE.allocateInstance(Holder.class)).number + x;
            } catch (InstantiationException unexpected) {
                throw new AssertionError(unexpected);
            }
        });
    }

    public static void main(String[] args) {
        numbers();
        classes();
        arrays();
        unsafe();
    }
}
