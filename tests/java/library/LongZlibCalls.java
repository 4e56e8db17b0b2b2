// modes: default stress-gc
// The work is in native code, so the compiler's modes add nothing.
import java.nio.ByteBuffer;
import java.util.*;
import java.util.zip.*;

/** Calls with much data, which the VM makes in steps so that pauses need not wait for them. */
public class LongZlibCalls {
    static final byte[] TEXT = new byte[600_000];

    static ByteBuffer buffer(boolean isDirect, int size) {
        return (isDirect ? ByteBuffer.allocateDirect(size + 3) : ByteBuffer.allocate(size + 3)).position(3).slice();
    }

    static String describe(ByteBuffer filled) {
        CRC32 sum = new CRC32();
        sum.update(filled.duplicate().flip());
        return filled.position() + " bytes " + sum.getValue();
    }

    static ByteBuffer deflate(int level, boolean isInputDirect, boolean isOutputDirect, int room) {
        Deflater deflater = new Deflater(level);
        deflater.setInput(buffer(isInputDirect, TEXT.length).put(TEXT).flip());
        deflater.finish();
        ByteBuffer output = buffer(isOutputDirect, 2 * TEXT.length);
        int calls = 0;
        for (; !deflater.finished(); calls++) deflater.deflate(output.limit(output.position() + room));
        System.out.println("level " + level + ": " + describe(output) + " in " + calls + " calls");
        deflater.setInput(TEXT);
        System.out.println("after the end: " + deflater.deflate(new byte[100]));
        return output.flip();
    }

    static void inflate(ByteBuffer input, boolean isOutputDirect, int room) {
        Inflater inflater = new Inflater();
        inflater.setInput(input);
        ByteBuffer output = buffer(isOutputDirect, room);
        try {
            System.out.println(inflater.inflate(output) + " " + inflater.finished());
        } catch (DataFormatException e) {
            System.out.println(e.getMessage());
        }
        System.out.println(describe(output) + " from " + inflater.getBytesRead() + " to " + inflater.getBytesWritten());
    }

    static void flushAndChangeLevel() {
        Deflater deflater = new Deflater(1);
        ByteBuffer output = buffer(false, TEXT.length);
        for (int flush : new int[] {Deflater.NO_FLUSH, Deflater.SYNC_FLUSH, Deflater.FULL_FLUSH, Deflater.SYNC_FLUSH}) {
            deflater.setInput(TEXT, flush, 4 << 14);
            while (deflater.deflate(output, flush) != 0) {}
            System.out.println(describe(output) + " " + deflater.needsInput());
            if (flush == Deflater.FULL_FLUSH) deflater.setLevel(4);
        }
    }

    /** Whether a collection came and went between the first and the last output of one call. */
    static boolean collectsInsideCall(int length) throws InterruptedException {
        Deflater deflater = new Deflater(6);
        deflater.setInput(TEXT);
        deflater.finish();
        byte[] output = new byte[length];
        Thread caller = new Thread(() -> deflater.deflate(output));
        caller.start();
        while (output[0] == 0) Thread.sleep(1);
        System.gc();
        boolean wasUnfinished = Arrays.equals(output, length - 8, length, new byte[8], 0, 8);
        caller.join();
        return wasUnfinished;
    }

    public static void main(String[] arguments) throws Exception {
        Random random = new Random(1);
        for (int index = 0; index < TEXT.length; index++) TEXT[index] = (byte) ('a' + random.nextInt(6));
        inflate(deflate(0, false, false, TEXT.length), false, TEXT.length);
        inflate(deflate(1, false, true, TEXT.length), false, 1 << 19);
        inflate(deflate(1, true, false, 30_000), true, 2 * TEXT.length);
        ByteBuffer deflated = deflate(6, false, false, TEXT.length);
        int length = deflated.limit();
        inflate(deflated.duplicate().limit(length - 1000), false, 2 * TEXT.length);
        inflate(deflated.put(length - 1, (byte) ~deflated.get(length - 1)), false, 2 * TEXT.length);
        flushAndChangeLevel();

        boolean hasCollected = false;
        for (int attempt = 0; attempt < 100 && !hasCollected; attempt++) hasCollected = collectsInsideCall(length);
        System.out.println("collected inside a call: " + hasCollected);
    }
}
