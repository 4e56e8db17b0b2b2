import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** jsr, jsr_w, ret and wide ret, as compilers before Java 6 used them. */
public class Subroutines implements Opcodes {
    static void returnLocal1(Assembly assembly) {
        assembly.code.visitVarInsn(ILOAD, 1);
        assembly.emit(I2L, LRETURN);
    }

    /** One subroutine, called while local 2 holds an int and again while it holds an array, calls another. */
    static void nested(String label, int addressLocal, int padding) throws Exception {
        Assembly assembly = new Assembly(V1_4);
        MethodVisitor code = assembly.code;
        Label outer = new Label();
        Label inner = new Label();
        code.visitLdcInsn(0x7ffffff1);
        code.visitVarInsn(ISTORE, 2);
        code.visitJumpInsn(JSR, outer);
        code.visitVarInsn(ILOAD, 2);
        assembly.emit(ICONST_3, IAND);
        code.visitIntInsn(NEWARRAY, T_INT);
        code.visitVarInsn(ASTORE, 2);
        code.visitJumpInsn(JSR, outer);
        code.visitVarInsn(ALOAD, 2);
        assembly.emit(ARRAYLENGTH);
        code.visitVarInsn(ILOAD, 1);
        assembly.emit(IADD, I2L, LRETURN);
        for (int i = 0; i < padding; i++) assembly.emit(NOP);

        code.visitLabel(outer);
        code.visitVarInsn(ASTORE, addressLocal);
        code.visitIincInsn(1, 10);
        code.visitJumpInsn(JSR, inner);
        code.visitVarInsn(RET, addressLocal);

        code.visitLabel(inner);
        code.visitVarInsn(ASTORE, addressLocal + 1);
        assembly.emit(ICONST_5);
        code.visitIntInsn(NEWARRAY, T_LONG);
        assembly.emit(ARRAYLENGTH);
        code.visitVarInsn(ILOAD, 1);
        assembly.emit(IMUL);
        code.visitVarInsn(ISTORE, 1);
        code.visitVarInsn(RET, addressLocal + 1);
        assembly.exercise(label);
    }

    /** try { n = 100 / (n & 3); } catch (any) { n = -1; } finally { n += 7; } */
    static void asFinally() throws Exception {
        Assembly assembly = new Assembly(V1_4);
        MethodVisitor code = assembly.code;
        Label start = new Label();
        Label end = new Label();
        Label handler = new Label();
        Label subroutine = new Label();
        code.visitTryCatchBlock(start, end, handler, null);
        code.visitLabel(start);
        code.visitIntInsn(BIPUSH, 100);
        code.visitVarInsn(ILOAD, 1);
        assembly.emit(ICONST_3, IAND, IDIV);
        code.visitVarInsn(ISTORE, 1);
        code.visitLabel(end);
        code.visitJumpInsn(JSR, subroutine);
        returnLocal1(assembly);
        code.visitLabel(handler);
        assembly.emit(POP, ICONST_M1);
        code.visitVarInsn(ISTORE, 1);
        code.visitJumpInsn(JSR, subroutine);
        returnLocal1(assembly);
        code.visitLabel(subroutine);
        code.visitVarInsn(ASTORE, 2);
        code.visitIincInsn(1, 7);
        code.visitVarInsn(RET, 2);
        assembly.exercise("finally");
    }

    /** A loop calls a subroutine, which leaves the loop by a plain jump. */
    static void withoutReturn() throws Exception {
        Assembly assembly = new Assembly(V1_4);
        MethodVisitor code = assembly.code;
        Label loop = new Label();
        Label subroutine = new Label();
        Label exit = new Label();
        code.visitLabel(loop);
        code.visitJumpInsn(JSR, subroutine);
        code.visitJumpInsn(GOTO, loop);
        code.visitLabel(subroutine);
        code.visitVarInsn(ASTORE, 2);
        code.visitIincInsn(1, 3);
        code.visitVarInsn(ILOAD, 1);
        code.visitIntInsn(BIPUSH, 15);
        assembly.emit(IAND);
        code.visitJumpInsn(IFEQ, exit);
        code.visitVarInsn(RET, 2);
        code.visitLabel(exit);
        returnLocal1(assembly);
        assembly.exercise("without return");
    }

    public static void main(String[] args) throws Exception {
        nested("nested", 3, 0);
        nested("wide ret", 300, 0);
        nested("jsr_w", 3, 33000);
        asFinally();
        withoutReturn();
    }
}
