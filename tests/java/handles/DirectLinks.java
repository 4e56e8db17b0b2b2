import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.*;

/** Lambdas, concatenations and record methods that the VM links itself, beside those that it leaves to the library. */
public class DirectLinks {
    interface Wide { long apply(long a, double b, byte c, Object d); }

    interface Greeter {
        String NOTE = note("Greeter is initialised");
        String greet(String name);
        default String twice() { return greet("a") + greet("b"); }
        private String secret() { return "secret"; }
        static String plain() { return "plain"; }
        default Supplier<String> secretly() { return this::secret; }
    }

    interface Failing {
        int VALUE = Integer.parseInt("none");
        void run();
        default void other() {}
    }

    static class Late {
        static { note("Late is initialised"); }
        static int make() { return 5; }
        private Late() {}
        private String hidden(int i) { return "hidden" + i; }
    }

    static String note(String text) {
        System.out.println(text);
        return text;
    }

    static void show(String label, Supplier<?> action) {
        try {
            System.out.println(label + ": " + action.get());
        } catch (Throwable error) {
            String place = error instanceof Error ? "" : " at " + error.getStackTrace()[0].getMethodName();
            System.out.println(label + ": " + error + " / " + error.getCause() + place);
        }
    }

    static String describe(Object lambda) {
        Class<?> type = lambda.getClass();
        List<Member> members = new ArrayList<>(List.of(type.getDeclaredMethods()));
        members.addAll(List.of(type.getDeclaredFields()));
        members.addAll(List.of(type.getDeclaredConstructors()));
        return (type.toGenericString() + members + type.isSynthetic() + type.isHidden() + type.getNestHost()
                        + Arrays.toString(type.getInterfaces())
                        + (type.getProtectionDomain() == DirectLinks.class.getProtectionDomain()))
                .replaceAll("\\$\\d+/0x\\p{XDigit}+", "");
    }

    static Runnable constant() { return () -> {}; }

    static IntSupplier capturing(int i) { return () -> i; }

    @SuppressWarnings({"unchecked", "rawtypes"})
    static void lambdas(boolean z, byte b, char c, short s, int i, long l, float f, double d, int[] array) {
        Supplier<String> all = () -> "" + z + b + c + s + i + l + f + d + array[0];
        show("captures", () -> all.get() + describe(all) + describe(constant()));
        show("identity", () -> (constant() == constant()) + " " + (capturing(1) == capturing(1)));
        Wide wide = (w, x, y, o) -> w + (long) x + y + l + o.hashCode();
        show("wide", () -> wide.apply(1L << 40, 2.5, b, "a"));

        Function<Integer, Integer> unboxed = Math::abs;
        IntFunction<Object> boxed = Objects::requireNonNull;
        ToIntFunction<String> unboxedResult = Integer::valueOf;
        ToLongFunction<String> widened = String::length;
        ToIntFunction<String> genericResult = Map.of("a", 1)::get;
        Function<Character, Boolean> letters = Character::isLetter;
        Consumer<Long> dropped = Long::reverse;
        dropped.accept(l);
        show("conversions", () -> List.of(unboxed.apply(-3), boxed.apply(4), unboxedResult.applyAsInt("5"),
                widened.applyAsLong("six"), genericResult.applyAsInt("a"), letters.apply(c)));
        show("null to unbox", () -> unboxed.apply(null));
        show("wrong class", () -> ((Function) unboxed).apply("a"));

        Function<List<?>, Integer> size = List::size;
        Function<Runnable, Class<?>> ofObject = Runnable::getClass;
        Function<ArrayList<?>, Object> inherited = ArrayList::stream;
        Function<String, StringBuilder> construct = StringBuilder::new;
        Function<int[], int[]> copy = int[]::clone;
        Function<Object[], List<Object>> variable = Arrays::asList;
        Supplier<MethodHandles.Lookup> sensitive = MethodHandles::lookup;
        show("kinds", () -> List.of(size.apply(List.of(1)), ofObject.apply(new Thread()), construct.apply("x"),
                inherited.apply(new ArrayList<>()) != null, copy.apply(array)[0], variable.apply(new Object[] {1, 2}),
                sensitive.get().lookupClass().getPackageName()));
        show("null receiver", () -> size.apply(null));

        IntSupplier late = Late::make;
        Supplier<Late> privateConstructor = Late::new;
        BiFunction<Late, Integer, String> privateMethod = Late::hidden;
        note("Late is linked to");
        show("nestmates", () -> late.getAsInt() + privateMethod.apply(privateConstructor.get(), 1));
        Greeter greeter = name -> "<" + name + ">";
        Supplier<String> plain = Greeter::plain;
        show("interfaces", () -> greeter.twice() + greeter.secretly().get() + plain.get());
        show("failing interface", () -> (Failing) () -> {});
    }

    record Noisy(String text) {
        @Override
        public String toString() {
            note("toString of " + text);
            return Objects.requireNonNull(text, "no text").isEmpty() ? null : text;
        }
    }

    static void concatenations(boolean z, byte b, char c, short s, int i, long l, float f, double d,
            String t, Object o) {
        note(z + "," + b + "," + c + "," + s + "," + i + "," + l + "," + f + "," + d + "," + t + "," + o);
        note("<" + z + b + c + s + i + l + f + d + t + o + ">");
        for (String text : List.of("" + z, "" + b, "" + c, "" + s, "" + i, "" + l, "" + f, "" + d, "" + t,
                "" + o, "a" + t, t + "b", t + o, "a" + i, l + "b", t + c,
                "\u4e00" + t + "\0\ud83d\ude00", "\1" + t + "\2", "a" + f + "b")) {
            System.out.print(text + "|");
        }
        note(("" + z == String.valueOf(z)) + " " + ("" + t == t) + " " + (t + "" + t).length());
    }

    record Empty() {}

    record Whole(boolean z, byte b, char c, short s, int i, long l, float f, double d, String t, List<Empty> list) {}

    record Two(Object first, Object second) {}

    static final class Watched {
        final String name;
        Watched(String name) { this.name = name; }
        @Override public boolean equals(Object other) { return note("equals of " + name) != null; }
        @Override public int hashCode() { return note("hashCode of " + name).length(); }
        @Override public String toString() { return note("toString of " + name).endsWith("b") ? null : name; }
    }

    /** Component number `odd` differs. */
    static Whole whole(int odd) {
        return new Whole(odd == 0, (byte) (odd == 1 ? -1 : 1), odd == 2 ? '\u20ac' : 'c', (short) (odd == 3 ? -3 : 3),
                odd == 4 ? -4 : 4, odd == 5 ? 5L << 32 : 0, odd == 6 ? -0f : 0f, odd == 7 ? 1 : Double.NaN,
                odd == 8 ? null : new String("t"), odd == 9 ? List.of(new Empty()) : List.of());
    }

    static void records() {
        for (int odd = 0; odd <= 10; odd++) {
            Whole whole = whole(odd);
            note(whole + " " + whole.hashCode() + " " + whole.equals(whole(10)) + " " + whole(10).equals(whole));
        }
        Empty empty = new Empty();
        note(empty + " " + empty.hashCode() + empty.equals(new Empty()) + empty.equals(null) + empty.equals(whole(0)));
        Two two = new Two(new Watched("a"), new Watched("b"));
        note(two.toString() + two.hashCode() + two.equals(two) + two.equals(new Two(1, 2)));
        show("failing component", () -> new Two(1, new Noisy(null)).toString());
        long sum = 0;
        for (int i = 0; i < 30_000; i++) sum += whole(i % 11).hashCode() + (whole(i % 11).equals(whole(i % 7)) ? 1 : 0);
        System.out.println(sum);
    }

    public static void main(String[] arguments) {
        lambdas(true, (byte) -1, 'c', (short) -2, 3, 4L << 33, 5.5f, 6.25, new int[] {7});
        concatenations(true, (byte) -128, 'x', (short) -9, Integer.MIN_VALUE, Long.MIN_VALUE, 1e10f, -0.0,
                "text", List.of());
        concatenations(false, (byte) 0, '\u20ac', (short) 9, 0, 1, Float.NaN, 1e-9, "", "\u00e9");
        concatenations(false, (byte) 1, '\u00ff', (short) 1, 1, 1, 1, 1, null, null);
        records();
        show("order", () -> new Noisy("first") + "-" + new Noisy("") + new Noisy("third"));
        show("failure", () -> new Noisy("first") + "-" + new Noisy(null) + new Noisy("third"));

        String piece = new StringBuilder("a piece of").append(" a recipe").toString();
        note("a piece of a recipe" + arguments.length);
        note("interned afresh: " + (piece.intern() == piece));

        long sum = 0;
        for (int i = 0; i < 30_000; i++) sum += ("n" + i + (char) (i % 300) + capturing(i).getAsInt() + '.').hashCode();
        System.out.println(sum);
    }
}
