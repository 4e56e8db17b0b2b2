/** Static and instance fields of every type, plain and volatile; neighbours must not be disturbed. */
public class Fields {
    static class Base {
        byte b;
        long j;
        boolean z;
        int hidden = 1;
    }

    static class Derived extends Base {
        char c;
        Object o;
        short s;
        double d;
        float f;
        int hidden = 2;
        volatile byte vb;
        volatile long vj;
        volatile double vd;
        volatile Derived next;
    }

    static boolean z;
    static byte b;
    static char c;
    static short s;
    static int i;
    static volatile long j;
    static float f;
    static double d;
    static Derived last = new Derived();

    static void store(Derived x, long value) {
        x.vj = x.j = j = value;
        x.vb = x.b = b = (byte) value;
        x.c = c = (char) value;
        x.s = s = (short) (value >> 16);
        x.hidden += i = (int) value;
        x.f = f = value;
        x.vd = x.d = d = value;
        x.z = z = value < 0;
        x.o = x;
        last.next = x;
    }

    static void load(Digest digest, Derived x) {
        digest.add(x.b + 3 * x.vb + 5 * x.c + 7 * x.s + 11 * x.hidden + ((Base) x).hidden + x.j++ * x.vj--);
        digest.add(b + 3 * c + 5 * s + 7 * i + j++);
        digest.add(x.f + x.d * x.vd - f / (d + 1));
        digest.add(x.z ^ z ^ x.o == last.next);
    }

    public static void main(String[] args) {
        Digest digest = new Digest("fields");
        for (int round = 0; round < 20000; round++) {
            Derived x = new Derived();
            load(digest, x);
            store(x, round * 0x9e3779b97f4a7c15L);
            load(digest, x);
            last = x;
        }
        digest.print();
        try {
            store(null, 1);
        } catch (NullPointerException e) {
            System.out.println(e.getMessage() + " " + j);
        }
        try {
            load(digest, null);
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }
}
