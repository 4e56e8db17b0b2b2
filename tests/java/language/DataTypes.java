import java.util.EnumSet;
import java.util.List;

/** Records, sealed types, enums, and the switches, patterns and concatenation that go with them. */
public class DataTypes {
    sealed interface Expression permits Number, Binary {}

    record Number(long value) implements Expression {
        Number {
            if (value < 0) throw new IllegalArgumentException("negative: " + value);
        }
    }

    record Binary(Operator operator, Expression left, Expression right) implements Expression {}

    record Mixed(boolean z, char c, float f, double d, String s) {}

    enum Operator {
        PLUS,
        TIMES {
            @Override
            public String toString() {
                return "*";
            }
        }
    }

    static long evaluate(Expression expression) {
        if (!(expression instanceof Binary binary)) return ((Number) expression).value();
        return switch (binary.operator()) {
            case PLUS -> evaluate(binary.left()) + evaluate(binary.right());
            case TIMES -> evaluate(binary.left()) * evaluate(binary.right());
        };
    }

    static int classify(String word) {
        return switch (word) {
            case "Aa" -> 1;
            case "BB" -> 2;  // The same hash code.
            default -> word.length();
        };
    }

    public static void main(String[] args) {
        Digest digest = new Digest("values");
        for (int i = 0; i < 5000; i++) {
            digest.add(evaluate(new Binary(Operator.values()[i % 2], new Number(i), new Number(7))));
            digest.add(new Number(i).hashCode() + classify(i % 3 == 0 ? "BB" : "n" + i));
            digest.add(new Number(i % 4).equals(new Number(1)));
        }
        digest.print();
        System.out.println(new Binary(Operator.valueOf("TIMES"), new Number(1), null));
        System.out.println(EnumSet.allOf(Operator.class));
        Mixed mixed = new Mixed(true, 'é', -0f, Double.NaN, null);
        System.out.println(mixed.hashCode() + " " + mixed.equals(new Mixed(true, 'é', -0f, Double.NaN, null)));
        System.out.println(mixed + "\u0001 €" + mixed.c() + mixed.f() + (byte) -1 + Long.MIN_VALUE + mixed.s());
        System.out.println(List.of(Expression.class.getPermittedSubclasses()));
        System.out.println(List.of(Mixed.class.getRecordComponents()));
        try {
            new Number(-1);
        } catch (IllegalArgumentException e) {
            System.out.println(e);
        }
    }
}
