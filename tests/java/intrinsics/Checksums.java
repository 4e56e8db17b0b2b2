import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

public class Checksums {
    public static void main(String[] arguments) throws Exception {
        byte[] data = Inputs.bytes(Inputs.PIECE + 4321);
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) check(checksum, data);
        for (String name : List.of("MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512/256", "SHA3-256")) {
            hash(MessageDigest.getInstance(name), data);
        }
        code("basic", Base64.getEncoder(), Base64.getDecoder(), data);
        code("URL", Base64.getUrlEncoder().withoutPadding(), Base64.getUrlDecoder(), data);
        code("MIME", Base64.getMimeEncoder(), Base64.getMimeDecoder(), Arrays.copyOf(data, 2000));
    }

    static void check(Checksum checksum, byte[] data) {
        Digest digest = new Digest(checksum.getClass().getSimpleName());
        ByteBuffer direct = ByteBuffer.allocateDirect(data.length).put(data);
        for (int round = 0; round < 300; round++) {
            int start = Inputs.below(100);
            checksum.update(data, start, Inputs.size(round));
            checksum.update(Inputs.RANDOM.nextInt());
            checksum.update(direct.limit(start + Inputs.size(round)).position(start));
            digest.add(checksum.getValue());
        }
        checksum.update(data);
        checksum.update(direct.clear());
        byte[] largest = new byte[20_000];
        Arrays.fill(largest, (byte) -1);
        checksum.update(largest);
        digest.add(checksum.getValue());
        digest.print();
    }

    static void hash(MessageDigest hash, byte[] data) {
        Digest digest = new Digest(hash.getAlgorithm());
        for (int round = 0; round < 200; round++) {
            hash.update(data, Inputs.below(100), Inputs.size(round));
            if (round % 3 == 0) digest.add(Arrays.hashCode(hash.digest()));
        }
        digest.add(Arrays.hashCode(hash.digest(data)));
        digest.print();
    }

    static void code(String name, Base64.Encoder encoder, Base64.Decoder decoder, byte[] data) {
        Digest digest = new Digest(name);
        for (int round = 0; round < 256; round++) {
            byte[] text = encoder.encode(Inputs.bytes(Inputs.size(round)));
            digest.add(Arrays.hashCode(text));
            digest.add(Arrays.hashCode(decoder.decode(text)));
            // Every byte value, where the vector code meets it.
            text = encoder.encode(Inputs.bytes(99));
            text[Inputs.below(64)] = (byte) round;
            try {
                digest.add(Arrays.hashCode(decoder.decode(text)));
            } catch (IllegalArgumentException refusal) {
                digest.add(refusal.getMessage());
            }
        }
        byte[] text = encoder.encode(data);
        digest.add(Arrays.hashCode(text));
        digest.add(Arrays.equals(decoder.decode(text), data));
        digest.print();
    }
}
