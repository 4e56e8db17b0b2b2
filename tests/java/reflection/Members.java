import java.io.IOException;
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;

/** Fields, methods, constructors and record components, with their signatures and annotations. */
public class Members {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Note {
        String value() default "none";
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Numbers {
        int small();
        long large();
        float single();
        double twice();
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Typed {}

    @Note("class")
    abstract static class Sample<T extends Number> implements @Typed Comparable<Sample<T>> {
        static int initialized = report();
        private volatile long zebra;
        @Note public transient List<@Typed T> apple;
        protected static final byte MANGO = 1;
        int[][] banana;

        @Note("constructor") Sample(@Note("parameter") T first, int second) throws IOException {}
        public Sample() {}

        @Numbers(small = -1, large = 1L << 40, single = 0.5f, twice = -0.25)
        public abstract <U extends Exception> @Typed T apply(U cause, String... rest) throws U, IOException;
        private static synchronized native void outside(long wide, double wider, char narrow);
        public int compareTo(Sample<T> other) { return 0; }
    }

    record Pair<T>(@Note("left") @Typed T left, int[] right) {}

    static int report() {
        System.out.println("reflection must not initialise a class");
        return 0;
    }

    static void print(Executable[] executables) {
        Arrays.sort(executables, Comparator.comparing(Executable::toString));
        for (Executable executable : executables) {
            System.out.println(executable.toGenericString() + " " + executable.getModifiers());
            System.out.println("  " + Arrays.toString(executable.getExceptionTypes())
                    + Arrays.deepToString(executable.getParameterAnnotations()) + executable.getAnnotation(Note.class)
                    + " " + executable.getAnnotatedReturnType());
        }
    }

    public static void main(String[] args) throws Exception {
        for (Field field : Sample.class.getDeclaredFields()) {
            System.out.println(field.toGenericString() + Arrays.toString(field.getAnnotations()) + field.getAnnotatedType());
        }
        print(Sample.class.getDeclaredMethods());
        print(Sample.class.getDeclaredConstructors());
        Attempt.show("public fields", Sample.class::getFields);
        Attempt.show("public constructors", Sample.class::getConstructors);
        Attempt.show("class annotations", Sample.class::getAnnotations);
        Attempt.show("annotated interfaces", Sample.class::getAnnotatedInterfaces);
        Attempt.show("default", Note.class.getMethod("value")::getDefaultValue);
        Numbers numbers = Sample.class.getMethod("apply", Exception.class, String[].class).getAnnotation(Numbers.class);
        Attempt.show("constants", () -> List.of(numbers.small(), numbers.large(), numbers.single(), numbers.twice()));

        for (RecordComponent component : Pair.class.getRecordComponents()) {
            System.out.println(Arrays.asList(component, component.getGenericSignature(), component.getAccessor(),
                    component.getAnnotation(Note.class), component.getAnnotatedType(), component.getDeclaringRecord()));
        }
        Attempt.show("named parameters", Pair.class.getDeclaredConstructors()[0]::getParameters);
        Attempt.show("unnamed parameters", Sample.class.getMethod("compareTo", Sample.class)::getParameters);
        Field left = Pair.class.getDeclaredField("left");
        left.setAccessible(true);
        Attempt.run("a record's field stays final", () -> left.set(new Pair<>(1, null), 2));

        for (Class<?> type : List.of(int.class, int[].class, Class.class)) {
            Attempt.show("hidden or absent fields of " + type, () -> Arrays.stream(type.getDeclaredFields())
                    .anyMatch(field -> Set.of("length", "record", "signers").contains(field.getName())));
        }
    }
}
