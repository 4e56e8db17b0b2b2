// javac-flags: -XDstringConcat=inline
// dewar-flags: -Xbatch
import java.util.function.IntSupplier;

/** Each reason to leave compiled code. What came before the trap must have happened once, and the rest not yet. */
public class Traps {
    static class Node {
        int value = 7;
        Node next;
        int value() { return value; }
    }

    static class Doubled extends Node { int value() { return 2 * value; } }

    static class Negated extends Node { int value() { return -value; } }

    static class Late { static int value = ++effects; }

    static class Broken { static int value = 1 / zero; }

    static class Finalized {
        @SuppressWarnings("deprecation")
        @Override protected void finalize() { zero = 0; }
    }

    static int effects;
    static int zero;
    static final int[] NUMBERS = {3, 1, 4, 1, 5, 9, 2, 6};

    static int read(Node node) { return ++effects + node.next.value + ++effects; }

    static int write(Node node, int value) { return node.value = value + effects++; }

    static int length(int[] array) { return effects++ + array.length; }

    static int lock(Object object) {
        synchronized (object) { return effects++; }
    }

    static int raise(RuntimeException exception) {
        try {
            throw exception;
        } catch (IllegalStateException expected) {
            return effects++;
        }
    }

    static int element(int[] array, int index) { return array[0]++ + array[index]; }

    static int cast(Object object) { return effects++ + ((Node) object).value; }

    static int store(Object[] array, Object value) {
        array[effects++ & 1] = value;
        return effects;
    }

    static long divide(long dividend, int divisor) { return effects++ + dividend / divisor + effects++ % divisor; }

    static int allocate(int length) { return effects++ + new long[length].length + new byte[1][length][1].length; }

    static int call(Node node) { return effects++ + node.value() + effects++; }

    static int ask(IntSupplier supplier) { return effects++ + supplier.getAsInt(); }

    static int initialize(int which) { return effects++ + (which == 1 ? Late.value : which == 2 ? Broken.value : 0); }

    static int choose(int key) {
        switch (key) {
            case 0: return effects++;
            case 1: effects += 2;
            case 1000: return effects * 3;
            default: return -effects;
        }
    }

    static int sum(int[] array, int from, int to, Node scale) {
        int sum = 0;
        for (int i = from; i < to; i++) sum += effects++ + array[i] * scale.value;
        return sum;
    }

    static int copy(Object source, int count) {
        int[] target = new int[8];
        effects++;
        System.arraycopy(source, 0, target, 1, count);
        return target[2];
    }

    static int parse(int value) {
        try {
            return 2 * check(value);
        } catch (IllegalArgumentException refused) {
            return effects++;
        } finally {
            effects += 3;
        }
    }

    static int check(int value) {
        if (value < 0) throw new IllegalArgumentException();
        return value;
    }

    static int make(boolean needsFinalizing) { return (needsFinalizing ? new Finalized() : new Object()) != null ? effects++ : 0; }

    /** Values of every kind are live at the trap: in locals, on the operand stack, and in the frames of callers. */
    static long inner(int[] array, int index, long wide, float single, double real, Object object) {
        try {
            return wide + (long) (real * (single + array[index]));
        } catch (ArrayIndexOutOfBoundsException outside) {
            return wide ^ Float.floatToIntBits(single) ^ Double.doubleToLongBits(real) ^ object.hashCode() ^ index;
        }
    }

    static long outer(int seed, int index) {
        byte narrow = (byte) (seed * 37);
        char letter = (char) -seed;
        long wide = seed * 0x123456789L;
        double real = seed / -3.0;
        return (long) (real + (wide + (narrow + inner(NUMBERS, index, -wide, -0.5f * seed, real * real, "text")))) + letter;
    }

    public static void main(String[] args) {
        Node linked = new Node();
        Node doubled = linked.next = new Doubled();
        Node negated = new Negated();
        RuntimeException exception = new IllegalStateException();
        Warm.thenSurprise("null field", i -> read(linked), i -> read(i % 2 == 0 ? doubled : null));
        Warm.thenSurprise("null store", i -> write(linked, i), i -> write(null, i));
        Warm.thenSurprise("null array", i -> length(NUMBERS), i -> length(null));
        Warm.thenSurprise("null lock", i -> lock(linked), i -> lock(null));
        Warm.thenSurprise("null throw", i -> raise(exception), i -> raise(null));
        Warm.thenSurprise("bounds", i -> element(NUMBERS, i & 7), i -> element(NUMBERS, i % 2 == 0 ? 8 : -i));
        Warm.thenSurprise("cast", i -> cast(linked), i -> cast(i % 2 == 0 ? NUMBERS : doubled));
        Warm.thenSurprise("array store", i -> store(new Object[2], "a"), i -> store(new Node[2], i % 2 == 0 ? "a" : doubled));
        Warm.thenSurprise("division", i -> divide(Long.MIN_VALUE, i | 1), i -> divide(Long.MIN_VALUE, -(i & 1)));
        Warm.thenSurprise("array size", i -> allocate(i & 3), i -> allocate(-1 - i));
        Warm.thenSurprise("receiver", i -> call(linked), i -> call(i % 3 == 0 ? doubled : i % 3 == 1 ? negated : null));
        Warm.thenSurprise("interface", i -> ask(() -> i), i -> ask(i % 2 == 0 ? linked::value : () -> -i));
        Warm.thenSurprise("initialisation", i -> initialize(0), i -> initialize(1));
        Warm.thenSurprise("failed initialisation", i -> initialize(1), i -> initialize(2));
        Warm.thenSurprise("switch", i -> choose(0), i -> choose(i % 3 == 0 ? 1 : i % 3 == 1 ? 1000 : i));
        Warm.thenSurprise("hoisted bounds", i -> sum(NUMBERS, 0, 8, linked), i -> sum(NUMBERS, -(i & 1), 9, linked));
        Warm.thenSurprise("hoisted from an empty loop", i -> sum(NUMBERS, 1, 7, linked), i -> sum(null, 9, 9, null));
        Warm.thenSurprise("intrinsic", i -> copy(NUMBERS, 4), i -> copy(i % 2 == 0 ? NUMBERS : new long[8], 8));
        Warm.thenSurprise("handler", i -> parse(i), i -> parse(-1));
        Warm.thenSurprise("finalizer", i -> make(false), i -> make(true));
        Warm.thenSurprise("live values", i -> outer(i, i & 7), i -> outer(i + 1, 8));
    }
}
