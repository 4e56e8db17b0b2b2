// flags: -Xmx32m
import java.lang.ref.WeakReference;

/** A global reference is a root, also when it is made just after the VM has given up one of its own. */
public class GlobalReferences {
    static native long keep(Object object);

    static native Object release(long handle);

    public static void main(String[] arguments) {
        System.loadLibrary("GlobalReferences");
        try {
            System.out.println(new long[100_000_000].length);
        } catch (OutOfMemoryError e) {
            System.out.println(e.getMessage());
        }
        WeakReference<Object> first = null;
        long[] handles = new long[2000];
        for (int index = 0; index < handles.length; index++) {
            Object object = new int[] {index};
            handles[index] = keep(object);
            if (first == null) first = new WeakReference<>(object);
        }
        System.gc();
        System.gc();
        System.out.println("kept " + (first.get() != null));
        long sum = 0;
        for (long handle : handles) sum = 31 * sum + ((int[]) release(handle))[0];
        System.gc();
        System.out.println(sum + ", kept " + (first.get() != null));
    }
}
