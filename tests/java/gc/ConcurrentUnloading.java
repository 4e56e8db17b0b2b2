// flags: -Xmx256m
// flags: -Xmx256m -XX:+UseG1GC
// dewar-flags: -XX:+ExplicitGCInvokesConcurrent -XX:+VerifyHeap
// Stress would end the cycles with full collections.
// modes: default int

import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.*;

/** A concurrent cycle unloads the classes of dead loaders, and no others, whenever the program takes hold of them. */
public class ConcurrentUnloading {
    interface Hold {
        Object take(Class<?> type) throws Exception;
    }

    static Class<?> define() throws Exception {
        return Class.forName("Guest", true, new TextLoader().add("public Guest", "public static own:*"));
    }

    static Object instance(Class<?> type) throws Exception {
        Object made = sun.reflect.ReflectionFactory.getReflectionFactory()
                .newConstructorForSerialization(type, Object.class.getConstructor()).newInstance();
        type.getField("own").set(null, made);
        return made;
    }

    static int survivors(List<WeakReference<Class<?>>> types) {
        for (int cycle = 0; cycle < 3; cycle++) System.gc();
        return (int) types.stream().filter(type -> !type.refersTo(null)).count();
    }

    // The classes are old, and held only weakly, by the time that the program takes them up again amid cycles.
    static void check(String name, Hold hold) throws Exception {
        List<Class<?>> strong = new ArrayList<>();
        for (int count = 0; count < 12; count++) strong.add(define());
        System.gc();
        List<WeakReference<Class<?>>> types = new ArrayList<>();
        List<Object> held = new ArrayList<>();
        Thread cycles = new Thread(() -> survivors(List.of()));
        cycles.start();
        while (!strong.isEmpty()) {
            held.add(hold.take(strong.get(0)));
            types.add(new WeakReference<>(strong.remove(0)));
            Thread.sleep(1);
        }
        cycles.join();
        int whileHeld = survivors(types);
        held.clear();
        System.out.println(name + ": " + whileHeld + " then " + survivors(types));
    }

    public static void main(String[] arguments) throws Exception {
        check("instance", ConcurrentUnloading::instance);
        check("large array", type -> Array.newInstance(type, 600_000));
        check("loader", Class::getClassLoader);
    }
}
