import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** instanceof and checkcast against classes, deep hierarchies, interfaces and arrays. */
public class TypeChecks {
    static class L1 {}
    static class L2 extends L1 {}
    static class L3 extends L2 implements Cloneable {}
    static class L4 extends L3 {}
    static class L5 extends L4 {}
    static class L6 extends L5 {}
    static class L7 extends L6 {}
    static class L8 extends L7 {}
    static class L9 extends L8 {}
    static class L10 extends L9 implements Serializable {}

    static boolean[] tests(Object o) {
        return new boolean[] {
            o instanceof Object, o instanceof String, o instanceof L2, o instanceof L9, o instanceof L10,
            o instanceof Cloneable, o instanceof Serializable, o instanceof Iterable, o instanceof int[],
            o instanceof Object[], o instanceof Object[][], o instanceof L2[], o instanceof L9[],
            o instanceof Cloneable[], o instanceof Iterable[],
        };
    }

    static Object cast(int kind, Object o) {
        switch (kind) {
            case 0: return (L9) o;
            case 1: return (Cloneable) o;
            case 2: return (Object[]) o;
            default: return (int[][]) o;
        }
    }

    public static void main(String[] args) {
        Object[] objects = {
            null, new Object(), "text", new L1(), new L8(), new L10(), new ArrayList<>(), new int[0], new long[0],
            new int[0][], new Object[0], new L1[0], new L10[0], new L3[0][], new List<?>[0],
        };
        for (int round = 0; round <= 500; round++) {
            boolean print = round % 500 == 0;
            for (Object o : objects) {
                StringBuilder line = new StringBuilder();
                for (boolean is : tests(o)) line.append(is ? 'y' : '-');
                for (int kind = 0; kind < 4; kind++) {
                    try {
                        line.append(cast(kind, print ? o : null) == o);
                    } catch (ClassCastException e) {
                        line.append("\n  ").append(e.getMessage());
                    }
                }
                if (print) System.out.println(line);
            }
        }
    }
}
