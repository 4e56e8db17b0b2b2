import static org.objectweb.asm.Opcodes.*;

import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** Builds the class `Made` exactly as told, links it in a loader of its own and prints what came of that. */
final class ClassMaker extends ClassLoader {
    static final String OBJECT = "java/lang/Object";

    /** The names that the VM asked this loader for. */
    final StringBuilder requests = new StringBuilder();

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        requests.append(' ').append(name);
        return super.loadClass(name, resolve);
    }

    static byte[] make(int version, int access, String superclass, Consumer<ClassWriter> members) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(version, access, "Made", null, superclass, null);
        members.accept(writer);
        return writer.toByteArray();
    }

    /** `declaration` is a name and a descriptor; a method named `run` is static. It has 4 stack slots and 4 locals. */
    static byte[] withMethod(int version, String superclass, String declaration, Consumer<MethodVisitor> code) {
        int split = declaration.indexOf('(');
        String name = declaration.substring(0, split);
        return make(version, ACC_PUBLIC, superclass, writer -> {
            writer.visitField(0, "own", "I", null, null);
            MethodVisitor method =
                    writer.visitMethod(name.equals("run") ? ACC_STATIC : 0, name, declaration.substring(split), null, null);
            code.accept(method);
            method.visitMaxs(4, 4);
        });
    }

    static void emit(MethodVisitor method, int... opcodes) {
        for (int opcode : opcodes) method.visitInsn(opcode);
    }

    /** The first line of the error, if any. */
    String link(byte[] file) {
        try {
            defineClass(null, file, 0, file.length).getFields();
            return "accepted";
        } catch (LinkageError error) {
            String text = error.toString();
            return text.contains("\n") ? text.substring(0, text.indexOf('\n')) : text;
        }
    }

    static void show(String label, byte[] file) {
        System.out.println(label + ": " + new ClassMaker().link(file));
    }
}
