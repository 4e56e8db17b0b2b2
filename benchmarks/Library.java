import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The library's routines that have intrinsics. Each name ends with a size in elements, or in bits for BigInteger. */
final class Library {
    private static final Random RANDOM = new Random(1);
    private static final SecretKeySpec KEY = new SecretKeySpec(new byte[16], "AES");

    static void run() throws Throwable {
        for (int size : new int[] {12, 2000}) strings(size);
        for (int size : new int[] {64, 16384}) bytes(size);
        for (int bits : new int[] {128, 2048}) bigIntegers(bits);
    }

    private static void strings(int size) throws Throwable {
        String text = "abcdefghijk".repeat(size).substring(0, size - 2) + "yz";
        // Several, so that no call is the same in each turn of a loop.
        String[] copies = new String[4];
        Arrays.setAll(copies, i -> new String(text.toCharArray()));
        char[] characters = text.toCharArray();
        byte[] bytes = text.getBytes(ISO_8859_1);
        int[] words = new int[size];
        Bench.time("String.equals " + size, times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += copies[i & 3].equals(text) ? 1 : 0;
            return sum;
        });
        Bench.time("String.compareTo " + size, times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += copies[i & 3].compareTo(text);
            return sum;
        });
        Bench.time("String.indexOf(char) " + size, times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += copies[i & 3].indexOf('z');
            return sum;
        });
        Bench.time("String.indexOf(String) " + size, times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += copies[i & 3].indexOf("yz");
            return sum;
        });
        Bench.time("String from UTF-8, hashed " + size, times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += new String(bytes, UTF_8).hashCode();
            return sum;
        });
        Bench.time("String from chars " + size, times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += new String(characters).charAt(i & 3);
            return sum;
        });
        Bench.time("String.toCharArray " + size, times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += copies[i & 3].toCharArray()[i & 3];
            return sum;
        });
        Bench.time("Arrays.fill " + size, times -> {
            for (int i = 0; i < times; i++) Arrays.fill(words, i);
            return words[0];
        });
    }

    private static void bytes(int size) throws Throwable {
        byte[] data = new byte[size];
        RANDOM.nextBytes(data);
        byte[] text = Base64.getEncoder().encode(data);
        byte[] output = new byte[2 * size];
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            Bench.time(checksum.getClass().getSimpleName() + " " + size, times -> {
                for (int i = 0; i < times; i++) checksum.update(data, 0, size);
                return checksum.getValue();
            });
        }
        for (String name : List.of("MD5", "SHA-1", "SHA-256", "SHA-512", "SHA3-256")) {
            MessageDigest digest = MessageDigest.getInstance(name);
            Bench.time(name + " " + size, times -> {
                long sum = 0;
                for (int i = 0; i < times; i++) sum += digest.digest(data)[0];
                return sum;
            });
        }
        for (String name : List.of("CBC encrypt", "CBC decrypt", "CTR encrypt", "GCM encrypt")) {
            Cipher cipher = aes(name.substring(0, 3), name.endsWith("encrypt") ? Cipher.ENCRYPT_MODE : Cipher.DECRYPT_MODE);
            Bench.time("AES " + name + " " + size, times -> {
                long sum = restart(cipher);
                for (int i = 0; i < times; i++) sum += cipher.update(data, 0, size, output);
                return sum;
            });
        }
        Bench.time("Base64 encode " + size, times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += Base64.getEncoder().encode(data, output);
            return sum;
        });
        Bench.time("Base64 decode " + size, times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += Base64.getDecoder().decode(text, output);
            return sum;
        });
    }

    private static Cipher aes(String mode, int direction) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
        byte[] start = new byte[16];
        cipher.init(direction, KEY, mode.equals("GCM") ? new GCMParameterSpec(128, start) : new IvParameterSpec(start));
        return cipher;
    }

    /** GCM limits the length of a message. */
    private static long restart(Cipher cipher) throws GeneralSecurityException {
        if (cipher.getAlgorithm().contains("GCM")) {
            byte[] start = new byte[12];
            RANDOM.nextBytes(start);
            cipher.init(Cipher.ENCRYPT_MODE, KEY, new GCMParameterSpec(128, start));
        }
        return 0;
    }

    private static void bigIntegers(int bits) throws Throwable {
        BigInteger left = new BigInteger(bits, RANDOM);
        BigInteger right = new BigInteger(bits, RANDOM).setBit(0);
        BigInteger product = left.multiply(right).add(left);
        BigInteger exponent = BigInteger.valueOf(65537);
        Bench.time("BigInteger.multiply " + bits, times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += left.multiply(right).intValue();
            return sum;
        });
        Bench.time("BigInteger.divide " + bits, times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += product.divide(right).intValue();
            return sum;
        });
        Bench.time("BigInteger.shiftLeft " + bits, times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += left.shiftLeft(5).intValue();
            return sum;
        });
        Bench.time("BigInteger.modPow " + bits, times -> {
            long sum = 0;
            for (int i = 0; i < times; i++) sum += left.modPow(exponent, right).intValue();
            return sum;
        });
    }

    private Library() {}
}
