// flags: -Xbatch
import java.lang.ref.WeakReference;
import java.util.function.IntUnaryOperator;

/** Compiled code keeps no class alive, whether it is that class's own or has inlined it. */
public class CompiledUnloading {
    public static class Plugin implements IntUnaryOperator {
        static int calls;

        @Override
        public int applyAsInt(int value) { return value * 31 + ++calls; }
    }

    static class Definer extends ClassLoader {
        Class<?> define(byte[] file) { return defineClass(null, file, 0, file.length); }
    }

    static int drive(IntUnaryOperator plugin) {
        int value = 0;
        for (int call = 0; call < 20_000; call++) value = plugin.applyAsInt(value);
        return value;
    }

    static WeakReference<Class<?>> useOnce(byte[] file, Digest digest) throws Exception {
        Class<?> type = new Definer().define(file);
        digest.add(drive((IntUnaryOperator) type.getConstructor().newInstance()));
        return new WeakReference<>(type);
    }

    public static void main(String[] args) throws Exception {
        byte[] file = CompiledUnloading.class.getResourceAsStream("CompiledUnloading$Plugin.class").readAllBytes();
        Digest digest = new Digest("results");
        int kept = 0;
        for (int round = 0; round < 12; round++) {
            WeakReference<Class<?>> type = useOnce(file, digest);
            System.gc();
            kept += type.get() != null ? 1 : 0;
        }
        digest.print();
        System.out.println("kept: " + kept);
    }
}
