// modes: default full
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Which objects, locks and boxes escape analysis removes, and which it must keep. */
public class AllocationShapes {
    static class Point {
        int x;
        Point next;

        Point(int x) { this.x = x; }

        synchronized int add(int amount) { return x += amount; }
    }

    static Object escaped;

    static void unknown(Object object) {}

    // ir: 0 New|Load|Store
    static int local(int x) { return new Point(x).x + 1; }

    // ir: 0 New|Load|Store
    static int nested(int x) {
        Point outer = new Point(1);
        outer.next = new Point(x);
        return outer.next.x++ + outer.next.x;
    }

    // ir: 0 New|Load|Store
    static int changedInLoop(int count) {
        Point point = new Point(1);
        for (int i = 0; i < count; i++) point.x = point.x * 3 + i;
        return point.x;
    }

    // ir: 0 NewArray
    static int smallArray(int x) {
        int[] pair = {x, -x};
        return pair[0] * pair[1] + pair.length;
    }

    // ir: 0 New|MonitorEnter|MonitorExit
    static int locked(int x) { return new Point(x).add(2); }

    // ir: 1 MonitorEnter
    static int lockedAndShared(Point point) { return point.add(2); }

    // ir: 0 New|Box
    static long boxed(int x) {
        Integer narrow = x;
        Long wide = (long) narrow;
        return wide + narrow;
    }

    // ir: 0 New
    static int lambda(int x) {
        IntUnaryOperator operator = y -> y * x;
        return operator.applyAsInt(3);
    }

    // ir: 0 New
    static int iterator(List<Point> points) {
        int sum = 0;
        for (Point point : points) sum += point.x;
        return sum;
    }

    // ir: 0 New
    static int escapesOnUnseenPath(int x) {
        Point point = new Point(x);
        if (x == 0) escaped = point;
        return point.x;
    }

    // ir in loop: 0 New
    // ir: 1 New
    static int escapesOnLeaving(int count) {
        for (int i = 0; ; i++) {
            Point point = new Point(i);
            if (point.x * point.x < count) continue;
            escaped = point;
            return point.x;
        }
    }

    // ir in loop: 1+ New
    static int wantedAfterEscape(int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            Point point = new Point(i);
            if (i == 3) unknown(point);
            sum += point.x;
        }
        return sum;
    }

    // ir: 1 MonitorEnter
    static int lockedTwice(Point point) { return point.add(1) + point.add(2); }

    // ir: 1 MonitorEnter
    static int lockedAroundChecks(Point point, int[] divisors, int index) {
        return point.add(point.add(1) / divisors[index]);
    }

    static int failsBetweenLocks(Point point, int[] divisors, int index) {
        return point.add(point.add(1) / divisors[index]);
    }

    // ir: 1 MonitorEnter
    static int lockedWithin(Point point) {
        synchronized (point) {
            return point.add(1);
        }
    }

    // Four turns share one lock; the other is for the turns that are left over.
    // ir in loop: 2 MonitorEnter
    // ir in loop: 5 Store
    static int lockedInTurns(int[] values) {
        for (int i = 0; i < values.length; i++) {
            synchronized (values) {
                values[i] = i;
            }
        }
        return values[7];
    }

    // ir: 2 MonitorEnter
    static int lockedAroundCall(Point point) {
        point.add(1);
        unknown(null);
        return point.add(2);
    }

    // ir: 0 Store .x
    static Point bornZero() { return new Point(0); }

    // ir: 1+ Store .x 0
    static Point zeroedLater(int x) {
        Point point = new Point(x);
        escaped = point;
        unknown(point);
        point.x = 0;
        return point;
    }

    // ir: 1 New
    static int stored(int x) {
        Point point = new Point(x);
        escaped = point;
        return point.x;
    }

    // ir: 2 New
    // ir: 1 Load .x
    static int passedWithin(int x) {
        Point inner = new Point(x), outer = new Point(0);
        outer.next = inner;
        unknown(outer);
        return inner.x;
    }

    // ir: 1 New
    static Object returnedBox(int x) { return x * 1000; }

    public static void main(String[] args) {
        List<Point> points = new java.util.ArrayList<>(List.of(new Point(1), new Point(2), new Point(3)));
        Warm.up("removed", i -> local(i) + nested(i) + changedInLoop(5) + smallArray(i) + locked(i) + boxed(i) + lambda(i));
        Warm.up("removed by profile", i -> iterator(points) + escapesOnUnseenPath(i));
        Warm.up("sunk", i -> escapesOnLeaving(50) + wantedAfterEscape(8));
        Warm.up("locks in a loop", i -> lockedInTurns(new int[100]));
        Warm.up("merged locks", i -> lockedTwice(points.get(1)) + lockedWithin(points.get(1)) + lockedAroundCall(points.get(1)));
        Point checked = new Point(0);
        int[] divisors = {-2, 0};
        Warm.up("merged around checks", i -> lockedAroundChecks(checked, divisors, 0));
        Warm.thenSurprise("a check fails there", i -> failsBetweenLocks(checked, divisors, 0), i -> {
            try {
                return failsBetweenLocks(checked, divisors, 1 + i % 2);
            } finally {
                if (Thread.holdsLock(checked)) throw new AssertionError("a failed check kept the lock");
            }
        });
        Warm.up("zeroes", i -> bornZero().x + zeroedLater(i).x);
        Warm.up("kept", i -> lockedAndShared(points.get(0)) + stored(i) + passedWithin(i) + returnedBox(i).hashCode());
    }
}
