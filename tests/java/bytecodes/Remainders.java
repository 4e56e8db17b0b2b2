import java.util.Random;

/** Floating-point remainders are exact, whatever the gap between the exponents. */
public class Remainders {
    static double draw(Random random) {
        return switch (random.nextInt(4)) {
            case 0 -> Double.longBitsToDouble(random.nextLong());
            case 1 -> random.nextLong() >> random.nextInt(64);
            case 2 -> Math.scalb(random.nextGaussian(), random.nextInt(140) - 1090);
            default -> Math.scalb(random.nextGaussian(), random.nextInt(140) - 70);
        };
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        Digest doubles = new Digest("double");
        Digest floats = new Digest("float");
        for (int round = 0; round < 20_000; round++) {
            double left = draw(random);
            double right = draw(random);
            doubles.add(left % right);
            floats.add((float) left % (float) right);
        }
        doubles.print();
        floats.print();
    }
}
