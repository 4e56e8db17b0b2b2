// String concatenation stays plain bytecode, so that these tests do not depend on method handles.
// javac-flags: -XDstringConcat=inline
import java.util.function.IntToLongFunction;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** A class with one function, whose int argument is in local 1, for bytecode that javac does not write. */
final class Assembly extends ClassLoader implements Opcodes {
    final MethodVisitor code;
    private final ClassWriter writer;

    Assembly(int version) {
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
    void emit(int... opcodes) {
        for (int opcode : opcodes) code.visitInsn(opcode);
    }

    /** Prints the function's first results, and a digest of enough more to have it compiled. */
    void exercise(String label) throws ReflectiveOperationException {
        code.visitMaxs(0, 0);
        byte[] bytes = writer.toByteArray();
        var function = (IntToLongFunction) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        Digest digest = new Digest(label + " " + function.applyAsLong(0) + " " + function.applyAsLong(1));
        for (int argument = 0; argument < 5000; argument++) digest.add(function.applyAsLong(argument));
        digest.print();
    }
}
