// flags: -Xss256k -Xbatch
import java.util.function.IntUnaryOperator;

/** The stack ends inside methods that are hot, and so compiled: no frame's state, lock or cleanup is lost. */
public class CompiledOverflows {
    static final Object LOCK = new Object();
    static int entered, left;
    static Object rarely;

    static int plain(int depth) { return depth == 0 ? 0 : plain(depth - 1) + 1; }

    static synchronized int locked(int depth) {
        synchronized (LOCK) {
            return depth == 0 ? 0 : locked(depth - 1) + 1;
        }
    }

    static int cleaning(int depth) {
        entered++;
        try {
            return depth == 0 ? 0 : cleaning(depth - 1) + 1;
        } finally {
            left++;
        }
    }

    /** The handler is first reached at the edge, where there is least room to rebuild an interpreter frame. */
    static int catching(int depth, long wide, double real, int[] box) {
        try {
            return depth == 0 ? 0 : catching(depth - 1, wide + 3, real + 1, new int[] {box[0] + 1});
        } catch (StackOverflowError error) {
            return wide == 3L * box[0] && real == box[0] ? 1 : 2;
        }
    }

    /** Every frame on the way back takes a path that has never run. */
    static int surprised(int depth) {
        int below;
        try {
            below = depth == 0 ? 0 : surprised(depth - 1);
        } catch (StackOverflowError error) {
            rarely = error;
            return 1;
        }
        return rarely != null ? below | 4 : below;
    }

    static final IntUnaryOperator[] RING = new IntUnaryOperator[3];
    static {
        RING[0] = depth -> depth == 0 ? 0 : RING[depth % 3].applyAsInt(depth - 1) + 1;
        RING[1] = depth -> depth == 0 ? 0 : RING[depth % 3].applyAsInt(depth - 1) + 2;
        RING[2] = depth -> depth == 0 ? 0 : RING[depth % 3].applyAsInt(depth - 1) + 3;
    }

    static void overflow(String label, IntUnaryOperator recursion) {
        for (int call = 0; call < 1500; call++) recursion.applyAsInt(20);
        for (int round = 0; round < 2; round++) {
            try {
                System.out.println(label + ": " + recursion.applyAsInt(Integer.MAX_VALUE));
            } catch (StackOverflowError error) {
                System.out.println(label + ": " + error + " with " + error.getStackTrace().length + " frames");
            }
        }
    }

    public static void main(String[] args) {
        overflow("plain", CompiledOverflows::plain);
        overflow("locked", CompiledOverflows::locked);
        System.out.println("held: " + (Thread.holdsLock(LOCK) || Thread.holdsLock(CompiledOverflows.class)));
        overflow("cleaning", CompiledOverflows::cleaning);
        System.out.println("not cleaned up: " + (entered - left));
        overflow("catching", depth -> catching(depth, 0, 0, new int[1]));
        overflow("surprised", CompiledOverflows::surprised);
        overflow("megamorphic", RING[0]);
    }
}
