/** The four plain invoke instructions, with more arguments than there are registers, and every return. */
public class Calls {
    interface Shape {
        int sides();

        default int corners() {
            return doubled() / 2;
        }

        private int doubled() {
            return 2 * sides();
        }

        static int none() {
            return 0;
        }
    }

    abstract static class Polygon implements Shape {}

    static class Triangle extends Polygon {
        public int sides() {
            return 3;
        }
    }

    static class Square extends Triangle {
        public int sides() {
            return super.sides() + 1;
        }
    }

    static final class Circle implements Shape {
        public int sides() {
            return 1;
        }

        public int corners() {
            return Shape.super.corners() - 1 + Shape.none();
        }

        public int hashCode() {
            return 314;
        }
    }

    double many(byte a, double b, long c, float d, char e, double f, int[] g, float h, short i, double j, int k,
            float l, boolean m, double n, long o, float p, String q, double r) {
        return a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g[0] + 17 * h + 19 * i + 23 * j + 29 * k + 31 * l
                + (m ? 37 : 0) + 41 * n + 43 * o + 47 * p + q.length() + 53 * r;
    }

    static byte toByte(int n) {
        return (byte) n;
    }

    static float toFloat(int n) {
        return n * 0.5f;
    }

    static long fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static int measure(Shape shape) {
        return shape.sides() * 100 + shape.corners() * 10 + (shape instanceof Polygon polygon ? polygon.sides() : 0);
    }

    public static void main(String[] args) {
        Shape[] shapes = {new Triangle(), new Square(), new Circle()};
        Calls calls = new Calls();
        for (int kinds = 1; kinds <= shapes.length; kinds++) {
            Digest digest = new Digest(kinds + " receiver classes");
            for (int n = 0; n < 10000; n++) {
                digest.add(measure(shapes[n % kinds]));
                digest.add(calls.many(toByte(n), n / 3.0, (long) n << 33, toFloat(n), (char) -n, 0.25, new int[] {n},
                        1f, (short) (n * 9), -n, n, 2f, n % 2 == 0, 1d, -5, 0f, "abc", n * 0.125));
            }
            digest.print();
        }
        System.out.println(fibonacci(24) + " " + shapes[2].hashCode() + " " + shapes.clone().length);
        try {
            measure(null);
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }
}
