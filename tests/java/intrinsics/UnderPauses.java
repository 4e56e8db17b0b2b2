import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.zip.Adler32;
import java.util.zip.CRC32;

/** Long intrinsics give way to another thread's collections, which move their arrays. */
// modes: default comp
// In the others, the bytecode that takes over or the collections would be too slow.
public class UnderPauses {
    static volatile boolean isDone;

    public static void main(String[] arguments) throws Exception {
        Thread collector = new Thread(() -> {
            while (!isDone) {
                System.gc();
                java.util.concurrent.locks.LockSupport.parkNanos(500_000);
            }
        });
        collector.start();
        Digest digest = new Digest("results");
        for (int round = 0; round < 6; round++) {
            byte[] data = Inputs.bytes(8 * Inputs.PIECE + round);
            CRC32 crc = new CRC32();
            Adler32 adler = new Adler32();
            crc.update(data.clone());
            adler.update(data.clone());
            digest.add(crc.getValue() ^ adler.getValue());
            digest.add(Arrays.hashCode(MessageDigest.getInstance("SHA-1").digest(data.clone())));
            String text = Base64.getEncoder().encodeToString(data.clone());
            digest.add(text.indexOf("no such text"));
            digest.add(new String(text.toCharArray()));
            digest.add(Arrays.mismatch(data, Base64.getDecoder().decode(text)));
            digest.add(new BigInteger(data, 0, 9000).pow(3).hashCode());
        }
        isDone = true;
        digest.print();
    }
}
