import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;

/** Strings in both encodings, at the lengths round which vector code changes its path; formats and patterns. */
public class Text {
    static String make(int length, char last) {
        StringBuilder text = new StringBuilder();
        for (int i = 1; i < length; i++) text.append((char) ('a' + i % 23));
        return length == 0 ? "" : text.append(last).toString();
    }

    static void compare(Digest digest, String a, String b) {
        digest.add(a.equals(b));
        digest.add(a.compareTo(b));
        digest.add(a.indexOf(b.substring(b.length() / 2)));
        digest.add(a.indexOf('é') + 100 * a.lastIndexOf('€') + 10000 * a.indexOf('z', 3));
        digest.add(a.startsWith(b) || a.equalsIgnoreCase(b));
        digest.add(a.concat(b).replace('€', 'e').toUpperCase(Locale.ROOT));
        digest.add(new String(a.toCharArray())
                .equals(new String(a.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8)));
        digest.add(Arrays.hashCode(a.getBytes(StandardCharsets.ISO_8859_1)));
    }

    public static void main(String[] args) {
        char[] lasts = {'z', 'é', 'É', '€', '\ud800'};
        for (char first : lasts) {
            Digest digest = new Digest("ending in " + (int) first);
            for (int length = 0; length < 70; length++) {
                for (char second : lasts) {
                    compare(digest, make(length, first), make(length, second));
                    compare(digest, make(length + 1, first), make(length, second));
                }
            }
            digest.print();
        }
        System.out.println(String.format(Locale.ROOT, "%-6s|%08.3f|%x|%,d|%e", "é", Math.PI, -1L, 1234567, 1e-300));
        System.out.println(Pattern.compile("(\\w+)@(\\w+)").matcher("ann@here, bo@there").replaceAll("$2:$1"));
        System.out.println(Arrays.toString(" a, b ,,c".strip().split("\\s*,\\s*")) + "ab".repeat(3));
        System.out.println(new StringBuilder("lit").append("eral").toString().intern() == "literal");
    }
}
