// flags: -Xmx16m -XX:MaxDirectMemorySize=1m -XX:MaxMetaspaceSize=16m
import java.nio.ByteBuffer;
import org.objectweb.asm.*;

/** Each kind of memory runs out with its own message, twice, and serves again once it is let go. */
public class Exhaustion extends ClassLoader implements Opcodes {
    static Object[] chain;

    static void exhaust(String label, Attempt.Expression allocate) throws Throwable {
        for (int round = 0; round < 2; round++) {
            try {
                for (;;) chain = new Object[] {chain, allocate.evaluate()};
            } catch (OutOfMemoryError error) {
                chain = null;
                System.out.println(label + ": " + error.getMessage().replaceAll("allocated: \\d+", "allocated: N"));
            }
            allocate.evaluate();
        }
    }

    static byte[] largeClass() {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, ACC_PUBLIC, "Large", null, "java/lang/Object", null);
        for (int i = 0; i < 500; i++) writer.visitMethod(ACC_NATIVE | ACC_STATIC, "method" + i, "()V", null, null);
        return writer.toByteArray();
    }

    public static void main(String[] args) throws Throwable {
        exhaust("small objects", () -> new long[30]);
        exhaust("large arrays", () -> new long[300_000]);
        exhaust("nested arrays", () -> new int[40][40][40]);
        int[] original = new int[10_000];
        exhaust("clones", original::clone);
        exhaust("direct buffers", () -> ByteBuffer.allocateDirect(1 << 18));
        byte[] bytes = largeClass();
        exhaust("classes", () -> new Exhaustion().defineClass(null, bytes, 0, bytes.length));
        Attempt.show("longest array", () -> new byte[Integer.MAX_VALUE - 2]);
        Attempt.show("too long an array", () -> new byte[Integer.MAX_VALUE - 1]);
    }
}
