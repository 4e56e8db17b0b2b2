import static org.objectweb.asm.Opcodes.*;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.objectweb.asm.Attribute;
import org.objectweb.asm.ByteVector;
import org.objectweb.asm.ClassWriter;

/** The format checks of JVMS 4.8, and how they vary with the version. */
public class FormatChecks {
    static final String OBJECT = ClassMaker.OBJECT;
    static final int INTERFACE = ACC_INTERFACE | ACC_ABSTRACT;

    static void check(String label, Consumer<ClassWriter> members) {
        for (int version : new int[] {V17, V1_4}) {
            ClassMaker.show(label + " at " + version, ClassMaker.make(version, ACC_PUBLIC, OBJECT, members));
        }
    }

    static Attribute attribute(String name, int length) {
        return new Attribute(name) {
            @Override
            protected ByteVector write(ClassWriter writer, byte[] code, int codeLength, int maxStack, int maxLocals) {
                return new ByteVector().putByteArray(new byte[length], 0, length);
            }
        };
    }

    static void header() {
        byte[] good = ClassMaker.withMethod(V17, OBJECT, "run()V", m -> m.visitInsn(RETURN));
        Digest truncations = new Digest("truncations");
        for (int length = 0; length < good.length; length++) truncations.add(new ClassMaker().link(Arrays.copyOf(good, length)));
        truncations.print();
        ClassMaker.show("extra byte", Arrays.copyOf(good, good.length + 1));
        ClassMaker.show("no magic", new byte[24]);
        for (int version : new int[] {44, 45, 62, 1 << 16 | 55, 1 << 16 | 56, V_PREVIEW | 60, V_PREVIEW | 61}) {
            ClassMaker.show("version", ClassMaker.make(version, ACC_PUBLIC, OBJECT, writer -> {}));
        }
        ClassMaker.show("no superclass", ClassMaker.make(V17, ACC_PUBLIC, null, writer -> {}));
        ClassMaker.show("array superclass", ClassMaker.make(V17, ACC_PUBLIC, "[I", writer -> {}));
        ClassMaker.show("interface's superclass", ClassMaker.make(V17, INTERFACE, "java/lang/Number", writer -> {}));
    }

    /** Tries every pair of bits, on top of `base`. */
    static void flags(String label, int base, IntFunction<byte[]> make) {
        Digest digest = new Digest(label);
        for (int first = 0; first < 16; first++) {
            for (int second = 0; second <= first; second++) digest.add(new ClassMaker().link(make.apply(base ^ (1 << first | 1 << second))));
        }
        digest.print();
    }

    static void flags() {
        for (int version : new int[] {V1_4, V1_5, V1_8, V17}) {
            flags("class flags at " + version, 0, access -> ClassMaker.make(version, access, OBJECT, writer -> {}));
            for (int kind : new int[] {0, INTERFACE}) {
                flags("field flags at " + version, kind == 0 ? 0 : ACC_PUBLIC | ACC_STATIC | ACC_FINAL,
                        access -> ClassMaker.make(version, kind, OBJECT, w -> w.visitField(access, "f", "I", null, null)));
                for (String name : new String[] {"m", "<init>"}) {
                    flags(name + " flags at " + version, kind == 0 ? 0 : ACC_PUBLIC | ACC_ABSTRACT,
                            access -> ClassMaker.make(version, kind, OBJECT, w -> w.visitMethod(access, name, "()V", null, null)));
                }
            }
        }
    }

    static void namesAndDescriptors() {
        for (String name : new String[] {"", "a-b", "1a", "a.b", "a/b", "a//b", "/a", "a/", "a;", "<a>", "[V", "[La.b;"}) {
            check("class " + name, writer -> writer.newClass(name));
            check("field " + name, writer -> writer.visitField(0, name, "I", null, null));
            check("method " + name, writer -> writer.newMethod(OBJECT, name, "()V", false));
        }
        for (String type : new String[] {"V", "II", "[", "La", "L;", "La-b;", "La.b;", "[".repeat(256) + "I"}) {
            check("field type", writer -> writer.visitField(0, "f", type, null, null));
            check("result type", writer -> writer.newMethod(OBJECT, "m", "()" + type, false));
        }
        check("constructor's result", writer -> writer.newMethod(OBJECT, "<init>", "()I", false));
        check("reference to <clinit>", writer -> writer.newMethod(OBJECT, "<clinit>", "()V", false));
        check("field with a method's type", writer -> writer.newField(OBJECT, "f", "()V"));
        check("method type", writer -> writer.newMethodType("()V"));
        for (int access : new int[] {ACC_NATIVE, ACC_NATIVE | ACC_STATIC}) {
            check("255 slots", writer -> writer.visitMethod(access, "m", "(I" + "J".repeat(127) + ")V", null, null));
        }
    }

    static void membersAndAttributes() {
        check("two fields", writer -> {
            for (int i = 0; i < 2; i++) writer.visitField(0, "f", "I", null, null);
        });
        check("two methods", writer -> {
            for (int i = 0; i < 2; i++) writer.visitMethod(ACC_NATIVE, "m", "()V", null, null);
        });
        for (String type : new String[] {"Z", "J", "Ljava/lang/Object;", "[I"}) {
            check("int constant in " + type, writer -> writer.visitField(ACC_STATIC, "f", type, null, 1));
        }
        for (String name : new String[] {"SourceFile", "Signature", "Synthetic", "InnerClasses", "EnclosingMethod", "NestHost",
                 "NestMembers", "Record", "PermittedSubclasses", "BootstrapMethods", "RuntimeVisibleAnnotations", "Unheard"}) {
            check("class's " + name, writer -> writer.visitAttribute(attribute(name, 2)));
            check("field's " + name, writer -> writer.visitField(0, "f", "I", null, null).visitAttribute(attribute(name, 2)));
        }
        for (String name : new String[] {"Exceptions", "MethodParameters", "AnnotationDefault", "Code"}) {
            check("method's " + name, writer -> writer.visitMethod(ACC_NATIVE, "m", "()V", null, null).visitAttribute(attribute(name, 2)));
        }
    }

    public static void main(String[] arguments) {
        header();
        flags();
        namesAndDescriptors();
        membersAndAttributes();
    }
}
