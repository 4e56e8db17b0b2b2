import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;

/** The four kinds of reference: a collection keeps what is strongly held, and what is softly held while memory lasts. */
public class References {
    record Thing(String held) {}

    public static void main(String[] args) throws InterruptedException {
        var queue = new ReferenceQueue<Thing>();
        var strong = new Thing("strongly");
        var soft = new SoftReference<>(new Thing("softly"));
        var weak = new WeakReference<>(new Thing("weakly"));
        var phantom = new PhantomReference<>(new Thing("by a phantom"), queue);

        System.gc();

        System.out.println(strong.held() + " " + soft.get().held() + " " + weak.get() + " " + (queue.remove() == phantom));
    }
}
