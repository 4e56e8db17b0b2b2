/** Folds a long series of values into one printed line, for tests that try too many to print. */
public final class Digest {
    private final String label;
    private long state = 1;
    private int count;

    public Digest(String label) {
        this.label = label;
    }

    public void add(long value) {
        state = Long.rotateLeft(state ^ value, 23) * 0x9e3779b97f4a7c15L + 1;
        count++;
    }

    public void add(boolean value) {
        add(value ? 1 : 0);
    }

    /** Tells the zeros apart, but not the NaNs, whose bits are unspecified. */
    public void add(double value) {
        add(Double.doubleToLongBits(value));
    }

    public void add(String value) {
        add(String.valueOf(value).hashCode());
    }

    public void print() {
        System.out.println(label.concat(": ").concat(Integer.toString(count)).concat(" values, ")
                .concat(Long.toHexString(state)));
    }
}
