// The `default` and `full` modes compile them at each effort; the others would only add time.
// modes: default full
// dewar-flags: -Xbatch -XX:CompileThreshold=4 -XX:CompileOnly=Assembled::*
import java.util.function.IntToLongFunction;
import java.util.function.ObjIntConsumer;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Methods of nearly 64 KB, each of a shape that strains another part of the compiler. Local 1 is the running value. */
public class HugeMethods implements Opcodes {
    static final int LOCALS = 2000;
    static final int ARRAY = 2;
    static final int COUNTER = 3;
    static final int FIRST_FREE = 4;

    static void stir(MethodVisitor code, int amount) {
        code.visitVarInsn(ILOAD, 1);
        code.visitIntInsn(SIPUSH, amount | 1);
        code.visitInsn(IMUL);
        code.visitVarInsn(ILOAD, 1);
        code.visitInsn(ICONST_3);
        code.visitInsn(IUSHR);
        code.visitInsn(IXOR);
        code.visitVarInsn(ISTORE, 1);
    }

    static void branch(MethodVisitor code, int number) {
        Label skip = new Label();
        code.visitVarInsn(ILOAD, 1);
        code.visitJumpInsn(IFLT, skip);
        code.visitIincInsn(1, number % 100);
        code.visitLabel(skip);
        stir(code, number);
    }

    static void access(MethodVisitor code, int number) {
        code.visitVarInsn(ALOAD, ARRAY);
        code.visitVarInsn(ILOAD, 1);
        code.visitIntInsn(BIPUSH, 7);
        code.visitInsn(IAND);
        code.visitInsn(IALOAD);
        code.visitIntInsn(SIPUSH, number);
        code.visitInsn(IADD);
        addToValue(code);
    }

    static void addToValue(MethodVisitor code) {
        code.visitVarInsn(ILOAD, 1);
        code.visitInsn(IADD);
        code.visitVarInsn(ISTORE, 1);
    }

    static void loop(MethodVisitor code, int number) {
        Label head = new Label();
        code.visitInsn(ICONST_2);
        code.visitVarInsn(ISTORE, COUNTER);
        code.visitLabel(head);
        access(code, number);
        code.visitIincInsn(COUNTER, -1);
        code.visitVarInsn(ILOAD, COUNTER);
        code.visitJumpInsn(IFGT, head);
    }

    static void handler(MethodVisitor code, int number) {
        Label start = new Label(), handler = new Label(), end = new Label();
        code.visitTryCatchBlock(start, handler, handler, "java/lang/ArithmeticException");
        code.visitLabel(start);
        code.visitIntInsn(SIPUSH, number);
        code.visitVarInsn(ILOAD, 1);
        code.visitIntInsn(SIPUSH, 255);
        code.visitInsn(IAND);
        code.visitInsn(IDIV);
        addToValue(code);
        code.visitJumpInsn(GOTO, end);
        code.visitLabel(handler);
        code.visitInsn(POP);
        code.visitLabel(end);
        code.visitIincInsn(1, 1);
    }

    static void allocation(MethodVisitor code, int number) {
        code.visitTypeInsn(NEW, "java/util/concurrent/atomic/AtomicInteger");
        code.visitInsn(DUP);
        code.visitIntInsn(SIPUSH, number);
        code.visitMethodInsn(INVOKESPECIAL, "java/util/concurrent/atomic/AtomicInteger", "<init>", "(I)V", false);
        code.visitMethodInsn(INVOKEVIRTUAL, "java/util/concurrent/atomic/AtomicInteger", "get", "()I", false);
        addToValue(code);
    }

    /** All the locals are live across all the checks. */
    static void liveLocal(MethodVisitor code, int number) {
        if (number < LOCALS) {
            access(code, number);
            code.visitVarInsn(ILOAD, 1);
            code.visitVarInsn(ISTORE, FIRST_FREE + number);
        } else {
            code.visitVarInsn(ILOAD, FIRST_FREE + number - LOCALS);
            addToValue(code);
        }
    }

    static void table(MethodVisitor code, int count) {
        Label[] cases = new Label[count];
        java.util.Arrays.setAll(cases, i -> new Label());
        code.visitVarInsn(ILOAD, 1);
        code.visitTableSwitchInsn(0, count - 1, cases[0], cases);
        for (int i = 0; i < count; i++) {
            code.visitLabel(cases[i]);
            stir(code, i);
        }
    }

    static void exercise(String label, int count, ObjIntConsumer<MethodVisitor> piece) throws ReflectiveOperationException {
        Assembly assembly = new Assembly(V1_5);
        MethodVisitor code = assembly.code;
        code.visitVarInsn(ILOAD, 1);
        code.visitIntInsn(BIPUSH, 8);
        code.visitInsn(IADD);
        code.visitIntInsn(NEWARRAY, T_INT);
        code.visitVarInsn(ASTORE, ARRAY);
        for (int number = 0; number < count; number++) piece.accept(code, number);
        code.visitVarInsn(ILOAD, 1);
        code.visitInsn(I2L);
        code.visitInsn(LRETURN);
        Label end = new Label();
        code.visitLabel(end);
        IntToLongFunction function = assembly.load();
        Digest digest = new Digest(label + ", " + end.getOffset() + " bytes");
        for (int argument = 0; argument < 60; argument++) digest.add(function.applyAsLong(argument * 37));
        digest.print();
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        exercise("arithmetic", 6500, HugeMethods::stir);
        exercise("branches", 3800, HugeMethods::branch);
        exercise("array accesses", 5000, HugeMethods::access);
        exercise("loops", 2950, HugeMethods::loop);
        exercise("handlers", 3400, HugeMethods::handler);
        exercise("allocations", 4050, HugeMethods::allocation);
        exercise("live locals", 2 * LOCALS, HugeMethods::liveLocal);
        exercise("a switch", 1, (code, number) -> table(code, 4650));
    }
}
