// flags: -XX:-UseBiasedLocking
// flags: -XX:+UseBiasedLocking -XX:-PrintWarnings
import java.util.*;
import java.util.function.Consumer;
import org.objectweb.asm.*;

/**
 * Bytecode that locks and unlocks out of step. Whether that throws is the VM's choice (JVMS 2.11.10), so only what must
 * hold either way is printed: no other exception, and a lock that still works once the thread has ended.
 */
public class UnbalancedLocks extends ClassLoader implements Opcodes {
    /** An upper-case letter enters the monitor at that index of the argument, and a lower-case one exits it. */
    @SuppressWarnings("unchecked")
    static Consumer<Object[]> assemble(String steps, int access) throws Exception {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC, "Steps", null, "java/lang/Object", new String[] {"java/util/function/Consumer"});
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        code = writer.visitMethod(ACC_PUBLIC | access, "accept", "(Ljava/lang/Object;)V", null, null);
        for (char step : steps.toCharArray()) {
            code.visitVarInsn(ALOAD, 1);
            code.visitTypeInsn(CHECKCAST, "[Ljava/lang/Object;");
            code.visitInsn(ICONST_0 + Character.toLowerCase(step) - 'a');
            code.visitInsn(AALOAD);
            code.visitInsn(Character.isUpperCase(step) ? MONITORENTER : MONITOREXIT);
        }
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        byte[] bytes = writer.toByteArray();
        return (Consumer<Object[]>) new UnbalancedLocks().defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
    }

    static void exercise(String steps, int access) throws Exception {
        Consumer<Object[]> function = assemble(steps, access);
        Object[] locks = {function, new Object(), new Object()};
        Threads.runTogether(() -> {
            for (int i = 0; i < 1200; i++) {
                try {
                    function.accept(locks);
                } catch (IllegalMonitorStateException permitted) {
                }
            }
        });
        int[] count = {0};
        Attempt.Statement use = () -> {
            for (int i = 0; i < 100; i++) {
                synchronized (locks[0]) { synchronized (locks[1]) { synchronized (locks[2]) { count[0]++; } } }
            }
        };
        Threads.runTogether(use, use);
        System.out.println(steps + (access != 0 ? ", synchronized: " : ": ") + count[0]);
    }

    public static void main(String[] args) throws Exception {
        for (String steps : List.of("b", "B", "Bbb", "BCbc", "BCBbbc", "BCCb", "AaBbCcb")) exercise(steps, 0);
        for (String steps : List.of("a", "A", "aA", "Ba")) exercise(steps, ACC_SYNCHRONIZED);

        Object[] locks = {new Object()};
        Consumer<Object[]> exit = assemble("a", 0);
        synchronized (locks[0]) {
            Threads.runTogether(() -> System.out.println("another's lock: " + Attempt.thrownBy(() -> exit.accept(locks)).getClass()));
            System.out.println("still held: " + Thread.holdsLock(locks[0]));
        }
    }
}
