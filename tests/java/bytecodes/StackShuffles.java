import org.objectweb.asm.Opcodes;

/** Every form of pop, dup and swap in JVMS chapter 6, on every kind of value. */
public class StackShuffles implements Opcodes {
    // The stack before and after, deepest first: 1 is a one-slot value and 2 a two-slot one.
    record Form(String name, int opcode, String before, String after) {}

    static final Form[] FORMS = {
        new Form("nop", NOP, "12", "12"), new Form("pop", POP, "21", "2"), new Form("pop2", POP2, "111", "1"),
        new Form("pop2", POP2, "12", "1"), new Form("swap", SWAP, "11", "11"), new Form("dup", DUP, "1", "11"),
        new Form("dup_x1", DUP_X1, "11", "111"), new Form("dup_x2", DUP_X2, "111", "1111"),
        new Form("dup_x2", DUP_X2, "21", "121"), new Form("dup2", DUP2, "11", "1111"),
        new Form("dup2", DUP2, "2", "22"),
        new Form("dup2_x1", DUP2_X1, "111", "11111"), new Form("dup2_x1", DUP2_X1, "12", "212"),
        new Form("dup2_x2", DUP2_X2, "1111", "111111"), new Form("dup2_x2", DUP2_X2, "112", "2112"),
        new Form("dup2_x2", DUP2_X2, "211", "11211"), new Form("dup2_x2", DUP2_X2, "22", "222"),
    };

    enum Kind { INTEGRAL, FLOATING, REFERENCE }

    static void push(Assembly assembly, Kind kind, boolean wide, int number) {
        assembly.code.visitVarInsn(ILOAD, 1);
        assembly.code.visitIntInsn(BIPUSH, number);
        assembly.emit(IADD);
        if (wide) {
            assembly.emit(kind == Kind.FLOATING ? I2D : I2L);
        } else if (kind == Kind.FLOATING) {
            assembly.emit(I2F);
        } else if (kind == Kind.REFERENCE) {
            assembly.emit(ICONST_5, IREM);
            assembly.code.visitIntInsn(NEWARRAY, T_INT);
        }
    }

    /** Pops a value into the long in local 2. A reference is an array, and stands for its length. */
    static void fold(Assembly assembly, Kind kind, boolean wide) {
        if (kind == Kind.FLOATING) {
            assembly.emit(wide ? D2L : F2L);
        } else if (!wide) {
            assembly.emit(kind == Kind.REFERENCE ? ARRAYLENGTH : NOP, I2L);
        }
        assembly.code.visitVarInsn(LLOAD, 2);
        assembly.code.visitLdcInsn(10L);
        assembly.emit(LMUL, LADD);
        assembly.code.visitVarInsn(LSTORE, 2);
    }

    public static void main(String[] args) throws Exception {
        for (Form form : FORMS) {
            for (Kind kind : Kind.values()) {
                Assembly assembly = new Assembly(V17);
                assembly.emit(LCONST_0);
                assembly.code.visitVarInsn(LSTORE, 2);
                for (int i = 0; i < form.before.length(); i++) {
                    push(assembly, kind, form.before.charAt(i) == '2', i + 1);
                }
                assembly.emit(form.opcode, ICONST_1);
                assembly.code.visitIntInsn(NEWARRAY, T_BYTE);  // A collection here must find the shuffled references.
                assembly.emit(POP);
                for (int i = form.after.length() - 1; i >= 0; i--) fold(assembly, kind, form.after.charAt(i) == '2');
                assembly.code.visitVarInsn(LLOAD, 2);
                assembly.emit(LRETURN);
                assembly.exercise(form.name + " " + form.before + " " + kind);
            }
        }
    }
}
