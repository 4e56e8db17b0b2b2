/** Native methods as agents leave them, with prefixes and wrappers, still find their functions. */
public class Prefixes {
    static native boolean setPrefixes();
    static native boolean register();

    static native int inner_named(int value);
    static int named(int value) { return 10 * inner_named(value); }

    static native int outer_inner_registered(int value);
    static int inner_registered(int value) { return 10 * outer_inner_registered(value); }
    static int registered(int value) { return 10 * inner_registered(value); }

    /** Without a wrapper, the prefix is just part of its name. */
    static native int inner_unwrapped(int value);

    public static void main(String[] arguments) {
        System.loadLibrary("Prefixes");
        System.out.println(setPrefixes() + " " + register() + " " + named(1) + " " + registered(2));
        try {
            System.out.println(inner_unwrapped(3));
        } catch (UnsatisfiedLinkError error) {
            System.out.println(error.getMessage());
        }
    }
}
