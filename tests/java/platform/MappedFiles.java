import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Touching a mapping past the end of a file that has been cut short is an InternalError, not a crash. */
public class MappedFiles {
    static final int SIZE = 1 << 16;

    /** The error may be delivered a little after the access. */
    static void touch(String label, Attempt.Statement access) {
        try {
            access.execute();
            for (int turn = 0; turn < 10; turn++) Thread.sleep(1);
            System.out.println(label + " succeeds");
        } catch (Throwable thrown) {
            System.out.println(label + " throws " + thrown.getClass());
        }
    }

    public static void main(String[] args) throws Exception {
        try (FileChannel file = FileChannel.open(Path.of("mapped"), StandardOpenOption.CREATE, StandardOpenOption.READ,
                     StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            MappedByteBuffer buffer = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            long sum = 0;
            for (int index = 0; index < SIZE; index += 4) sum += buffer.putInt(index, index).getInt(index);
            buffer.force();
            System.out.println(sum + " " + file.size());
            file.truncate(100);
            touch("within", () -> buffer.getInt(8));
            touch("get", () -> buffer.getLong(SIZE / 2));
            touch("put", () -> buffer.put(SIZE / 2, (byte) 1));
            touch("bulk get", () -> buffer.get(0, new byte[SIZE]));
            touch("bulk put", () -> buffer.put(0, new byte[SIZE]));
            touch("swapped bulk get", () -> buffer.asIntBuffer().get(new int[SIZE / 4]));
            touch("copy", () -> ByteBuffer.allocateDirect(SIZE).put(buffer.duplicate()));
        }
    }
}
