import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Base64;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Files, buffers, compression, serialization and child processes: the library's paths through native code. */
public class InputOutput {
    static class Node implements Serializable {
        final long value;
        transient int dropped = 1;
        Node next = this;

        Node(long value) {
            this.value = value;
        }
    }

    static void fill(ByteBuffer buffer) {
        for (int i = 0; buffer.remaining() >= 23; i++) {
            buffer.order(i % 2 == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
            buffer.put((byte) i).putShort((short) -i).putInt(i * i).putLong(i * 0x123456789L).putDouble(i / 7.0);
        }
        buffer.flip();
    }

    public static void main(String[] args) throws Exception {
        ByteBuffer heap = ByteBuffer.allocate(100_000);
        ByteBuffer direct = ByteBuffer.allocateDirect(100_000);
        fill(heap);
        fill(direct);
        Path file = Files.write(Path.of("data"), heap.array());
        try (FileChannel channel = FileChannel.open(file)) {
            ByteBuffer mapped = channel.map(FileChannel.MapMode.READ_ONLY, 0, direct.limit());
            CRC32 checksum = new CRC32();
            checksum.update(mapped.duplicate());
            System.out.println(mapped.equals(direct) + " " + mapped.getLong(1001) + " " + checksum.getValue());
        }
        byte[] hash = MessageDigest.getInstance("SHA-256").digest(heap.array());
        System.out.println(Base64.getEncoder().encodeToString(hash));

        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(new GZIPOutputStream(bytes))) {
            out.writeObject(List.of(new Node(7), "text"));
        }
        Files.write(file, bytes.toByteArray());
        try (var in = new ObjectInputStream(new GZIPInputStream(Files.newInputStream(file)))) {
            Node node = (Node) ((List<?>) in.readObject()).get(0);
            System.out.println(node.value + " " + node.dropped + " " + (node.next == node));
        }
        Files.delete(file);
        try {
            Files.size(file);
        } catch (NoSuchFileException e) {
            System.out.println(e);
        }

        Process child = new ProcessBuilder("sh", "-c", "echo child; exit 3").start();
        System.out.println(new String(child.getInputStream().readAllBytes()) + child.waitFor());
        System.out.println(Instant.ofEpochSecond(1_600_000_000).atZone(ZoneId.of("Europe/London")));
    }
}
