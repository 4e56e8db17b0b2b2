import java.util.Random;

/** Seeded inputs. Their sizes cover every remainder of a vector's width, and the edges of a piece of work. */
final class Inputs {
    static final int PIECE = 256 * 1024;
    static final Random RANDOM = new Random(5);

    static int size(int round) {
        return round < 140 ? round : RANDOM.nextInt(round % 8 == 0 ? 1500 : 300);
    }

    static int below(int bound) {
        return RANDOM.nextInt(bound);
    }

    static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        byte[] pattern = new byte[Math.min(size, 4099)];
        RANDOM.nextBytes(pattern);
        for (int at = 0; at < size; at += pattern.length) {
            System.arraycopy(pattern, 0, bytes, at, Math.min(pattern.length, size - at));
        }
        return bytes;
    }

    private Inputs() {}
}
