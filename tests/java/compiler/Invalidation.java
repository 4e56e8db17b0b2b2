// dewar-flags: -Xbatch
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.SwitchPoint;
import java.lang.invoke.VolatileCallSite;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;

/** An assumption breaks while frames that depend on it are live. Each case has classes of its own to make it of. */
public class Invalidation {
    static class A { int value() { return 1; } }
    static class LateA extends A { int value() { return 1000; } }
    static class B { int value() { return 1; } }
    static class LateB extends B { int value() { return 1000; } }
    static class C { int value() { return 1; } }
    static class LateC extends C { int value() { return 1000; } }
    static class D { int value() { return 1; } }
    static class LateD extends D { int value() { return 1000; } }
    static class E { int value() { return 1; } }
    static class LateE extends E { int value() { return 1000; } }
    static class F { int value() { return 1; } }
    static class LateF extends F { int value() { return 1000; } }
    static class G { boolean isLast() { return false; } }
    static class LateG extends G { boolean isLast() { return true; } }
    static class H { int value() { return 1; } }
    static class LateH extends H { int value() { return 1000; } }
    static class Leaf {}
    static class LateLeaf extends Leaf {}
    interface Sole { default int value() { return 1; } }
    static class Only implements Sole {}
    static class LateSole implements Sole { public int value() { return 1000; } }

    static Object current;
    static volatile G polled = new G();
    static String pending;
    static Runnable change;

    /** Too large and too rare to be inlined, so its callers wait for it to return. */
    static void perhapsChange() {
        if (pending != null) current = Warm.load("Invalidation$" + pending);
        if (change != null) change.run();
        pending = null;
        change = null;
    }

    static double realAfterChange(int i) {
        perhapsChange();
        return i / -8.0;
    }

    static Object objectAfterChange(int i) {
        perhapsChange();
        return new int[] {i};
    }

    static void throwAfterChange() {
        perhapsChange();
        throw new IllegalStateException();
    }

    static long keepsReal(int i) { return (long) (((A) current).value() + 16 * realAfterChange(i)) + ((A) current).value(); }

    static long keepsObject(int i) { return ((B) current).value() + ((int[]) objectAfterChange(i))[0] + ((B) current).value(); }

    static long catches(int i) {
        long sum = ((C) current).value() + i;
        try {
            if (i % 16 == 5) throwAfterChange();
        } catch (IllegalStateException expected) {
            sum += 10 * ((C) current).value();
        }
        return sum + ((C) current).value();
    }

    static synchronized long holdsLocks(Object lock) {
        long sum = ((D) current).value();
        synchronized (lock) {
            perhapsChange();
            sum += ((D) current).value() + (Thread.holdsLock(lock) ? 10 : 0);
        }
        return sum + (Thread.holdsLock(lock) ? 100 : 0);
    }

    static long recurses(int depth) {
        if (depth == 0) perhapsChange();
        return ((E) current).value() + (depth == 0 ? 0 : 3 * recurses(depth - 1)) + ((E) current).value();
    }

    static long loops(int changeAt) {
        long sum = 0;
        for (int i = 0; i < 8; i++) {
            if (i == changeAt) perhapsChange();
            sum = sum * 3 + ((F) current).value();
        }
        return sum;
    }

    static long asksInterface() {
        int before = ((Sole) current).value();
        perhapsChange();
        return before + ((Sole) current).value();
    }

    static long testsClass(Leaf leaf) {
        perhapsChange();
        Leaf[] array = (Leaf[]) java.lang.reflect.Array.newInstance(current.getClass(), 1);
        try {
            array[0] = leaf;
        } catch (ArrayStoreException refused) {
            return current instanceof Leaf ? -1 : -2;
        }
        return ((Leaf) current).getClass() == Leaf.class ? 1 : 2;
    }

    static long waits(CountDownLatch latch) {
        int before = ((H) current).value();
        try {
            latch.await();
        } catch (InterruptedException unexpected) {
            throw new AssertionError(unexpected);
        }
        return before + ((H) current).value();
    }

    static final MutableCallSite MUTABLE = new MutableCallSite(constant(1));
    static final VolatileCallSite VOLATILE = new VolatileCallSite(constant(2));
    static final SwitchPoint POINT = new SwitchPoint();
    static final MethodHandle BY_MUTABLE = MUTABLE.dynamicInvoker();
    static final MethodHandle BY_VOLATILE = VOLATILE.dynamicInvoker();
    static final MethodHandle BY_POINT = POINT.guardWithTest(constant(3), constant(3000));

    static MethodHandle constant(int value) { return MethodHandles.constant(int.class, value); }

    static long callsSites() {
        try {
            long before = (int) BY_MUTABLE.invokeExact() + (int) BY_VOLATILE.invokeExact() + (int) BY_POINT.invokeExact();
            perhapsChange();
            return before * 100_000 + (int) BY_MUTABLE.invokeExact() + (int) BY_VOLATILE.invokeExact() + (int) BY_POINT.invokeExact();
        } catch (Throwable unexpected) {
            throw new AssertionError(unexpected);
        }
    }

    static void afterLoading(String late, Object first, java.util.function.IntToLongFunction function) {
        current = first;
        Warm.up("before " + late, function);
        pending = late;
        System.out.println("  while loading: " + function.applyAsLong(5));
        Warm.up("  after", function);
    }

    static void afterChange(String label, Runnable action) {
        Warm.up(label, i -> callsSites());
        change = action;
        System.out.println("  while changing: " + callsSites());
    }

    static Thread printing(Supplier<Object> body) { return Threads.start(() -> System.out.println(body.get())); }

    public static void main(String[] args) throws InterruptedException {
        afterLoading("LateA", new A(), Invalidation::keepsReal);
        afterLoading("LateB", new B(), Invalidation::keepsObject);
        afterLoading("LateC", new C(), Invalidation::catches);
        afterLoading("LateD", new D(), i -> holdsLocks(new Object()) + (Thread.holdsLock(Invalidation.class) ? 1 : 0));
        afterLoading("LateE", new E(), i -> recurses(i & 7));
        afterLoading("LateF", new F(), i -> loops(i & 7));
        afterLoading("LateSole", new Only(), i -> asksInterface());
        afterLoading("LateLeaf", new Leaf(), i -> i % 64 == 5 || current.getClass() == Leaf.class ? testsClass(new Leaf()) : 0);

        CountDownLatch isSpinning = new CountDownLatch(1);
        Thread spinner = printing(() -> {
            for (long turns = 0; !polled.isLast(); turns++) {
                if (turns == 50_000) isSpinning.countDown();
            }
            return "a loop in another thread sees the new class";
        });
        isSpinning.await();
        Thread.sleep(10);
        polled = Warm.load("Invalidation$LateG");
        spinner.join();

        current = new H();
        Warm.up("before LateH", i -> waits(new CountDownLatch(0)));
        CountDownLatch latch = new CountDownLatch(1);
        Thread waiter = printing(() -> "  a parked thread: " + waits(latch));
        Threads.awaitState(waiter, Thread.State.WAITING);
        current = Warm.load("Invalidation$LateH");
        latch.countDown();
        waiter.join();

        afterChange("mutable site", () -> MUTABLE.setTarget(constant(10)));
        afterChange("volatile site", () -> VOLATILE.setTarget(constant(200)));
        afterChange("switch point", () -> SwitchPoint.invalidateAll(new SwitchPoint[] {POINT}));
        afterChange("mutable site again", () -> MUTABLE.setTarget(constant(20)));
    }
}
