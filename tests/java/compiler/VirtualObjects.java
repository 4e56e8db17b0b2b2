// dewar-flags: -Xbatch
import java.lang.ref.WeakReference;

/** Objects and locks that compiled code does without must be there, and right, as soon as a rare path looks. */
public class VirtualObjects {
    static class Node {
        boolean flag;
        byte narrow;
        char letter;
        float single;
        long wide;
        double real;
        Node next;
        Object item;

        Node(int seed) {
            flag = (seed & 1) != 0;
            narrow = (byte) (seed * 77);
            letter = (char) -seed;
            single = seed / -4f;
            wide = (long) seed << 33;
            real = -0.0 * seed;
        }

        long sum() { return (flag ? 1 : 0) + narrow + letter + Float.floatToIntBits(single) + wide + Double.doubleToLongBits(real); }

        synchronized long lockedSum(boolean isRare) { return sum() + (isRare && Thread.holdsLock(this) ? 1 : 0); }
    }

    static class Rule { int apply(Node node) { return node.narrow; } }

    static class LateRule extends Rule { int apply(Node node) { return node.next == node ? -1 : -2; } }

    static Object escaped;
    static Rule rule = new Rule();
    static boolean loadsRule;

    static long inspect(Node node) {
        escaped = node;
        return node.sum();
    }

    static long everyField(int seed, boolean isRare) {
        Node node = new Node(seed);
        node.wide += seed;
        long seen = isRare ? inspect(node) : 0;
        node.narrow++;
        return seen + node.sum() + (isRare ? ((Node) escaped).narrow : 0);
    }

    static long cycle(int seed, boolean isRare) {
        Node first = new Node(seed), second = new Node(seed + 1);
        Object[] both = {first, second, null};
        first.next = second;
        second.next = first;
        both[2] = first.item = both;
        if (!isRare) return first.next.next.sum();
        inspect(second);
        Node found = ((Node) escaped).next;
        return found == first && found.item == both && both[2] == both && both[1] == second ? found.sum() : -1;
    }

    static long change(Node one, Node other, boolean isRare) {
        if (isRare) inspect(one);
        one.wide++;
        return other.wide;
    }

    static long sharedByFrames(int seed, boolean isRare) {
        Node node = new Node(seed);
        return change(node, node, isRare) + node.wide;
    }

    static long merged(int seed, boolean isRare) {
        Node first = new Node(seed), second = new Node(-seed);
        Node either = seed % 3 == 0 ? first : second;
        either.wide = 5;
        return first.wide + 3 * second.wide + (isRare ? inspect(either) + (escaped == first ? 7 : 0) : 0);
    }

    static long carried(int seed, int rareTurn) {
        Node previous = new Node(seed), current = previous;
        long sum = 0;
        for (int i = 0; i < 5; i++) {
            previous = current;
            current = new Node(previous.narrow + i);
            if (i == rareTurn) sum += inspect(previous) + inspect(current) + (previous == current ? 1 : 0);
        }
        return sum + previous.sum() - current.sum();
    }

    static long arrays(int seed, int index) {
        byte[] bytes = {(byte) seed, -1, 0};
        double[] reals = new double[2];
        reals[1] = seed;
        bytes[2] += 200;
        if (index != 0) return bytes[index] + (long) reals[index & 1];
        return bytes[0] + bytes[2] + (long) reals[1] + reals.length;
    }

    static long locks(int seed, boolean isRare, Object real) {
        Node outer = new Node(seed), inner = new Node(1);
        long sum = 0;
        synchronized (outer) {
            synchronized (real) {
                synchronized (inner) {
                    synchronized (outer) { sum += inner.lockedSum(isRare); }
                    if (isRare) outer.notifyAll();
                }
            }
            if (isRare) sum += Thread.holdsLock(inner) || Thread.holdsLock(real) ? 10 : 20;
        }
        return sum + (isRare && Thread.holdsLock(outer) ? 100 : 0);
    }

    static long throwsWhileLocked(int seed, int divisor) {
        Node node = new Node(seed);
        try {
            synchronized (node) { node.wide = ++node.narrow / divisor; }
        } catch (ArithmeticException thrown) {
            return node.sum() + (Thread.holdsLock(node) ? 1 : 0);
        }
        return node.wide;
    }

    static long boxes(int seed, boolean isRare) {
        Integer cached = seed & 63, fresh = seed + 1000, same = fresh;
        Long wide = (long) (seed & 63);
        Character letter = (char) (seed & 63);
        Double real = (double) seed;
        if (!isRare) return cached + same + wide + letter + real.longValue();
        escaped = new Object[] {cached, fresh, same, wide, letter, real};
        Object[] seen = (Object[]) escaped;
        boolean isRight = seen[0] == Integer.valueOf(seed & 63) && seen[1] == seen[2] && seen[3] == Long.valueOf(seed & 63);
        return isRight && seen[4] == Character.valueOf((char) (seed & 63)) && seen[5] == real ? fresh : -1;
    }

    static long identity(int seed, boolean isRare) {
        Node node = new Node(seed);
        if (!isRare) return node.wide;
        return System.identityHashCode(node) == node.hashCode() && new WeakReference<>(node).refersTo(node) ? node.sum() : -1;
    }

    static void perhapsLoadRule() {
        if (loadsRule) rule = Warm.load("VirtualObjects$LateRule");
    }

    /** The frame is invalidated while it waits for a call, and what only the absent object holds must survive. */
    static long acrossInvalidation(int seed) {
        Node node = new Node(seed);
        node.next = node;
        node.item = escaped = new int[] {seed};
        escaped = null;
        synchronized (node) {
            perhapsLoadRule();
            if (seed % 500 == 0) System.gc();
            return rule.apply(node) + node.sum() + ((int[]) node.item)[0];
        }
    }

    public static void main(String[] args) {
        Warm.thenSurprise("every field", i -> everyField(i, false), i -> everyField(i + 1, true));
        Warm.thenSurprise("a cycle", i -> cycle(i, false), i -> cycle(i + 1, true));
        Warm.thenSurprise("shared by frames", i -> sharedByFrames(i, false), i -> sharedByFrames(i + 1, true));
        Warm.thenSurprise("merged", i -> merged(i, false), i -> merged(i + 3, true));
        Warm.thenSurprise("carried round a loop", i -> carried(i, -1), i -> carried(i, (i + 2) % 5));
        Warm.thenSurprise("arrays", i -> arrays(i, 0), i -> arrays(i, 2 + i % 2));
        Warm.thenSurprise("locks", i -> locks(i, false, args), i -> locks(i, true, args));
        Warm.thenSurprise("a throw while locked", i -> throwsWhileLocked(i, 1), i -> throwsWhileLocked(i, 0));
        Warm.thenSurprise("boxes", i -> boxes(i, false), i -> boxes(i, true));
        Warm.thenSurprise("identity", i -> identity(i, false), i -> identity(i + 1, true));
        Warm.thenSurprise("invalidation", VirtualObjects::acrossInvalidation, i -> {
            loadsRule = i == 0;
            return acrossInvalidation(i);
        });
    }
}
