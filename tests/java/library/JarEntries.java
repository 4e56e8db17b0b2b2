import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.zip.*;

/** ZipFile's streams, whose entries the VM may inflate in one go. */
public class JarEntries {
    static final int[] SIZES = {0, 1, 100, 8191, 8192, 65534, 65535, 200_000};

    static byte[] contents(int size, int alphabet) {
        Random random = new Random(size);
        byte[] bytes = new byte[size];
        for (int i = 0; i < size; i++) bytes[i] = (byte) (alphabet == 1 ? 'a' : random.nextInt(alphabet));
        return bytes;
    }

    static String read(ZipFile zip, ZipEntry entry, int step) {
        CRC32 crc = new CRC32();
        long left = 0;
        try (InputStream in = zip.getInputStream(entry)) {
            byte[] buffer = new byte[step + 3];
            for (int count; (count = in.read(buffer, 3, step)) >= 0; left += in.available()) {
                crc.update(buffer, 3, count);
            }
            return Long.toHexString(crc.getValue()) + " " + in.read() + (entry.getSize() < 8000 ? " " + left : "");
        } catch (IOException error) {
            return error.toString();
        }
    }

    public static void main(String[] arguments) throws Exception {
        Path path = Path.of("entries.zip");
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(path))) {
            for (int alphabet : new int[] {4, 1, 256}) {
                for (int size : SIZES) {
                    out.putNextEntry(new ZipEntry(alphabet + "-" + size));
                    out.write(contents(size, alphabet));
                }
            }
        }
        try (ZipFile zip = new ZipFile(path.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                System.out.println(entry + ": " + read(zip, entry, 70) + ", " + read(zip, entry, 300_000));
            }
            // An inflater goes back to the pool in mid-stream, and two are in use at once.
            try (InputStream abandoned = zip.getInputStream(zip.getEntry("4-8191"))) {
                System.out.println(abandoned.read() + " " + abandoned.skip(50));
                System.out.println(read(zip, zip.getEntry("4-100"), 7));
                System.out.println(abandoned.read() + " " + abandoned.available());
            }
            System.out.println(read(zip, zip.getEntry("256-100"), 7));
        }

        byte[] file = Files.readAllBytes(path);
        String text = new String(file, "ISO-8859-1");
        file[text.indexOf("4-100") + 5] = 7;  // A reserved kind of block.
        int central = text.lastIndexOf("4-8191") - 46;
        file[central + 21]--;  // Its stream is cut short.
        central = text.lastIndexOf("4-8192") - 46;
        file[central + 25] = 16;  // It claims to be half as long as it is.
        central = text.lastIndexOf("1-100") - 46;
        file[central + 20] += 4;  // Other bytes follow its stream.
        try (ZipFile zip = new ZipFile(Files.write(Path.of("damaged.zip"), file).toFile())) {
            for (String name : List.of("4-100", "4-8191", "4-8192", "1-100", "4-1")) {
                System.out.println(name + ": " + read(zip, zip.getEntry(name), 300_000));
            }
        }
    }
}
