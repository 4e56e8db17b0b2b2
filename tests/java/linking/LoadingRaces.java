import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Threads that load, define, link and resolve the same class at once agree on one outcome. */
public class LoadingRaces {
    static final int THREADS = 4;
    static final int ROUNDS = 40;
    static final ExecutorService POOL = Executors.newFixedThreadPool(THREADS);

    static class Parallel extends ClassLoader {
        static { registerAsParallelCapable(); }

        final CyclicBarrier inside = new CyclicBarrier(THREADS);

        Parallel() { super("parallel", null); }

        Class<?> define(byte[] file) { return defineClass(null, file, 0, file.length); }

        /** Passes only if the VM lets all the threads in together. */
        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.equals("Shared")) return super.loadClass(name, resolve);
            try {
                inside.await();
                return define(SHARED);
            } catch (LinkageError duplicate) {
                return findLoadedClass(name);
            } catch (Exception broken) {
                throw new AssertionError(broken);
            }
        }
    }

    static final byte[] SHARED = new ClassText("public Shared").bytes();

    /** How many threads had each outcome. */
    static String race(Attempt.Expression action) throws Exception {
        CyclicBarrier start = new CyclicBarrier(THREADS);
        Callable<String> task = () -> {
            start.await();
            return TextLoader.outcome(action);
        };
        TreeMap<String, Integer> counts = new TreeMap<>();
        for (Future<String> result : POOL.invokeAll(Collections.nCopies(THREADS, task))) counts.merge(result.get(), 1, Integer::sum);
        return counts.toString();
    }

    static void repeat(String label, Callable<String> round) throws Exception {
        java.util.Set<String> outcomes = new java.util.TreeSet<>();
        for (int index = 0; index < ROUNDS; index++) outcomes.add(round.call());
        System.out.println(label + ": " + outcomes);
    }

    public static final AtomicInteger INITIALISATIONS = new AtomicInteger();

    public static void count() { INITIALISATIONS.incrementAndGet(); }

    public static void main(String[] args) throws Exception {
        repeat("define", () -> {
            Parallel loader = new Parallel();
            return race(() -> loader.define(SHARED));
        });
        repeat("parallel", () -> {
            Parallel loader = new Parallel();
            return race(() -> Class.forName("Shared", true, loader));
        });
        repeat("serial", () -> {
            AtomicInteger requests = new AtomicInteger();
            ClassLoader loader = new ClassLoader(null) {
                @Override
                public Class<?> loadClass(String name) throws ClassNotFoundException {
                    if (!name.equals("Shared")) return super.loadClass(name);
                    if (Thread.holdsLock(this)) requests.incrementAndGet();
                    return defineClass(name, SHARED, 0, SHARED.length);
                }
            };
            return race(() -> Class.forName("Shared", true, loader)) + " after " + requests;
        });
        repeat("initialise", () -> {
            TextLoader loader = new TextLoader().add("public A", "static <clinit>()V = invokestatic LoadingRaces.count()V; return")
                    .add("public B extends A", "public static s()%").add("public C", "public static run()* = invokestatic B.s()%; areturn");
            return race(() -> loader.call("C", "run")) + " after " + INITIALISATIONS.getAndSet(0);
        });
        repeat("circular", () -> {
            TextLoader loader = new TextLoader().add("public A extends B").add("public B extends A");
            return race(() -> Class.forName("A", true, loader));
        });
        List<String> unused = List.of("java.util.zip.Adler32", "java.text.ChoiceFormat", "java.time.YearMonth", "java.net.IDN");
        for (String name : unused) System.out.println(race(() -> Class.forName(name, false, null)));
        POOL.shutdown();
    }
}
