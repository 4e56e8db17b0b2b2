// flags: -Xmx32m -XX:SoftRefLRUPolicyMSPerMB=2
import java.lang.ref.SoftReference;
import java.util.*;

/** Soft references go when they have long been unused, and all of them before an OutOfMemoryError. */
public class SoftReferences {
    static List<Object> hoard;

    public static void main(String[] args) throws Exception {
        SoftReference<Object> used = new SoftReference<>(new Object()), unused = new SoftReference<>(new Object());
        // Age is measured at collections, so one that is used between any two never grows old.
        while (!unused.refersTo(null)) {
            used.get();
            Thread.sleep(20);
            System.gc();
        }
        System.out.println("the one in use outlives the other: " + !used.refersTo(null));

        List<SoftReference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            cache.add(new SoftReference<>(new byte[1 << 20]));
            cache.forEach(SoftReference::get);
        }
        System.out.println("a cache larger than the heap: " + cache.size());

        hoard = new ArrayList<>();
        try {
            for (;;) {
                hoard.add(new byte[1 << 18]);
                used.get();
            }
        } catch (OutOfMemoryError error) {
            hoard = null;
            System.out.println(error + ", with all cleared: " + (used.refersTo(null) && cache.stream().allMatch(r -> r.refersTo(null))));
        }
    }
}
