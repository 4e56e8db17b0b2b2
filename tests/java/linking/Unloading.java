import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.function.Supplier;

/** Whatever can still reach a class keeps its loader, and nothing else does (JLS 12.7). */
public class Unloading {
    interface Hold { Object on(Class<?> type) throws Throwable; }

    static Object held;

    static TextLoader newLoader() {
        return new TextLoader().add("public T").add("public A implements java/util/function/Supplier", "public get()*",
                "public static s(LT;)%", "public static fail()* = make java/lang/Exception; areturn");
    }

    static WeakReference<ClassLoader> hold(Hold hold) throws Throwable {
        TextLoader loader = newLoader();
        held = hold.on(Class.forName("A", true, loader));
        return new WeakReference<>(loader);
    }

    static void check(String label, Hold hold) throws Throwable {
        WeakReference<ClassLoader> loader = hold(hold);
        System.gc();
        boolean isKept = loader.get() != null;
        held = null;
        System.gc();
        System.out.println(label + ": kept " + isKept + ", then " + (loader.get() != null));
    }

    /** One call site meets class after class; ids and addresses of unloaded ones are used again. */
    static void reuse() throws Throwable {
        Digest digest = new Digest("reuse");
        for (int round = 0; round < 60; round++) {
            boolean isSupplier = round % 3 != 0;
            Class<?> type = new TextLoader()
                    .add("public C" + round + (isSupplier ? " implements java/util/function/Supplier" : ""), "public get()*")
                    .loadClass("C" + round);
            Object instance = type.getConstructor().newInstance();
            for (int call = 0; call < 300; call++) digest.add(instance instanceof Supplier<?> each ? each.get().hashCode() : 0);
            if (round % 2 == 0) System.gc();
        }
        digest.print();
    }

    /** A constraint binds the survivor only to classes that are still there. */
    static void constraint() throws Throwable {
        TextLoader parent = newLoader();
        new TextLoader("child", parent).add("public T").load("T").probe("aconst_null; invokestatic A.s(LT;)%");
        System.gc();
        parent.load("T");
    }

    public static void main(String[] args) throws Throwable {
        check("nothing", type -> ((Supplier<?>) type.getConstructor().newInstance()).get());
        check("class", type -> type);
        check("instance", type -> type.getConstructor().newInstance());
        check("empty array", type -> Array.newInstance(type, 0, 0));
        check("method", type -> type.getMethod("get"));
        check("backtrace", type -> type.getMethod("fail").invoke(null));
        check("trace elements", type -> ((Throwable) type.getMethod("fail").invoke(null)).getStackTrace());
        check("module", Class::getModule);
        check("initiating loader", type -> {
            ClassLoader[] delegate = {type.getClassLoader()};
            ClassLoader loader = new ClassLoader(null) {
                @Override
                protected Class<?> findClass(String name) throws ClassNotFoundException { return delegate[0].loadClass(name); }
            };
            Class.forName("A", false, loader);
            delegate[0] = null;
            return loader;
        });
        check("handle", type -> {
            MethodHandle handle = MethodHandles.publicLookup().findStatic(type, "fail", MethodType.methodType(Object.class));
            handle.invoke();
            return handle;
        });
        check("inflated reflection", type -> {
            var method = type.getMethod("fail");
            for (int call = 0; call < 40; call++) method.invoke(null);
            return null;
        });
        reuse();
        constraint();
    }
}
