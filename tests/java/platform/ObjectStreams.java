import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Serialization and proxies, which lean on reflection's order, generated accessors and the caller's loader. */
public class ObjectStreams {
    static class Plain {
        int fromConstructor = 7;
    }

    static class Child extends Plain implements Serializable {
        static { System.out.println("Child is initialised"); }

        private final long own = System.getProperty("absent", "abc").length();
        transient String lost = "lost";
        char[] letters = {'a', 'b'};

        @Override
        public String toString() { return fromConstructor + " " + own + " " + lost + " " + Arrays.toString(letters); }
    }

    record Point(int x, List<String> names) implements Serializable {}

    interface Greeter {
        String name();

        default String greet() { return "hello " + name(); }
    }

    record Handler(String name) implements InvocationHandler, Serializable {
        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            if (method.getName().equals("hashCode")) throw new java.io.IOException("undeclared");
            return method.isDefault() ? InvocationHandler.invokeDefault(proxy, method, arguments) : name;
        }
    }

    static byte[] write(Object value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        return bytes.toByteArray();
    }

    @SuppressWarnings("unchecked")
    static <T> T copy(T value) throws Exception {
        return (T) new ObjectInputStream(new ByteArrayInputStream(write(value))).readObject();
    }

    public static void main(String[] args) throws Exception {
        for (Class<?> type : List.of(Child.class, Plain[][].class, int[].class, Thread.State.class)) {
            System.out.println(ObjectStreamClass.lookup(type));
        }
        for (Object value : List.of(new Child(), new Point(1, List.of("a")), new TreeMap<>(Comparator.reverseOrder()), int.class)) {
            System.out.println(copy(value) + " " + HexFormat.of().formatHex(write(value)));
        }
        String captured = "captured";
        System.out.println(copy((Supplier<String> & Serializable) () -> captured).get());
        System.out.println(Arrays.toString(copy(new IllegalStateException("thrown")).getStackTrace()));
        Attempt.show("not serializable", () -> copy(new Plain()));

        var proxy = (Greeter) Proxy.newProxyInstance(Greeter.class.getClassLoader(), new Class<?>[] {Greeter.class}, new Handler("proxy"));
        System.out.println(copy(proxy).greet());
        Attempt.show("undeclared", proxy::hashCode);
    }
}
