import java.util.function.IntToLongFunction;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** A class with one function, whose int argument is in local 1, for bytecode that javac does not write. */
public final class Assembly extends ClassLoader implements Opcodes {
    public final MethodVisitor code;
    private final ClassWriter writer;

    public Assembly(int version) {
        writer = new ClassWriter(version >= V1_7 ? ClassWriter.COMPUTE_FRAMES : ClassWriter.COMPUTE_MAXS);
        String[] interfaces = {"java/util/function/IntToLongFunction"};
        writer.visit(version, ACC_PUBLIC | ACC_SUPER, "Assembled", null, "java/lang/Object", interfaces);
        MethodVisitor constructor = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        constructor.visitVarInsn(ALOAD, 0);
        constructor.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        constructor.visitInsn(RETURN);
        constructor.visitMaxs(0, 0);
        code = writer.visitMethod(ACC_PUBLIC, "applyAsLong", "(I)J", null, null);
    }

    /** Appends instructions that have no operands. */
    public void emit(int... opcodes) {
        for (int opcode : opcodes) code.visitInsn(opcode);
    }

    /** Ends the code, and makes an instance. */
    public IntToLongFunction load() throws ReflectiveOperationException {
        code.visitMaxs(0, 0);
        byte[] bytes = writer.toByteArray();
        return (IntToLongFunction) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
    }

    /** Prints the function's first results, and a digest of enough more to have it compiled. */
    public void exercise(String label) throws ReflectiveOperationException {
        IntToLongFunction function = load();
        Digest digest = new Digest(label + " " + function.applyAsLong(0) + " " + function.applyAsLong(1));
        for (int argument = 0; argument < 5000; argument++) digest.add(function.applyAsLong(argument));
        digest.print();
    }
}
