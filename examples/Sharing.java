/** The Integer cache and string interning: when equal values are one object, and when they are two. */
public class Sharing {
    public static void main(String[] args) {
        Integer small = 127, sameSmall = 127; // From the cache, which is part of the boot snapshot.
        Integer large = 128, sameLarge = 128; // Two new objects.

        String literal = "dewar"; // The constant is resolved to the one interned string.
        String built = new StringBuilder("de").append("war").toString();
        String interned = built.intern();

        System.out.println((small == sameSmall) + " " + (large == sameLarge));
        System.out.println((literal == built) + " " + (literal == interned));
    }
}
