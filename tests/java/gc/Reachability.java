import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;

/** Weak and phantom references, queues, cleaners and finalisers, each settled by one System.gc(). */
@SuppressWarnings("deprecation")
public class Reachability {
    static Object kept;
    static final BlockingQueue<Phoenix> risen = new LinkedBlockingQueue<>();
    static final AtomicInteger finalisations = new AtomicInteger();

    static class Phoenix implements Cloneable {
        final int[] payload = {42};

        @Override
        protected void finalize() {
            finalisations.incrementAndGet();
            risen.add(this);
            throw new IllegalStateException("ignored");
        }
    }

    static void youngAndOld() throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        List<Reference<Object>> references = new ArrayList<>();
        Object[] objects = new Object[400];
        kept = objects;
        for (int i = 0; i < objects.length; i++) {
            if (i == 200) System.gc();  // The first half is old.
            objects[i] = i % 50 == 0 ? new byte[1 << 20] : new Object[] {objects};
            references.add(i % 2 == 0 ? new WeakReference<>(objects[i], queue) : new PhantomReference<>(objects[i], queue));
        }
        System.gc();
        System.out.println("cleared while reachable: " + references.stream().filter(r -> r.refersTo(null)).count());
        kept = objects = null;
        System.gc();
        System.out.println("cleared by one collection: " + references.stream().filter(r -> r.refersTo(null)).count());
        Set<Object> queued = new HashSet<>();
        while (queued.size() < references.size()) queued.add(queue.remove());
        System.out.println("each queued once: " + (queued.containsAll(references) && queue.poll() == null));
    }

    static void resurrection() throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        kept = new Phoenix();
        Reference<Object> weak = new WeakReference<>(kept), part = new WeakReference<>(((Phoenix) kept).payload);
        Reference<Object> phantom = new PhantomReference<>(kept, queue);
        kept = null;
        System.gc();
        kept = risen.take();
        System.out.println("risen with " + ((Phoenix) kept).payload[0] + ", weak cleared " + weak.refersTo(null) + " "
                + part.refersTo(null) + ", phantom cleared " + phantom.refersTo(null));
        kept = null;
        // The finaliser thread may hold the object a little longer.
        do System.gc(); while (queue.remove(10) == null);
        System.runFinalization();
        System.out.println("phantom cleared " + phantom.refersTo(null) + " after " + finalisations + " finalisation");
    }

    static void cleaner() throws Exception {
        CountDownLatch cleaned = new CountDownLatch(100);
        Cleaner cleaner = Cleaner.create();
        for (int i = 0; i < 100; i++) cleaner.register(new Object(), cleaned::countDown);
        System.gc();
        cleaned.await();
        System.out.println("all cleaned");
    }

    static String text(int number) { return new StringBuilder("interned ").append(number).toString(); }

    static void interned() {
        kept = text(1).intern();
        Reference<Object> held = new WeakReference<>(kept), dropped = new WeakReference<>(text(2).intern());
        System.gc();
        String again = text(2);
        System.out.println("interned: held " + held.refersTo(text(1).intern()) + ", dropped " + dropped.refersTo(null)
                + ", replaced " + (again.intern() == again));
    }

    public static void main(String[] args) throws Exception {
        youngAndOld();
        resurrection();
        cleaner();
        interned();
    }
}
