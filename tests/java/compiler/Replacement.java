// dewar-flags: -Xbatch
/** Methods that are called once, and so reach compiled code only in the middle of a loop. */
public class Replacement {
    static final int TURNS = 20_000;

    static String everyKind(boolean flag, byte narrow, char letter, long wide, float single, double real, int[] array) {
        Object unusedInLoop = new StringBuilder("kept");
        Object nothing = null;
        for (int i = 0; i < TURNS; i++) {
            flag ^= i % 3 == 0;
            narrow += letter--;
            wide = wide * 31 + narrow;
            single += 0.25f;
            real -= single;
            array[i & 3] += i;
        }
        return flag + " " + narrow + " " + (int) letter + " " + wide + " " + single + " " + real + " " + array[3] + unusedInLoop + nothing;
    }

    /** The entry lies within the outer loops, which it makes irreducible. */
    static long nested() {
        long sum = 0;
        for (int i = 0; i < 6; i++) {
            int[] row = new int[i + 1];
            for (int j = 0; j < 5; j++) {
                for (int k = 0; k < TURNS / 10; k++) row[k % row.length] += i ^ j ^ k;
                sum = sum * 7 + row[i];
            }
        }
        return sum;
    }

    static long inTurn() {
        long sum = 0;
        for (int i = 0; i < TURNS; i++) sum += i;
        for (double x = 0; x < TURNS; x++) sum += (long) (x / 3);
        for (String text = ""; text.length() < 3; ) text += ++sum % TURNS == 0 ? "." : "";
        return sum;
    }

    static synchronized String locked(Object lock) {
        int held = 0;
        synchronized (lock) {
            synchronized (new Object()) {
                for (int i = 0; i < TURNS; i++) {
                    synchronized (lock) { held += i & 1; }
                }
            }
            held += Thread.holdsLock(lock) ? 1 : 0;
        }
        return held + " " + Thread.holdsLock(lock) + " " + Thread.holdsLock(Replacement.class);
    }

    static synchronized int throwsOut(int[] array) {
        for (int i = 0; ; i++) array[i / TURNS]++;
    }

    static int inHandler(int[] array) {
        int sum = 0;
        try {
            sum = array[-1];
        } catch (ArrayIndexOutOfBoundsException first) {
            for (int i = 0; i < TURNS; i++) {
                try {
                    sum += 1000 / (i % 5000);
                } catch (ArithmeticException second) {
                    sum += first.getMessage().length();
                }
            }
        } finally {
            for (int i = 0; i < TURNS; i++) sum ^= i * 3;
        }
        return sum;
    }

    /** A value, and an object that is not yet constructed, wait on the operand stack. */
    static String underOperands(long base) {
        return new StringBuilder(String.valueOf(base + switch ((int) base) {
            default -> {
                int sum = 0;
                for (int i = 0; i < TURNS; i++) sum += i % 7;
                yield sum;
            }
        })).reverse().toString();
    }

    static double returnsEarly() {
        for (long i = Long.MAX_VALUE - TURNS; ; i++) {
            if (i < 0) return i / 3.0;
        }
    }

    static int recurses(int depth) {
        int sum = 0;
        for (int i = 0; i < TURNS / 2; i++) sum += i == TURNS / 4 && depth > 0 ? recurses(depth - 1) : i & depth;
        return sum;
    }

    static String changesType() {
        Object value = 0;
        int texts = 0;
        for (int i = 0; i < 2 * TURNS; i++) {
            if (i == TURNS) value = "text";
            if (value instanceof Integer number) value = number + 1 & 63;
            else texts += ((String) value).length();
        }
        return value + " " + texts + Warm.places(new Throwable().getStackTrace());
    }

    public static void main(String[] args) {
        System.out.println(everyKind(true, (byte) -3, 'x', Long.MIN_VALUE, -0.0f, 1e9, new int[4]));
        System.out.println(nested() + " " + inTurn() + " " + locked(new Object()));
        Throwable thrown = Attempt.thrownBy(() -> throwsOut(new int[1]));
        System.out.println(thrown + Warm.places(thrown.getStackTrace()) + " " + Thread.holdsLock(Replacement.class));
        System.out.println(inHandler(new int[0]) + " " + underOperands(1L << 40) + " " + returnsEarly());
        System.out.println(recurses(3) + " " + changesType());
    }
}
