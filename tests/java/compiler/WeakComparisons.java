// dewar-flags: -Xbatch
import java.lang.ref.WeakReference;

/** Asking what a reference refers to does not keep that alive, however long the answer is kept. */
public class WeakComparisons {
    static int cleared;

    static boolean isClearedByCollection(WeakReference<Object> reference, boolean collects) {
        boolean wasCleared = reference.refersTo(null);
        if (collects) System.gc();
        if (wasCleared) cleared++;
        return reference.refersTo(null);
    }

    public static void main(String[] args) {
        WeakReference<Object> dead = new WeakReference<>(null), live = new WeakReference<>(args);
        for (int i = 0; i < Warm.CALLS; i++) isClearedByCollection(i % 2 == 0 ? dead : live, i == 1);
        System.out.println(isClearedByCollection(new WeakReference<>(new Object()), true));
    }
}
