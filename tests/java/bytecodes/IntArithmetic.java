/** Every int operation on every pair of edge values, and with the constants that compilers treat specially. */
public class IntArithmetic {
    static final String[] EXPRESSIONS = {
        "a + b", "a - b", "a * b", "a / b", "a % b", "a & b", "a | b", "a ^ b", "a << b", "a >> b", "a >>> b", "-a",
        "~a", "a / -1", "a % -1", "a / 8", "a % 8", "a / -8", "a / 7", "a % 10", "a * 9 + b", "a * -4", "7 - a",
        "a << 33", "a >> 65", "a >>> -1", "a << b | a >>> -b", "a < b ? 1 : 0", "a <= b ? 1 : 0", "a > b ? 1 : 0",
        "a >= b ? 1 : 0", "a == b ? 1 : 0", "a != b ? 1 : 0", "a < 0 ? 1 : 0", "a <= 0 ? 1 : 0", "a > 0 ? 1 : 0",
        "a >= 0 ? 1 : 0", "a == 0 ? 1 : 0", "a != 0 ? 1 : 0", "a / Integer.MIN_VALUE", "a += 127", "a -= 32768",
        "a++ + a", "a + (a = b) + a", "(byte) a", "(char) a", "(short) a", "(long) a * b", "a & 0xffffffffL",
        "Float.floatToIntBits(a)", "Double.doubleToLongBits(a)",
    };

    static long evaluate(int expression, int a, int b) {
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
            case 39: return a / Integer.MIN_VALUE;
            case 40: return a += 127;
            case 41: return a -= 32768;
            case 42: return a++ + a;
            case 43: return a + (a = b) + a;
            case 44: return (byte) a;
            case 45: return (char) a;
            case 46: return (short) a;
            case 47: return (long) a * b;
            case 48: return a & 0xffffffffL;
            case 49: return Float.floatToIntBits(a);
            case 50: return Double.doubleToLongBits(a);
            default: throw new AssertionError();
        }
    }

    public static void main(String[] args) {
        for (int round = 0; round < 4; round++) {
            for (int expression = 0; expression < EXPRESSIONS.length; expression++) {
                Digest digest = new Digest(EXPRESSIONS[expression]);
                for (int a : EdgeValues.INTS) {
                    for (int b : EdgeValues.INTS) {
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
