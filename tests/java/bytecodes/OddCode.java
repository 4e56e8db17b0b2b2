// String concatenation stays plain bytecode, so that these tests do not depend on method handles.
// javac-flags: -XDstringConcat=inline
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Wide instructions, and valid control flow that javac never writes. */
public class OddCode implements Opcodes {
    /** Passes a value through a local of each type: the short forms, the one-byte form and the wide one. */
    static void locals(int local) throws Exception {
        Assembly assembly = new Assembly(V17);
        MethodVisitor code = assembly.code;
        code.visitVarInsn(ILOAD, 1);
        code.visitVarInsn(ISTORE, local);
        code.visitIincInsn(local, -30000);
        code.visitIincInsn(local, -128);
        code.visitVarInsn(ILOAD, local);
        Type[] types = {Type.FLOAT_TYPE, Type.DOUBLE_TYPE, Type.LONG_TYPE};
        int[] conversions = {I2F, F2D, D2L};
        for (int i = 0; i < types.length; i++) {
            assembly.emit(conversions[i]);
            code.visitVarInsn(types[i].getOpcode(ISTORE), local);
            code.visitVarInsn(types[i].getOpcode(ILOAD), local);
        }
        code.visitLdcInsn("text");
        code.visitVarInsn(ASTORE, local);
        code.visitVarInsn(ALOAD, local);
        code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", "length", "()I", false);
        assembly.emit(I2L, LADD, LRETURN);
        assembly.exercise("local " + local);
    }

    /** Enough constants to need ldc_w, and jumps long enough to need goto_w. */
    static void farJumps() throws Exception {
        Assembly assembly = new Assembly(V17);
        MethodVisitor code = assembly.code;
        Label back = new Label();
        Label far = new Label();
        code.visitVarInsn(ILOAD, 1);
        code.visitJumpInsn(GOTO, far);
        code.visitLabel(back);
        for (int i = 0; i < 300; i++) {
            code.visitLdcInsn(1_000_003 * (i + 1));
            assembly.emit(i % 2 == 0 ? IADD : IXOR);
        }
        assembly.emit(I2L, LRETURN);
        for (int i = 0; i < 33000; i++) assembly.emit(NOP);
        code.visitLabel(far);
        code.visitJumpInsn(GOTO, back);
        assembly.exercise("far jumps");
    }

    /** A loop with two entries, which keeps its sum on the operand stack. */
    static void irreducibleLoop() throws Exception {
        Assembly assembly = new Assembly(V17);
        MethodVisitor code = assembly.code;
        Label first = new Label();
        Label second = new Label();
        assembly.emit(LCONST_1);
        code.visitVarInsn(ILOAD, 1);
        assembly.emit(ICONST_1, IAND);
        code.visitJumpInsn(IFEQ, second);
        code.visitLabel(first);
        code.visitLdcInsn(3L);
        assembly.emit(LMUL);
        code.visitLabel(second);
        code.visitVarInsn(ILOAD, 1);
        assembly.emit(I2L, LADD);
        code.visitIincInsn(1, -97);
        code.visitVarInsn(ILOAD, 1);
        code.visitJumpInsn(IFGT, first);
        assembly.emit(LRETURN);
        assembly.exercise("irreducible loop");
    }

    /** The result of lcmp, fcmpl and their kin, used as a number rather than by a branch. */
    static void comparison(int opcode, int conversion, int divide) throws Exception {
        Assembly assembly = new Assembly(V17);
        for (int modulus : new int[] {ICONST_3, ICONST_4}) {
            assembly.code.visitVarInsn(ILOAD, 1);
            assembly.emit(modulus, IREM, conversion);
        }
        // With floating point, 0 / 0 makes a NaN.
        assembly.emit(divide, ICONST_1, conversion, opcode, I2L, LRETURN);
        assembly.exercise("comparison " + opcode);
    }

    /** An object that is not yet initialised waits in a local, and a handler is also reached by falling into it. */
    static void fallIntoHandler() throws Exception {
        Assembly assembly = new Assembly(V17);
        MethodVisitor code = assembly.code;
        String type = "java/lang/ArithmeticException";
        Label start = new Label();
        Label handler = new Label();
        code.visitTryCatchBlock(start, handler, handler, type);
        code.visitLabel(start);
        code.visitTypeInsn(NEW, type);
        code.visitVarInsn(ASTORE, 2);
        assembly.emit(ICONST_5);
        code.visitVarInsn(ILOAD, 1);
        assembly.emit(ICONST_3, IAND, IDIV);
        code.visitVarInsn(ISTORE, 1);
        code.visitVarInsn(ALOAD, 2);
        code.visitMethodInsn(INVOKESPECIAL, type, "<init>", "()V", false);
        code.visitVarInsn(ALOAD, 2);
        code.visitLabel(handler);
        assembly.emit(POP);
        code.visitVarInsn(ILOAD, 1);
        assembly.emit(I2L, LRETURN);
        assembly.exercise("fall into handler");
    }

    /** A store into a narrow array truncates, and one into a boolean array keeps only the lowest bit. */
    static void narrowStore(int arrayType, int store, int load) throws Exception {
        Assembly assembly = new Assembly(V17);
        assembly.emit(ICONST_1);
        assembly.code.visitIntInsn(NEWARRAY, arrayType);
        assembly.emit(ICONST_0, DUP2);
        assembly.code.visitVarInsn(ILOAD, 1);
        assembly.code.visitLdcInsn(0x1abcdf);
        assembly.emit(IMUL, store, load, I2L, LRETURN);
        assembly.exercise("narrow store " + arrayType);
    }

    public static void main(String[] args) throws Exception {
        for (int local : new int[] {0, 1, 2, 3, 4, 255, 256, 1000}) locals(local);
        farJumps();
        irreducibleLoop();
        comparison(LCMP, I2L, LSUB);
        comparison(FCMPL, I2F, FDIV);
        comparison(FCMPG, I2F, FDIV);
        comparison(DCMPL, I2D, DDIV);
        comparison(DCMPG, I2D, DDIV);
        fallIntoHandler();
        narrowStore(T_BOOLEAN, BASTORE, BALOAD);
        narrowStore(T_BYTE, BASTORE, BALOAD);
        narrowStore(T_CHAR, CASTORE, CALOAD);
        narrowStore(T_SHORT, SASTORE, SALOAD);
    }
}
