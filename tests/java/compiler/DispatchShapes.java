// modes: default full
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.util.function.IntUnaryOperator;

/** What the compiler concludes from the class hierarchy, from constants and from profiles, and what it must not. */
public class DispatchShapes {
    static class Alone { int apply(int x) { return x + 1; } }

    interface Step { int apply(int x); }

    record Add(int amount) implements Step { public int apply(int x) { return x + amount; } }

    record Flip(int mask) implements Step { public int apply(int x) { return x ^ mask; } }

    static final Step[] MANY = {
        x -> x + 1, x -> x - 2, x -> x * 3, x -> x ^ 4, x -> x | 5, x -> x & 6, x -> -x, x -> ~x, x -> x >> 1, x -> x << 1, x -> 1, x -> x,
    };
    static final int FINAL = Integer.parseInt("12");
    static final MethodHandle HANDLE;
    static final VarHandle FIELD;
    static int changeable = 12;
    int field;

    static {
        try {
            HANDLE = MethodHandles.lookup().findStatic(DispatchShapes.class, "square", MethodType.methodType(int.class, int.class));
            FIELD = MethodHandles.lookup().findVarHandle(DispatchShapes.class, "field", int.class);
        } catch (ReflectiveOperationException cause) {
            throw new AssertionError(cause);
        }
    }

    static int square(int x) { return x * x; }

    static int unknown(int x) { return x; }

    // ir: 0 Call.*|Guard speculation
    static int neverOverridden(Alone alone, int x) { return alone.apply(x); }

    // ir: 0 Call.*
    // ir: 1 Guard speculation
    static int oneReceiver(Step step, int x) { return step.apply(x); }

    // ir: 0 Call.*
    // ir: 1 Load .amount
    // ir: 1 Load .mask
    static int twoReceivers(Step step, int x) { return step.apply(x); }

    // ir: 1 CallInterface
    // ir: 0 Guard speculation
    static int manyReceivers(Step step, int x) { return step.apply(x); }

    // ir: 0 Load
    static int finalStatic(int x) { return x + FINAL; }

    // ir: 1 Load .changeable
    static int plainStatic(int x) { return x + changeable; }

    // ir: 0 Call.*
    // ir: 1 Multiply
    static int constantHandle(int x) {
        try {
            return (int) HANDLE.invokeExact(x);
        } catch (Throwable unexpected) {
            throw new AssertionError(unexpected);
        }
    }

    // ir: 0 Call.*
    // ir: 1 FetchAdd
    static int constantVarHandle(DispatchShapes holder, int x) { return (int) FIELD.getAndAdd(holder, x); }

    // ir: 0 Call.*
    static int ownLambda(int x) {
        IntUnaryOperator operator = y -> y * x;
        return operator.applyAsInt(x + 1);
    }

    /** Only its first call takes the branch, long before the profile. */
    // ir: 0 Call.*
    // ir: 1 Guard unreached
    static int unseenBranch(int x) { return x == 0 ? unknown(x) : x; }

    // ir: 1 CallDirect
    // ir: 0 Guard unreached
    static int seenBranch(int x) { return x % 3 == 0 ? unknown(x) : x; }

    /** It deoptimises when the branch is first taken, and must then learn. */
    // ir: 1 CallDirect
    // ir: 0 Guard unreached
    static int lateBranch(int x) { return (x & 0xe01) > 0x200 ? unknown(x) : x; }

    // ir: 0 Guard bounds
    // ir: 1 CallRoutine RaiseOutOfBounds
    static int frequentException(int[] array, int index) {
        try {
            return array[index];
        } catch (ArrayIndexOutOfBoundsException outside) {
            return -1;
        }
    }

    public static void main(String[] args) {
        Alone alone = new Alone();
        DispatchShapes holder = new DispatchShapes();
        Step add = new Add(3), flip = new Flip(5);
        Warm.up("receivers", i -> neverOverridden(alone, i) + oneReceiver(add, i) + twoReceivers(i % 2 == 0 ? add : flip, i));
        Warm.up("many receivers", i -> manyReceivers(MANY[i % MANY.length], i));
        Warm.up("constants", i -> finalStatic(i) + plainStatic(i) + constantHandle(i) + constantVarHandle(holder, i) + ownLambda(i));
        Warm.up("branches", i -> unseenBranch(i) + seenBranch(i) + lateBranch(i) + frequentException(new int[2], i & 3));
    }
}
