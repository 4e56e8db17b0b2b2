package jdk.internal.vm;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.StringConcatFactory;
import java.lang.runtime.ObjectMethods;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.*;
import java.util.regex.Pattern;
import java.util.stream.*;

/**
 * Runs just before the boot snapshot is taken, so that the classes it initialises, the call sites it links in the
 * library and the method-handle forms it generates are ready in every run. It may use nothing that belongs to one
 * process: no file, thread, clock, random number, default locale or default charset.
 */
final class WarmUp {
    private static final Class<?>[] VALUE_TYPES = {
        String.class, int.class, long.class, char.class, boolean.class, double.class, float.class, Object.class
    };

    private enum Colour { RED, GREEN }

    private record Mixed(String text, int small, long large, double real, boolean flag, List<String> list) {}

    private record Pair(Object first, Object second) {}

    private WarmUp() {}

    static void run() throws Throwable {
        lambdas("text", 1, 2L, 3.0, true);
        concatenation();
        records();
        handles();
        streams(List.of("pear", "fig", "apple", "fig"));
        primitiveStreams();
        functions();
        patterns();
        numbers();
        concurrency();
    }

    private static void use(Object... values) {
        Objects.requireNonNull(values);
    }

    /** One form serves all lambdas that capture the same kinds of value. */
    private static void lambdas(Object a, int i, long l, double d, boolean z) {
        Object b = a.toString();
        Object c = b.toString();
        Object e = c.toString();
        Object f = e.toString();
        int j = i + 1;
        Runnable[] shapes = {
            () -> use(), () -> use(a), () -> use(a, b), () -> use(a, b, c), () -> use(a, b, c, e),
            () -> use(a, b, c, e, f), () -> use(i), () -> use(i, j), () -> use(l), () -> use(d), () -> use(z),
            () -> use(a, i), () -> use(i, a), () -> use(a, l), () -> use(l, a), () -> use(a, d), () -> use(a, z),
            () -> use(a, b, i), () -> use(a, i, b), () -> use(a, i, j), () -> use(a, b, l), () -> use(a, b, z),
            () -> use(a, b, c, i), (Runnable & java.io.Serializable) () -> use(a),
        };
        for (Runnable shape : shapes) {
            shape.run();
        }
        Supplier<List<String>> constructor = ArrayList::new;
        Function<List<String>, Integer> interfaceMethod = List::size;
        ToIntFunction<String> virtualMethod = String::length;
        IntFunction<String[]> array = String[]::new;
        use(interfaceMethod.apply(constructor.get()), virtualMethod.applyAsInt(""), array.apply(0));
    }

    /** Every pair of kinds, and longer runs of the three commonest. */
    private static void concatenation() throws Throwable {
        for (Class<?> first : VALUE_TYPES) {
            concatenate(first);
            for (Class<?> second : VALUE_TYPES) {
                concatenate(first, second);
            }
        }
        for (int pattern = 0; pattern < 27; pattern++) {
            concatenate(VALUE_TYPES[pattern % 3], VALUE_TYPES[pattern / 3 % 3], VALUE_TYPES[pattern / 9]);
        }
        for (int length = 4; length <= 8; length++) {
            Class<?>[] types = new Class<?>[length];
            Arrays.fill(types, String.class);
            concatenate(types);
            for (int position = 0; length <= 5 && position < length; position++) {
                types[position] = int.class;
                concatenate(types);
                types[position] = String.class;
            }
        }
        String text = Colour.RED.name();
        int number = text.length();
        use("<" + text, text + number, "<" + number + ">", text + ":" + text, text + ":" + number + ":" + text);
        // The form that enters a call site depends only on the kinds of its arguments.
        long large = number;
        double real = number;
        use("" + large, "" + real, text + large, text + real, large + text, real + text, number + text);
        use("" + number + number, "" + number + large, "" + large + number, "" + large + large, "" + real + real);
        use(text + text + number, text + number + number, number + text + text, number + text + number);
        use(text + text + large, text + large + text, "" + number + number + number, "" + number + number + text);
        use(text + text + text + text, text + text + text + number, text + number + text + number);
        use(text + text + text + text + text, text + text + text + text + text + text);
    }

    private static void concatenate(Class<?>... types) throws Throwable {
        MethodType type = MethodType.methodType(String.class, types);
        for (String recipe : List.of("\1".repeat(types.length), "<\1".repeat(types.length) + ">")) {
            use(StringConcatFactory.makeConcatWithConstants(MethodHandles.lookup(), "concat", type, recipe));
        }
    }

    private static void records() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle text = lookup.findGetter(Mixed.class, "text", String.class);
        MethodHandle small = lookup.findGetter(Mixed.class, "small", int.class);
        // Calling these would read the default locale.
        for (int count = 1; count <= 6; count++) {
            for (int position = -1; position < count; position++) {
                MethodHandle[] getters = new MethodHandle[count];
                for (int index = 0; index < count; index++) {
                    getters[index] = index == position ? small : text;
                }
                String names = String.join(";", Collections.nCopies(count, "a"));
                use(ObjectMethods.bootstrap(lookup, "toString", MethodHandle.class, Mixed.class, names, getters));
            }
        }
        Mixed mixed = new Mixed("a", 1, 2, 3, true, List.of());
        Pair pair = new Pair(mixed, "b");
        use(pair.hashCode(), pair.equals(new Pair(new Mixed("a", 1, 2, 3, true, List.of()), "b")));
    }

    private static void handles() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle length = lookup.findVirtual(String.class, "length", MethodType.methodType(int.class));
        MethodHandle valueOf =
                lookup.findStatic(String.class, "valueOf", MethodType.methodType(String.class, Object.class));
        MethodHandle builder = lookup.findConstructor(StringBuilder.class, MethodType.methodType(void.class));
        use((int) length.invokeExact("a"), length.invoke("a"), length.bindTo("a").invoke(), builder.invoke());
        use(valueOf.invokeWithArguments(1), MethodHandles.filterReturnValue(valueOf, length).invoke("a"));
        use(MethodHandles.dropArguments(MethodHandles.constant(Object.class, "a"), 0, Object.class).invoke("b"));
        use(lookup.findGetter(Pair.class, "first", Object.class).invoke(new Pair(1, 2)));
    }

    private static void streams(List<String> words) {
        List<Collector<String, ?, ?>> collectors = List.of(
                Collectors.toList(), Collectors.toSet(), Collectors.toUnmodifiableList(),
                Collectors.toUnmodifiableSet(),
                Collectors.toCollection(TreeSet::new), Collectors.counting(), Collectors.summingInt(String::length),
                Collectors.summingLong(String::length), Collectors.summingDouble(String::length),
                Collectors.averagingInt(String::length), Collectors.averagingDouble(String::length),
                Collectors.summarizingInt(String::length), Collectors.groupingBy(String::length),
                Collectors.partitioningBy(String::isEmpty), Collectors.mapping(String::trim, Collectors.joining()),
                Collectors.mapping(String::trim, Collectors.joining(",")), Collectors.maxBy(String::compareTo),
                Collectors.minBy(String::compareTo), Collectors.reducing("", String::concat),
                Collectors.toMap(word -> new Object(), String::length),
                Collectors.toMap(String::length, word -> word, String::concat),
                Collectors.collectingAndThen(Collectors.toList(), List::size));
        for (Collector<String, ?, ?> collector : collectors) {
            use(words.stream().collect(collector));
        }
        use(words.stream().filter(word -> !word.isEmpty()).map(String::trim).distinct().sorted().toList());
        use(words.stream().flatMap(Stream::of).skip(1).limit(2).toArray(), words.stream().count());
        use(words.stream().findFirst(), words.stream().findAny(), words.stream().anyMatch(String::isEmpty));
        use(words.stream().max(String::compareTo), words.stream().reduce("", String::concat));
        use(Stream.concat(words.stream(), Stream.empty()).iterator().next(), new ArrayDeque<>(words));
        words.stream().forEach(WarmUp::use);
    }

    private static void primitiveStreams() {
        use(IntStream.range(0, 3).sum(), IntStream.rangeClosed(0, 3).max(), IntStream.of(1).min());
        use(IntStream.range(0, 3).boxed().toList(), IntStream.of(1, 2).toArray(), IntStream.of(1).average());
        use(IntStream.of(1).anyMatch(value -> value > 0), IntStream.of(1).summaryStatistics(), "a".chars().count());
        use(LongStream.range(0, 3).sum(), LongStream.of(1).max(), LongStream.of(1).boxed().toList());
        use(DoubleStream.of(1).sum(), DoubleStream.of(1).max(), DoubleStream.of(1).average());
    }

    private static void functions() {
        use(Comparator.comparing(String::trim).thenComparing(String::trim).thenComparingInt(String::length).reversed());
        use(Comparator.comparing(String::trim, Comparator.reverseOrder()), Comparator.comparingLong(String::length));
        use(Comparator.comparingDouble(String::length), Comparator.naturalOrder(), EnumSet.allOf(Colour.class));
        use(Map.Entry.<String, String>comparingByKey(), Map.Entry.<String, String>comparingByValue());
        use(Function.identity().andThen(Function.identity()).compose(Function.identity()), UnaryOperator.identity());
        use(Predicate.not(String::isEmpty).and(String::isBlank).or(String::isBlank));
    }

    private static void patterns() {
        use(Pattern.compile("(\\w+)\\s*[a-z0-9_.\\-]+[^,]*\\d?.\\S\\W\\D|\\p{Alpha}\\p{L}\\b").matcher("a b").find());
        use(Pattern.compile("(?is)[a-f]x.[\\u0100-\\u0200&&[^q]]").matcher("A").matches(), "a,b".split("\\s*,"));
        use("a b".replaceAll("(\\s)", "$1"), "A".toLowerCase(Locale.ROOT));
        use(new String("\u00e9\u4e00".getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1));
    }

    private static void numbers() {
        use(Long.valueOf(1), Short.valueOf((short) 1), Byte.valueOf((byte) 1), Character.valueOf('a'));
        use(Character.isLetter('\u0100'), new java.math.BigDecimal("1.5").add(java.math.BigDecimal.TEN).toString());
        use(java.time.Duration.ofSeconds(1), java.time.LocalDate.of(2000, 1, 1), java.time.Instant.EPOCH);
        use(java.util.concurrent.TimeUnit.SECONDS, java.util.jar.Attributes.Name.MAIN_CLASS);
    }

    /** These link var handles. */
    private static void concurrency() throws Exception {
        use(new AtomicBoolean().compareAndSet(false, true), new AtomicReference<>().compareAndSet(null, ""));
        use(new AtomicReference<>().getAndSet(""), new AtomicReferenceArray<>(1).compareAndSet(0, null, ""));
        use(new ConcurrentLinkedQueue<>(List.of(1)).poll(), new ConcurrentSkipListMap<>().isEmpty());
        FutureTask<Integer> task = new FutureTask<>(() -> 1);
        task.run();
        use(task.get());
    }
}
