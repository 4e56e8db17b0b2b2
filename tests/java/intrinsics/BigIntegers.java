import java.math.BigInteger;
import java.util.Arrays;

public class BigIntegers {
    // Runs of ones and of zeros carry far.
    static BigInteger number(int bits) {
        BigInteger random = new BigInteger(bits, Inputs.RANDOM);
        BigInteger magnitude = switch (Inputs.below(6)) {
            case 0 -> BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
            case 1 -> random.shiftRight(bits / 2).shiftLeft(bits / 2);
            default -> random;
        };
        return Inputs.RANDOM.nextBoolean() ? magnitude : magnitude.negate();
    }

    static void add(Digest digest, BigInteger... numbers) {
        for (BigInteger number : numbers) {
            digest.add(number.hashCode());
            digest.add(number.bitLength());
        }
    }

    public static void main(String[] arguments) {
        Digest products = new Digest("products");
        Digest quotients = new Digest("quotients");
        Digest shifts = new Digest("shifts");
        Digest powers = new Digest("powers");
        for (int round = 0; round < 400; round++) {
            int most = round % 10 == 0 ? 20_000 : round % 2 == 0 ? 3000 : 400;
            BigInteger left = number(Inputs.below(most));
            BigInteger right = number(Inputs.below(most));
            BigInteger product = left.multiply(right);
            add(products, product, left.multiply(left), right.pow(3));
            add(shifts, left.shiftLeft(Inputs.below(100)), left.shiftRight(Inputs.below(100)));
            if (right.signum() == 0) continue;
            add(quotients, left.divide(right), left.remainder(right), left.mod(right.abs()), product.divide(right));
            add(quotients, product.add(left).divideAndRemainder(right));
            quotients.add(product.remainder(right) == BigInteger.ZERO);
            if (round % 4 == 1) add(powers, left.modPow(number(Inputs.below(200)).abs(), right.abs()));
        }
        products.print();
        quotients.print();
        shifts.print();
        powers.print();
        BigInteger large = number(5000);
        System.out.println(new BigInteger(large.toString()).equals(large));
        Attempt.show("by zero", () -> large.divide(BigInteger.ZERO));
        Attempt.show("a subclass", () -> Arrays.stream(new BigInteger(large.toByteArray()) {}.divideAndRemainder(BigInteger.TEN))
                .map(part -> part.getClass().getName()).toList());
    }
}
