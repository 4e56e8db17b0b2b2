/** Both kinds of switch at the ends of the int range, reference comparisons, and loops of several shapes. */
public class Branches {
    static int table(int key) {
        int result = 0;
        switch (key) {
            case -2: result += 1;  // Falls through.
            case -1: return result + 2;
            case 0: case 3: return 4;
            default: result = 100;  // Falls through.
            case 1: return result + 5;
        }
    }

    static int tableAtEnds(int key) {
        switch (key) {
            case Integer.MIN_VALUE: return 1;
            case Integer.MIN_VALUE + 1: return 2;
            case Integer.MIN_VALUE + 2: return 3;
            default: break;
        }
        switch (key) {
            case Integer.MAX_VALUE - 2: return 4;
            case Integer.MAX_VALUE - 1: return 5;
            case Integer.MAX_VALUE: return 6;
            default: return 7;
        }
    }

    static int lookup(int key) {
        switch (key) {
            default:
        }
        return 10 * key + switch (key) {
            case Integer.MIN_VALUE -> 1;
            case -129 -> 2;
            case 0 -> 3;
            case 64 -> 4;
            case 65536 -> 5;
            case Integer.MAX_VALUE -> 6;
            default -> 7;
        };
    }

    static int references(Object a, Object b) {
        return (a == b ? 1 : 0) + (a != b ? 2 : 0) + (a == null ? 4 : 0) + (b != null ? 8 : 0);
    }

    static long loops(int n) {
        long sum = 0;
        int x = 1;
        int y = 2;
        int z = 3;
        outer:
        for (int i = Integer.MAX_VALUE - n; i > 0; i++) {  // Ends by overflow.
            int rotated = x;
            x = y;
            y = z;
            z = rotated;
            int k = i & 7;
            do {
                if (k == 5) continue outer;
                if (sum > 1L << 60) break outer;
                sum += (long) x * k - y;
            } while (--k >= 0);
        }
        return sum * z;
    }

    public static void main(String[] args) {
        Object[] objects = {null, "a", args};
        for (int round = 0; round <= 300; round++) {
            for (int key : EdgeValues.INTS) {
                int compared = references(objects[key & 1], objects[key & 2]);
                int[] results = {table(key), tableAtEnds(key), lookup(key), compared};
                if (round % 300 == 0) System.out.println(key + ": " + java.util.Arrays.toString(results));
            }
        }
        System.out.println(loops(0) + " " + loops(300_000) + " " + loops(7));
    }
}
