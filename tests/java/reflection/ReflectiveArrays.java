import java.lang.reflect.Array;
import java.util.List;

/** java.lang.reflect.Array: conversions, and which error comes first. */
public class ReflectiveArrays {
    static Object printable(Object value) { return value instanceof Character unit ? "char " + (int) unit : value; }

    public static void main(String[] args) {
        Object[] values = {true, (byte) -2, '\ufffe', (short) -4, -5, -6L << 40, 0.1f, 0.1, "text", null};
        for (Class<?> type : List.of(boolean.class, byte.class, char.class, short.class, int.class, long.class,
                float.class, double.class, Number.class)) {
            Object array = Array.newInstance(type, 3);
            for (int i = 0; i < values.length; i++) {
                Object value = values[i];
                Attempt.show(type + " set to value " + i, () -> {
                    Array.set(array, 1, value);
                    return new Object[] {printable(Array.get(array, 1)), printable(Array.get(array, 2))};
                });
                Attempt.run("  out of bounds", () -> Array.set(array, 3, value));
            }
            Attempt.show("getBoolean", () -> Array.getBoolean(array, 1));
            Attempt.show("getShort", () -> Array.getShort(array, 1));
            Attempt.show("getLong", () -> Array.getLong(array, 1));
            Attempt.show("getFloat", () -> Array.getFloat(array, 1));
            Attempt.show("getDouble", () -> Array.getDouble(array, 1));
            Attempt.show("getInt out of bounds", () -> Array.getInt(array, -1));
            Attempt.run("setByte", () -> Array.setByte(array, 0, (byte) -7));
            Attempt.run("setChar", () -> Array.setChar(array, 1, '\uff00'));
            Attempt.run("setFloat", () -> Array.setFloat(array, 2, 2.5f));
            for (int i = 0; i < Array.getLength(array); i++) System.out.println(printable(Array.get(array, i)));
        }
        Attempt.show("length of null", () -> Array.getLength(null));
        Attempt.show("length of a string", () -> Array.getLength("text"));
        Attempt.show("element of a string", () -> Array.get("text", 0));
        Attempt.show("of null", () -> Array.newInstance(null, 1));
        Attempt.show("of void", () -> Array.newInstance(void.class, 1));
        Attempt.show("negative", () -> Array.newInstance(void.class, -1));
        Attempt.show("matrix", () -> Array.newInstance(String[].class, 2, 3));
        Attempt.show("negative inner", () -> Array.newInstance(int.class, 0, -3));
        Attempt.show("no dimensions", () -> Array.newInstance(int.class, new int[0]));
        Attempt.show("255 dimensions", () -> Array.newInstance(int.class, new int[255]).getClass().getName().length());
        Attempt.show("256 dimensions", () -> Array.newInstance(int[].class, new int[255]));
    }
}
