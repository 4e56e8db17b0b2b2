import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;

public class StringRoutines {
    // Few letters make near matches common. Some differ in only one of their bytes.
    private static final String[] ALPHABETS = {"ab", "ab\0", "ab\u00e1\u00ff", "a\u0161\u6100\uff61"};

    static char[] text(int size) {
        String rare = ALPHABETS[Inputs.below(ALPHABETS.length)];
        int gap = 1 + Inputs.below(size + 1);
        char[] text = new char[size];
        for (int i = 0; i < size; i++) {
            text[i] = Inputs.below(gap) == 0 ? rare.charAt(Inputs.below(rare.length())) : 'a';
        }
        return text;
    }

    static char letter() {
        String alphabet = ALPHABETS[Inputs.below(ALPHABETS.length)];
        return alphabet.charAt(Inputs.below(alphabet.length()));
    }

    public static void main(String[] arguments) {
        Digest compared = new Digest("compare");
        Digest searched = new Digest("search");
        Digest recoded = new Digest("recode");
        for (int round = 0; round < 1200; round++) {
            char[] characters = text(Inputs.size(round / 4));
            String text = new String(characters);
            int from = Inputs.below(text.length() + 1);
            int to = from + Inputs.below(text.length() - from + 1);
            if (from < characters.length) characters[from] = letter();
            compare(text, new String(characters, 0, round % 2 == 0 ? characters.length : to), compared);
            search(text, new String(characters, from, Math.min(to - from, 1 + Inputs.below(40))), searched);
            recode(text, from, to, recoded);
        }
        for (String last : List.of("b", "\u00ff", "\u0161")) {
            String text = "a".repeat(Inputs.PIECE + 77) + last;
            compared.add(text.hashCode());
            compared.add(text.compareTo("a".repeat(text.length())));
            searched.add(text.indexOf("a" + last));
            searched.add((last + text).lastIndexOf(last.charAt(0), text.length() - 1));
            recoded.add(new String(text.toCharArray()).equals(text));
        }
        compared.print();
        searched.print();
        recoded.print();
        Attempt.run("getChars beyond the end", () -> "abc".getChars(0, 3, new char[2], 0));
        Attempt.run("getChars into null", () -> "ab\u0161".getChars(0, 3, null, 0));
    }

    static void compare(String left, String right, Digest digest) {
        digest.add(left.hashCode());
        digest.add(left.equals(right));
        digest.add(left.compareTo(right));
        digest.add(right.compareTo(left));
        digest.add(new StringBuilder(left).compareTo(new StringBuilder(right)));
    }

    static void search(String text, String wanted, Digest digest) {
        int from = Inputs.below(text.length() + 3) - 1;
        digest.add(text.indexOf(wanted));
        digest.add(text.indexOf(wanted, from));
        digest.add(new StringBuilder(text).append(wanted).delete(text.length(), Integer.MAX_VALUE).indexOf(wanted));
        for (int character : new int[] {letter(), -1, 0x10061}) {
            digest.add(text.indexOf(character, from));
            digest.add(text.lastIndexOf(character, from));
        }
    }

    static void recode(String text, int from, int to, Digest digest) {
        char[] target = new char[to - from + 6];
        text.getChars(from, to, target, 3);
        digest.add(Arrays.hashCode(target));
        digest.add(text.substring(from, to));
        digest.add(new StringBuilder("\u0161").append(text).toString());
        for (Charset charset : List.of(ISO_8859_1, US_ASCII, UTF_8)) {
            byte[] bytes = text.getBytes(charset);
            digest.add(new String(bytes, from, bytes.length - from, charset));
            digest.add(charset.decode(ByteBuffer.wrap(bytes)).toString());
            // Nothing may be written beyond the buffer's position.
            ByteBuffer encoded = ByteBuffer.allocate(text.length()).position(from);
            digest.add(charset.newEncoder().encode(CharBuffer.wrap(text.toCharArray()), encoded, true).toString());
            digest.add(encoded.position());
            digest.add(Arrays.hashCode(encoded.array()));
        }
    }
}
