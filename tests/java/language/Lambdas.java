import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;

/** Lambdas and every kind of method reference. */
public class Lambdas {
    private int offset = 5;

    LongUnaryOperator capturing(int a, double b, String c) {
        return x -> x * a + (long) b + c.length() + offset++;
    }

    static Runnable constant() {
        return () -> {};
    }

    public static void main(String[] args) throws Exception {
        Lambdas owner = new Lambdas();
        Function<String, Integer> unbound = String::length;
        Function<Integer, Long> widening = Long::valueOf;
        Supplier<String> bound = "text"::toUpperCase;
        Function<String, StringBuilder> constructor = StringBuilder::new;
        IntFunction<int[]> arrays = int[]::new;
        BiFunction<String, Object, String> varargs = String::format;
        Digest digest = new Digest("calls");
        for (int i = 0; i < 10000; i++) {
            digest.add(owner.capturing(i, i / 2.0, "abc").applyAsLong(i));
            digest.add(unbound.andThen(widening).apply("four") + arrays.apply(i % 4).length);
        }
        digest.print();
        System.out.println(constructor.apply(bound.get()).reverse() + varargs.apply(" %03d", 7));
        System.out.println((constant() == constant()) + " " + bound.getClass().isHidden());

        var bytes = new ByteArrayOutputStream();
        int captured = args.length + 42;
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeObject((Supplier<Integer> & Serializable) () -> captured);
        }
        Object copy = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        System.out.println(((Supplier<?>) copy).get());
        try {
            unbound.andThen(n -> 1 / n).apply("");
        } catch (ArithmeticException e) {
            e.printStackTrace(System.out);
        }
    }
}
