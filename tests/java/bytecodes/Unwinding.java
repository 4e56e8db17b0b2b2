/** athrow, the choice of handler, the locals that a handler sees, and the monitors that unwinding releases. */
public class Unwinding {
    static final Object LOCK = new Object();
    static final RuntimeException[] THROWN = {new IllegalStateException(), new IllegalArgumentException(), null};
    static int finallies;

    static synchronized void fail(int kind, int depth) {
        try {
            synchronized (LOCK) {
                if (depth > 0) fail(kind, depth - 1);
                if (kind < THROWN.length) throw THROWN[kind];
            }
        } finally {
            finallies++;
        }
    }

    static long handle(int n) {
        long progress = n;
        double half = 0;
        try {
            try {
                progress += 10;
                half = 6 / (n % 7) / 2.0;
                progress += 100;
                fail(n % 5, n % 3);
                progress += 1000;
            } catch (IllegalStateException | ArithmeticException e) {
                progress = -progress;
                if (n % 2 == 0) throw THROWN[1];
            }
        } catch (IllegalArgumentException e) {
            progress *= 3;
        } catch (RuntimeException e) {
            progress *= e instanceof NullPointerException ? 5 : 0;
        }
        return progress + (long) (half * 4);
    }

    @SuppressWarnings("finally")
    static int overridden(int n) {
        try {
            if (n > 0) throw THROWN[0];
            return n++;
        } finally {
            if (n > 1) return -n;
        }
    }

    public static void main(String[] args) {
        Digest digest = new Digest("handlers");
        for (int n = 0; n < 6000; n++) digest.add(handle(n) + overridden(n % 2 * 2));
        digest.print();
        System.out.println(finallies + " " + Thread.holdsLock(LOCK) + " " + Thread.holdsLock(Unwinding.class));
        try {
            synchronized (THROWN[2]) {
                System.out.println("locked null");
            }
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
        try {
            fail(2, 2);
        } catch (NullPointerException e) {
            e.printStackTrace(System.out);
        }
    }
}
