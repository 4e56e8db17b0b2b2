import java.lang.invoke.*;
import java.util.function.*;

/** Each VarHandle access mode keeps the order, and the atomicity, that it promises. */
public class AccessModes {
    static class State {
        int x, y, first, second;
        long wideX, wideY;
        Object objectX, objectY;

        boolean sawNeitherStore() { return first == 0 && second == 0; }

        boolean sawFlagWithoutData() { return first == 1 && second == 0; }
    }

    static final VarHandle X = field("x", int.class), Y = field("y", int.class);
    static final VarHandle WIDE_X = field("wideX", long.class), WIDE_Y = field("wideY", long.class);
    static final VarHandle OBJECT_X = field("objectX", Object.class), OBJECT_Y = field("objectY", Object.class);
    static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);

    static VarHandle field(String name, Class<?> type) {
        try {
            return MethodHandles.lookup().findVarHandle(State.class, name, type);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** Both threads run `update`, which returns 1 if it found the variable as it was at first. Exactly one may. */
    static void oneWinner(String name, ToIntFunction<State> update) throws InterruptedException {
        Litmus.race(name, State::new, s -> s.first = update.applyAsInt(s), s -> s.second = update.applyAsInt(s),
                s -> s.first + s.second != 1);
    }

    /** `attempt` changes x from 0 to 1, and may fail for no reason. */
    static void oneWeakWinner(String name, Predicate<State> attempt) throws InterruptedException {
        oneWinner(name, s -> {
            while ((int) X.getVolatile(s) == 0) {
                if (attempt.test(s)) return 1;
            }
            return 0;
        });
    }

    static int ifZero(int found) { return found == 0 ? 1 : 0; }

    static void orders() throws InterruptedException {
        Litmus.race("setVolatile int", State::new,
                s -> { X.setVolatile(s, 1); s.first = (int) Y.getVolatile(s); },
                s -> { Y.setVolatile(s, 1); s.second = (int) X.getVolatile(s); }, State::sawNeitherStore);
        Litmus.race("setVolatile long", State::new,
                s -> { WIDE_X.setVolatile(s, 1L); s.first = (int) (long) WIDE_Y.getVolatile(s); },
                s -> { WIDE_Y.setVolatile(s, 1L); s.second = (int) (long) WIDE_X.getVolatile(s); }, State::sawNeitherStore);
        Litmus.race("setVolatile reference", State::new,
                s -> { OBJECT_X.setVolatile(s, (Object) s); s.first = OBJECT_Y.getVolatile(s) == null ? 0 : 1; },
                s -> { OBJECT_Y.setVolatile(s, (Object) s); s.second = OBJECT_X.getVolatile(s) == null ? 0 : 1; },
                State::sawNeitherStore);
        Litmus.race("fullFence", State::new,
                s -> { X.set(s, 1); VarHandle.fullFence(); s.first = (int) Y.get(s); },
                s -> { Y.set(s, 1); VarHandle.fullFence(); s.second = (int) X.get(s); }, State::sawNeitherStore);
        Litmus.race("compareAndSet as a fence", State::new,
                s -> { X.compareAndSet(s, 0, 1); s.first = (int) Y.getVolatile(s); },
                s -> { Y.compareAndSet(s, 0, 1); s.second = (int) X.getVolatile(s); }, State::sawNeitherStore);
        // The early load tempts a compiler to reuse it.
        Litmus.race("setRelease and getAcquire", State::new,
                s -> { s.y = 1; X.setRelease(s, 1); },
                s -> { int early = s.y; s.first = (int) X.getAcquire(s); s.second = s.y | early; }, State::sawFlagWithoutData);
        Litmus.race("releaseFence and acquireFence", State::new,
                s -> { s.y = 1; VarHandle.releaseFence(); s.x = 1; },
                s -> { int early = s.y; s.first = s.x; VarHandle.acquireFence(); s.second = s.y | early; }, State::sawFlagWithoutData);
        Litmus.race("storeStoreFence and loadLoadFence", State::new,
                s -> { s.y = 1; VarHandle.storeStoreFence(); s.x = 1; },
                s -> { int early = s.y; s.first = s.x; VarHandle.loadLoadFence(); s.second = s.y | early; }, State::sawFlagWithoutData);
        Litmus.race("opaque coherence", State::new, s -> X.setOpaque(s, 1),
                s -> { s.first = (int) X.getOpaque(s); s.second = (int) X.getOpaque(s); }, State::sawFlagWithoutData);

        State flag = new State();
        Thread spinner = Threads.start(() -> { while ((int) X.getOpaque(flag) == 0) {} });
        Thread.sleep(30);
        X.setOpaque(flag, 1);
        spinner.join();
        System.out.println("an opaque load stays in its loop");
    }

    static void updates() throws InterruptedException {
        oneWinner("compareAndSet", s -> X.compareAndSet(s, 0, 1) ? 1 : 0);
        oneWeakWinner("weakCompareAndSetPlain", s -> X.weakCompareAndSetPlain(s, 0, 1));
        oneWeakWinner("weakCompareAndSet", s -> X.weakCompareAndSet(s, 0, 1));
        oneWeakWinner("weakCompareAndSetAcquire", s -> X.weakCompareAndSetAcquire(s, 0, 1));
        oneWeakWinner("weakCompareAndSetRelease", s -> X.weakCompareAndSetRelease(s, 0, 1));
        oneWinner("compareAndExchange", s -> ifZero((int) X.compareAndExchange(s, 0, 1)));
        oneWinner("compareAndExchangeAcquire", s -> ifZero((int) X.compareAndExchangeAcquire(s, 0, 1)));
        oneWinner("compareAndExchangeRelease", s -> ifZero((int) X.compareAndExchangeRelease(s, 0, 1)));
        oneWinner("getAndSet", s -> ifZero((int) X.getAndSet(s, 1)));
        oneWinner("getAndSetAcquire", s -> ifZero((int) X.getAndSetAcquire(s, 1)));
        oneWinner("getAndSetRelease", s -> ifZero((int) X.getAndSetRelease(s, 1)));
        oneWinner("getAndAdd", s -> ifZero((int) X.getAndAdd(s, 1)));
        oneWinner("getAndAddAcquire", s -> ifZero((int) X.getAndAddAcquire(s, 1)));
        oneWinner("getAndAddRelease", s -> ifZero((int) X.getAndAddRelease(s, 1)));
        oneWinner("getAndBitwiseOr", s -> ifZero((int) X.getAndBitwiseOr(s, 1)));
        oneWinner("getAndBitwiseOrAcquire", s -> ifZero((int) X.getAndBitwiseOrAcquire(s, 1)));
        oneWinner("getAndBitwiseOrRelease", s -> ifZero((int) X.getAndBitwiseOrRelease(s, 1)));
        oneWinner("getAndBitwiseXor", s -> ifZero((int) X.getAndBitwiseXor(s, 1)));
        oneWinner("getAndBitwiseXorAcquire", s -> ifZero((int) X.getAndBitwiseXorAcquire(s, 1)));
        oneWinner("getAndBitwiseXorRelease", s -> ifZero((int) X.getAndBitwiseXorRelease(s, 1)));
        Litmus.race("getAndBitwiseAnd", () -> new byte[] {3}, b -> BYTES.getAndBitwiseAnd(b, 0, (byte) 1),
                b -> BYTES.getAndBitwiseAnd(b, 0, (byte) 2), b -> b[0] != 0);
        Litmus.race("getAndBitwiseAndAcquire", () -> new byte[] {3}, b -> BYTES.getAndBitwiseAndAcquire(b, 0, (byte) 1),
                b -> BYTES.getAndBitwiseAndAcquire(b, 0, (byte) 2), b -> b[0] != 0);
        Litmus.race("getAndBitwiseAndRelease", () -> new byte[] {3}, b -> BYTES.getAndBitwiseAndRelease(b, 0, (byte) 1),
                b -> BYTES.getAndBitwiseAndRelease(b, 0, (byte) 2), b -> b[0] != 0);
        oneWinner("getAndAdd long", s -> ifZero((int) (long) WIDE_X.getAndAdd(s, 1L)));
        oneWinner("getAndSet reference", s -> OBJECT_X.getAndSet(s, (Object) s) == null ? 1 : 0);
    }

    public static void main(String[] args) throws InterruptedException {
        orders();
        updates();
    }
}
