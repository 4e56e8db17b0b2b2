/** Every double operation on every pair of edge values. Zeros keep their signs and nothing is fused. */
public class DoubleArithmetic {
    static final String[] EXPRESSIONS = {
        "a + b", "a - b", "a * b", "a / b", "a % b", "-a", "0 - a", "a + 0", "a * 0", "a - a", "a / 3", "a * b + a",
        "(int) a", "(byte) a", "(char) a", "(int) (long) a", "(long) a >> 32", "a < b ? 1 : 0", "a <= b ? 1 : 0",
        "a > b ? 1 : 0", "a >= b ? 1 : 0", "a == b ? 1 : 0", "a != b ? 1 : 0", "!(a < b) ? 1 : 0",
        "!(a <= b) ? 1 : 0", "!(a > b) ? 1 : 0", "!(a >= b) ? 1 : 0", "a != a ? 1 : 0", "a < b ? a : b", "(float) a",
        "a * 2d + 1d",
    };

    static double evaluate(int expression, double a, double b) {
        switch (expression) {
            case 0: return a + b;
            case 1: return a - b;
            case 2: return a * b;
            case 3: return a / b;
            case 4: return a % b;
            case 5: return -a;
            case 6: return 0 - a;
            case 7: return a + 0;
            case 8: return a * 0;
            case 9: return a - a;
            case 10: return a / 3;
            case 11: return a * b + a;
            case 12: return (int) a;
            case 13: return (byte) a;
            case 14: return (char) a;
            case 15: return (int) (long) a;
            case 16: return (long) a >> 32;
            case 17: return a < b ? 1 : 0;
            case 18: return a <= b ? 1 : 0;
            case 19: return a > b ? 1 : 0;
            case 20: return a >= b ? 1 : 0;
            case 21: return a == b ? 1 : 0;
            case 22: return a != b ? 1 : 0;
            case 23: return !(a < b) ? 1 : 0;
            case 24: return !(a <= b) ? 1 : 0;
            case 25: return !(a > b) ? 1 : 0;
            case 26: return !(a >= b) ? 1 : 0;
            case 27: return a != a ? 1 : 0;
            case 28: return a < b ? a : b;
            case 29: return (float) a;
            case 30: return a * 2d + 1d;
            default: throw new AssertionError();
        }
    }

    public static void main(String[] args) {
        for (int round = 0; round < 4; round++) {
            for (int expression = 0; expression < EXPRESSIONS.length; expression++) {
                Digest digest = new Digest(EXPRESSIONS[expression]);
                for (double a : EdgeValues.DOUBLES) {
                    for (double b : EdgeValues.DOUBLES) {
                        digest.add(evaluate(expression, a, b));
                    }
                }
                if (round % 3 == 0) digest.print();
            }
        }
    }
}
