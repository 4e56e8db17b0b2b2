import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;

/** The numeric methods that a VM replaces with its own code, where their results are exactly specified. */
public class Numbers {
    static void ints(Digest digest, int a, int b) {
        long[] results = {
            Math.min(a, b), Math.max(a, b), Math.abs(a), Integer.bitCount(a), Integer.numberOfLeadingZeros(a),
            Integer.numberOfTrailingZeros(a), Integer.reverseBytes(a), Integer.rotateLeft(a, b), Integer.compare(a, b),
            Integer.compareUnsigned(a, b), Short.reverseBytes((short) a), Character.reverseBytes((char) a),
            Math.floorMod(a, b | 1), Integer.parseInt(Integer.toString(a)),
        };
        for (long result : results) digest.add(result);
        try {
            digest.add(Math.addExact(a, b));
            digest.add(Math.multiplyExact(a, b));
        } catch (ArithmeticException e) {
            digest.add(e.getMessage());
        }
    }

    static void longs(Digest digest, long a, long b) {
        long[] results = {
            Math.min(a, b), Math.max(a, b), Math.abs(a), Long.bitCount(a), Long.numberOfLeadingZeros(a),
            Long.numberOfTrailingZeros(a), Long.reverseBytes(a), Long.rotateRight(a, (int) b), Long.compare(a, b),
            Math.multiplyHigh(a, b), Long.divideUnsigned(a, b | 1), Long.parseLong(Long.toString(a)),
        };
        for (long result : results) digest.add(result);
    }

    static void doubles(Digest digest, double a, double b) {
        double[] results = {
            Math.min(a, b), Math.max(a, b), Math.min((float) a, (float) b), Math.max((float) a, (float) b), Math.abs(a),
            Math.abs((float) a), Math.sqrt(a), Math.floor(a), Math.ceil(a), Math.rint(a), Math.round(a), Math.signum(a),
            Math.copySign(1, b == b ? b : 0), Double.compare(a, b), StrictMath.sin(a), StrictMath.log(a),
            StrictMath.pow(a, b), Double.longBitsToDouble(Double.doubleToRawLongBits(a)),
            Float.intBitsToFloat(Float.floatToRawIntBits((float) a)),
        };
        for (double result : results) digest.add(result);
    }

    public static void main(String[] args) {
        for (int round = 0; round < 4; round++) {
            Digest[] digests = {new Digest("int"), new Digest("long"), new Digest("double")};
            for (int a : EdgeValues.INTS) for (int b : EdgeValues.INTS) ints(digests[0], a, b);
            for (long a : EdgeValues.LONGS) for (long b : EdgeValues.LONGS) longs(digests[1], a, b);
            for (double a : EdgeValues.DOUBLES) for (double b : EdgeValues.DOUBLES) doubles(digests[2], a, b);
            for (Digest digest : digests) digest.print();
        }
        for (double value : EdgeValues.DOUBLES) System.out.print(Double.parseDouble(Double.toString(value)) + " ");
        System.out.println(Math.fma(0.1, 10, -1) + " " + Math.pow(2, 10) + " " + Math.pow(1, Double.NaN));
        BigInteger prime = BigInteger.ONE.shiftLeft(521).subtract(BigInteger.ONE);
        System.out.println(BigInteger.valueOf(3).modPow(prime.shiftRight(3), prime).pow(9).mod(BigInteger.TEN.pow(60)));
        System.out.println(BigDecimal.valueOf(2).sqrt(new MathContext(50)));
    }
}
