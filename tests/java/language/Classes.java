import java.util.ArrayList;
import java.util.List;

/** Inner classes, generics with their bridges and casts, boxing, and try-with-resources. */
public class Classes {
    private int secret = 1;

    class Inner {
        private int bump() {
            return secret++;
        }
    }

    static class Box<T> implements Cloneable {
        T value;

        T get() {
            return value;
        }

        @Override
        public Object clone() throws CloneNotSupportedException {
            return super.clone();
        }
    }

    static class TextBox extends Box<String> {
        @Override
        String get() {
            return "<" + value + ">";
        }
    }

    record Resource(String name) implements AutoCloseable {
        @Override
        public void close() {
            throw new IllegalStateException("closing " + name);
        }
    }

    static long sum(Number... numbers) {
        long sum = 0;
        for (Number number : numbers) sum += number.longValue();
        return sum;
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public static void main(String[] args) throws Exception {
        Inner inner = new Classes().new Inner();
        Digest digest = new Digest("boxes");
        for (int i = -300; i < 8000; i++) {
            int captured = i;
            Box<Integer> box = new Box<>() {
                @Override
                Integer get() {
                    return value + captured + inner.bump();
                }
            };
            box.value = i;
            box.value++;
            digest.add(sum(((Box<Integer>) box.clone()).get(), (byte) i, 2.5f * i, (long) i));
            digest.add((Object) i == (Object) i);
        }
        digest.print();

        Box<String> text = new TextBox();
        System.out.println(text.get());
        List<String> polluted = new ArrayList<>();
        ((List) polluted).add(1);
        try (var first = new Resource("first"); var second = new Resource("second")) {
            System.out.println(polluted.get(0));
        } catch (ClassCastException e) {
            System.out.println(e.getMessage() + " " + List.of(e.getSuppressed()));
        }
    }
}
