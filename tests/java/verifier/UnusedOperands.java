import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Method;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/** Two paths bring different values to operands that a stack map calls `top`. Those above them must arrive intact. */
public class UnusedOperands {
    static final String SIGNATURE = "(ZLjava/lang/String;)Ljava/lang/String;";
    static final Object[] LOCALS = {INTEGER, "java/lang/String"};
    static final int ALOAD_1 = 43;

    public static String join(String text, long number) { return text + number; }

    static void path(MethodVisitor code, int[] unused, long number) {
        ClassMaker.emit(code, unused);
        code.visitVarInsn(ALOAD, 1);
        code.visitLdcInsn(number);
    }

    /** Each list of instructions fills two slots. The second path comes before the meeting, or jumps back to it. */
    static byte[] make(int[] first, int[] second, boolean jumpsBack) {
        return ClassMaker.make(V17, ACC_PUBLIC, ClassMaker.OBJECT, writer -> {
            MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", SIGNATURE, null, null);
            Label other = new Label(), meeting = new Label();
            Runnable secondPath = () -> {
                code.visitLabel(other);
                code.visitFrame(F_NEW, 2, LOCALS, 0, null);
                path(code, second, 2);
                code.visitJumpInsn(GOTO, meeting);
            };
            code.visitVarInsn(ILOAD, 0);
            code.visitJumpInsn(IFEQ, other);
            path(code, first, 1);
            code.visitJumpInsn(GOTO, meeting);
            if (!jumpsBack) secondPath.run();
            code.visitLabel(meeting);
            code.visitFrame(F_NEW, 2, LOCALS, 4, new Object[] {TOP, TOP, "java/lang/String", LONG});
            code.visitMethodInsn(INVOKESTATIC, "UnusedOperands", "join", "(Ljava/lang/String;J)Ljava/lang/String;", false);
            code.visitInsn(ARETURN);
            if (jumpsBack) secondPath.run();
            code.visitMaxs(5, 2);
        });
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        int[][] fillers = {{LCONST_1}, {ICONST_5, ICONST_4}, {ALOAD_1, FCONST_2}};
        for (int[] first : fillers) {
            for (int[] second : fillers) {
                for (boolean jumpsBack : new boolean[] {false, true}) {
                    Method run = new TextLoader().define(null, make(first, second, jumpsBack)).getMethod("run", boolean.class, String.class);
                    StringBuilder results = new StringBuilder();
                    for (int call = 0; call < 40; call++) results.append(run.invoke(null, call % 3 == 0, " a"));
                    System.out.println(results);
                }
            }
        }
    }
}
