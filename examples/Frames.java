/** A method's frames: arguments become the callee's locals, and each result comes back on the caller's operand stack. */
public class Frames {
    static class Point {
        int x, y;

        Point(int x, int y) {
            this.x = x;
            this.y = y;
        }

        int distanceSquared(Point other) {
            return square(x - other.x) + square(y - other.y);
        }
    }

    static int square(int n) {
        return n * n;
    }

    public static void main(String[] args) {
        Point[] path = {new Point(1, 2), new Point(4, 6)};
        int distance = path[0].distanceSquared(path[1]);
        path[0].hashCode(); // A native frame; afterwards the header holds a hash.
        System.out.println(distance);
    }
}
