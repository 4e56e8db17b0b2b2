import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** The object that generated programs allocate, link, lock and let escape. */
class Cell implements Cloneable {
    /** In a class of its own, so that most programs never wait for it. */
    private static final class Handles {
        static final VarHandle INT;

        static {
            try {
                INT = MethodHandles.lookup().findVarHandle(Cell.class, "intValue", int.class);
            } catch (ReflectiveOperationException cause) {
                throw new AssertionError(cause);
            }
        }
    }

    static final class Heavy extends Cell {
        Heavy(int tag, long longValue, double doubleValue) {
            super(tag);
            this.longValue = longValue;
            this.doubleValue = doubleValue;
        }

        @Override int weight() { return tag - (int) longValue; }
    }

    record Pair(int first, long second) {}

    final int tag;
    boolean booleanValue;
    byte byteValue;
    short shortValue;
    char charValue;
    int intValue;
    long longValue;
    float floatValue;
    double doubleValue;
    volatile int volatileValue;
    Cell next;
    Object item;

    Cell(int tag) { this.tag = tag; }

    Cell(int tag, Cell next) {
        this(tag);
        this.next = next;
    }

    int weight() { return tag + intValue; }

    synchronized int add(int amount) { return intValue += amount; }

    synchronized int divide(int divisor) { return intValue++ / divisor; }

    int exchange(int value) { return (int) Handles.INT.getAndSet(this, value); }

    Cell nextOrSelf() { return next != null ? next : this; }

    Cell plus(Cell other) { return new Cell(tag + other.tag); }

    Cell copy() {
        try {
            return (Cell) clone();
        } catch (CloneNotSupportedException cause) {
            throw new AssertionError(cause);
        }
    }
}
