/** Every long operation on every pair of edge values, and with the constants that compilers treat specially. */
public class LongArithmetic {
    static final String[] EXPRESSIONS = {
        "a + b", "a - b", "a * b", "a / b", "a % b", "a & b", "a | b", "a ^ b", "a << b", "a >> b", "a >>> b", "-a",
        "~a", "a / -1", "a % -1", "a / 8", "a % 8", "a / -8", "a / 7", "a % 10", "a * 9 + b", "a * -4", "7 - a",
        "a << 33", "a >> 65", "a >>> -1", "a << b | a >>> -b", "a < b ? 1 : 0", "a <= b ? 1 : 0", "a > b ? 1 : 0",
        "a >= b ? 1 : 0", "a == b ? 1 : 0", "a != b ? 1 : 0", "a < 0 ? 1 : 0", "a <= 0 ? 1 : 0", "a > 0 ? 1 : 0",
        "a >= 0 ? 1 : 0", "a == 0 ? 1 : 0", "a != 0 ? 1 : 0", "a / Long.MIN_VALUE", "a % (1L << 32)",
        "a + 0x80000000L", "a & 0xffffffffL", "a * 0x123456789L", "a + (a = b) + a", "(int) a",
        "(int) (a >>> 32) + (int) b", "Float.floatToIntBits(a)", "Double.doubleToLongBits(a)",
    };

    static long evaluate(int expression, long a, long b) {
        switch (expression) {
            case 0: return a + b;
            case 1: return a - b;
            case 2: return a * b;
            case 3: return a / b;
            case 4: return a % b;
            case 5: return a & b;
            case 6: return a | b;
            case 7: return a ^ b;
            case 8: return a << b;
            case 9: return a >> b;
            case 10: return a >>> b;
            case 11: return -a;
            case 12: return ~a;
            case 13: return a / -1;
            case 14: return a % -1;
            case 15: return a / 8;
            case 16: return a % 8;
            case 17: return a / -8;
            case 18: return a / 7;
            case 19: return a % 10;
            case 20: return a * 9 + b;
            case 21: return a * -4;
            case 22: return 7 - a;
            case 23: return a << 33;
            case 24: return a >> 65;
            case 25: return a >>> -1;
            case 26: return a << b | a >>> -b;
            case 27: return a < b ? 1 : 0;
            case 28: return a <= b ? 1 : 0;
            case 29: return a > b ? 1 : 0;
            case 30: return a >= b ? 1 : 0;
            case 31: return a == b ? 1 : 0;
            case 32: return a != b ? 1 : 0;
            case 33: return a < 0 ? 1 : 0;
            case 34: return a <= 0 ? 1 : 0;
            case 35: return a > 0 ? 1 : 0;
            case 36: return a >= 0 ? 1 : 0;
            case 37: return a == 0 ? 1 : 0;
            case 38: return a != 0 ? 1 : 0;
            case 39: return a / Long.MIN_VALUE;
            case 40: return a % (1L << 32);
            case 41: return a + 0x80000000L;
            case 42: return a & 0xffffffffL;
            case 43: return a * 0x123456789L;
            case 44: return a + (a = b) + a;
            case 45: return (int) a;
            case 46: return (int) (a >>> 32) + (int) b;
            case 47: return Float.floatToIntBits(a);
            case 48: return Double.doubleToLongBits(a);
            default: throw new AssertionError();
        }
    }

    public static void main(String[] args) {
        for (int round = 0; round < 4; round++) {
            for (int expression = 0; expression < EXPRESSIONS.length; expression++) {
                Digest digest = new Digest(EXPRESSIONS[expression]);
                for (long a : EdgeValues.LONGS) {
                    for (long b : EdgeValues.LONGS) {
                        try {
                            digest.add(evaluate(expression, a, b));
                        } catch (ArithmeticException e) {
                            digest.add(b == 0);
                        }
                    }
                }
                if (round % 3 == 0) digest.print();
            }
        }
    }
}
