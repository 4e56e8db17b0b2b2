// flags: -Xmx64m -XX:+UseG1GC -XX:InitiatingHeapOccupancyPercent=0
// flags: -Xmx64m
// dewar-flags: -XX:+VerifyHeap -Xmn4m -XX:CMSInitiatingOccupancyFraction=0
// The barriers are the interpreter's or the compiler's, and stress would only make the cycles fewer.
// modes: default int full

import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Hides old objects from a concurrent marker in each way that a program can. */
public class ConcurrentMarking {
    static final int COUNT = 20_000;
    static volatile Object litter;

    static final class Box {
        final int number;
        Box inner;

        Box(int number, Box inner) {
            this.number = number;
            this.inner = inner;
        }
    }

    static Box[] fields = new Box[COUNT];
    static Box[] elements = new Box[COUNT];
    static Box[] copied = new Box[COUNT];
    static AtomicReferenceArray<Box> atomics = new AtomicReferenceArray<>(COUNT);
    static WeakReference<?>[] weak = new WeakReference<?>[COUNT];
    static Box[] revived = new Box[COUNT];
    static String[] interned = new String[COUNT];

    // Each moves a box out of its place and into a new holder, which the marker takes as live without scanning it.
    static void hide(int index, boolean isOdd) {
        Box inner = fields[index].inner;
        fields[index].inner = null;
        fields[index] = new Box(0, inner);

        elements[index] = isOdd ? new Box(0, elements[index]) : elements[index].inner;
        Box swapped = atomics.get(index);
        atomics.compareAndSet(index, swapped, isOdd ? new Box(0, swapped) : swapped.inner);
        System.arraycopy(new Box[] {isOdd ? new Box(0, copied[index]) : copied[index].inner}, 0, copied, index, 1);

        if (isOdd) {
            revived[index] = null;
            interned[index] = null;
        } else {
            Box found = (Box) weak[index].get();
            revived[index] = found != null ? found : new Box(index, null);
            if (found == null) weak[index] = new WeakReference<>(revived[index]);
            if (index % 16 == 0) interned[index] = Integer.toString(-index).intern();
        }
    }

    public static void main(String[] arguments) {
        for (int index = 0; index < COUNT; index++) {
            fields[index] = new Box(0, new Box(index, null));
            elements[index] = new Box(index, null);
            copied[index] = new Box(index, null);
            atomics.set(index, new Box(index, null));
            weak[index] = new WeakReference<>(revived[index] = new Box(index, null));
        }
        System.gc();
        for (int round = 1; round <= 12; round++) {
            for (int index = 0; index < COUNT; index++) {
                hide(index, round % 2 == 1);
                litter = new byte[200];
            }
        }
        long sum = 0;
        for (int index = 0; index < COUNT; index++) {
            sum += fields[index].inner.number + elements[index].number + copied[index].number;
            sum += atomics.get(index).number + revived[index].number;
            if (interned[index] != null) sum += Integer.parseInt(interned[index]);
        }
        System.out.println(sum);
    }
}
