import static org.objectweb.asm.Opcodes.*;

import java.util.function.Consumer;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/** The rules of JVMS 4.10.1, each at version 61, and at versions 50 and 49, where inference is tried. */
public class TypeChecking {
    static final String OBJECT = ClassMaker.OBJECT, LIST = "java/util/AbstractList";
    static final int ILOAD_0 = 26, ILOAD_1 = 27, LLOAD_0 = 30, ALOAD_0 = 42, ALOAD_1 = 43;
    static final int ISTORE_0 = 59, ISTORE_1 = 60, LSTORE_3 = 66, ASTORE_0 = 75, ASTORE_1 = 76;

    static void check(String label, String superclass, String declaration, Consumer<MethodVisitor> code) {
        for (int version : new int[] {V17, V1_6, V1_5}) {
            ClassMaker.show(label + " at " + version, ClassMaker.withMethod(version, superclass, declaration, code));
        }
    }

    static void check(String label, String descriptor, int... opcodes) {
        check(label, OBJECT, "run" + descriptor, m -> emit(m, opcodes));
    }

    static void emit(MethodVisitor method, int... opcodes) {
        ClassMaker.emit(method, opcodes);
    }

    static void frame(MethodVisitor method, Object[] locals, Object... stack) {
        method.visitFrame(F_NEW, locals.length, locals, stack.length, stack);
    }

    static Object[] locals(Object... types) {
        return types;
    }

    static void construct(MethodVisitor method, String owner) {
        method.visitMethodInsn(INVOKESPECIAL, owner, "<init>", "()V", false);
    }

    static void stackAndLocals() {
        check("underflow", "()V", POP, RETURN);
        check("overflow", "()V", LCONST_0, LCONST_0, ICONST_0, RETURN);
        check("float as int", "()I", FCONST_0, IRETURN);
        check("half a long popped", "()V", LCONST_0, POP, RETURN);
        check("long split by dup_x1", "()V", LCONST_0, ICONST_0, DUP_X1, RETURN);
        check("long split by pop2", "()V", LCONST_0, ICONST_0, POP2, RETURN);
        check("swap and dup2", "()I", ICONST_0, FCONST_0, SWAP, DUP2, POP2, IRETURN);
        check("dup_x2", "()I", LCONST_0, ICONST_0, DUP_X2, POP, POP2, IRETURN);
        check("unset local", "()I", ILOAD_1, IRETURN);
        check("long's second half overwritten", "(J)J", ICONST_0, ISTORE_1, LLOAD_0, LRETURN);
        check("long's first half overwritten", "(J)J", ICONST_0, ISTORE_0, LLOAD_0, LRETURN);
        check("long in the last local", "()V", LCONST_0, LSTORE_3, RETURN);
        check("falls off the end", "()V", NOP);
        check("dead code", "()V", RETURN, RETURN);
        check("missing result", "()I", RETURN);
        check("unwanted result", "()V", ICONST_0, IRETURN);
        check("booleans as bytes", "([Z)I", ALOAD_0, ICONST_0, BALOAD, IRETURN);
        check("chars as shorts", "([C)I", ALOAD_0, ICONST_0, SALOAD, IRETURN);
        check("ints as objects", "([I)V", ALOAD_0, ICONST_0, AALOAD, RETURN);
        check("element of null", "()Ljava/lang/String;", ACONST_NULL, ICONST_0, AALOAD, ARETURN);
        check("length of an object", "(Ljava/lang/Object;)I", ALOAD_0, ARRAYLENGTH, IRETURN);
        check("string thrown", "(Ljava/lang/String;)V", ALOAD_0, ATHROW);
    }

    static void assignability() {
        String[] types = {"Ljava/lang/Object;", "Ljava/lang/Number;", "Ljava/lang/Long;", "Ljava/lang/Runnable;",
            "Ljava/lang/Cloneable;", "[I", "[B", "[[I", "[Ljava/lang/Object;", "[Ljava/lang/Long;", "[Ljava/lang/Runnable;"};
        for (String from : types) {
            StringBuilder accepted = new StringBuilder(from + " is a");
            for (String to : types) {
                byte[] file = ClassMaker.withMethod(V17, OBJECT, "run(" + from + ")" + to, m -> emit(m, ALOAD_0, ARETURN));
                if (new ClassMaker().link(file).equals("accepted")) accepted.append(' ').append(to);
            }
            System.out.println(accepted);
        }
        for (String descriptor : new String[] {"(LAbsent;)Ljava/lang/Object;", "(LAbsent;)LAbsent;",
                 "(LAbsent;)Ljava/lang/Runnable;", "(LAbsent;)Ljava/lang/Number;", "([Ljava/lang/Long;)[LAbsent;"}) {
            ClassMaker maker = new ClassMaker();
            String outcome = maker.link(ClassMaker.withMethod(V17, OBJECT, "run" + descriptor, m -> emit(m, ALOAD_0, ARETURN)));
            System.out.println(descriptor + ": " + outcome + ", loading" + maker.requests);
        }
    }

    static void branchesAndHandlers() {
        for (Object[] target : new Object[][] {null, locals(FLOAT), locals(TOP), locals(INTEGER, INTEGER)}) {
            check("branch to a frame", OBJECT, "run(I)V", m -> {
                Label end = new Label();
                emit(m, ILOAD_0);
                m.visitJumpInsn(IFEQ, end);
                m.visitLabel(end);
                if (target != null) frame(m, target);
                emit(m, RETURN);
            });
        }
        for (String caught : new String[] {null, "java/lang/Error", "java/lang/String"}) {
            for (boolean storeIsLast : new boolean[] {true, false}) {
                check("store under a handler of " + caught, OBJECT, "run(I)V", m -> {
                    Label start = new Label(), end = new Label(), handler = new Label();
                    m.visitTryCatchBlock(start, end, handler, caught);
                    m.visitLabel(start);
                    emit(m, ACONST_NULL, ASTORE_0);
                    if (!storeIsLast) emit(m, NOP);
                    m.visitLabel(end);
                    emit(m, RETURN);
                    m.visitLabel(handler);
                    frame(m, locals(INTEGER), "java/lang/Throwable");
                    emit(m, ILOAD_0, RETURN);
                });
            }
        }
        check("subroutine", OBJECT, "run()V", m -> {
            Label routine = new Label();
            m.visitJumpInsn(JSR, routine);
            emit(m, RETURN);
            m.visitLabel(routine);
            emit(m, ASTORE_0);
            m.visitVarInsn(RET, 0);
        });
        check("unsorted switch", OBJECT, "run()V", m -> {
            Label end = new Label();
            emit(m, ICONST_0);
            m.visitLookupSwitchInsn(end, new int[] {2, 1}, new Label[] {end, end});
            m.visitLabel(end);
            frame(m, locals());
            emit(m, RETURN);
        });
    }

    static void initialization() {
        check("no super()", OBJECT, "<init>()V", m -> emit(m, RETURN));
        for (String owner : new String[] {OBJECT, LIST, "Made"}) {
            check("this constructed as " + owner, LIST, "<init>()V", m -> {
                emit(m, ALOAD_0);
                construct(m, owner);
                emit(m, RETURN);
            });
            check("new constructed as " + owner, LIST, "run()V", m -> {
                m.visitTypeInsn(NEW, LIST);
                construct(m, owner);
                emit(m, RETURN);
            });
        }
        for (String field : new String[] {"own", "modCount"}) {
            check(field + " set before super()", LIST, "<init>()V", m -> {
                emit(m, ALOAD_0, ICONST_0);
                m.visitFieldInsn(PUTFIELD, "Made", field, "I");
                emit(m, ALOAD_0);
                construct(m, LIST);
                emit(m, RETURN);
            });
        }
        for (Object local : new Object[] {UNINITIALIZED_THIS, TOP}) {
            check("super() under a handler", OBJECT, "<init>()V", m -> {
                Label start = new Label(), end = new Label(), handler = new Label();
                m.visitTryCatchBlock(start, end, handler, null);
                m.visitLabel(start);
                emit(m, ALOAD_0);
                construct(m, OBJECT);
                m.visitLabel(end);
                emit(m, RETURN);
                m.visitLabel(handler);
                frame(m, locals(local), "java/lang/Throwable");
                emit(m, ATHROW);
            });
        }
        for (int constructions = 0; constructions < 3; constructions++) {
            int count = constructions;
            check("constructed " + count + " times", OBJECT, "run()Ljava/lang/Object;", m -> {
                m.visitTypeInsn(NEW, OBJECT);
                emit(m, DUP, DUP);
                for (int i = 0; i < count; i++) construct(m, OBJECT);
                emit(m, ARETURN);
            });
        }
        check("new object carried backwards", OBJECT, "run()V", m -> {
            Label created = new Label(), loop = new Label();
            m.visitLabel(created);
            m.visitTypeInsn(NEW, OBJECT);
            m.visitLabel(loop);
            frame(m, locals(), created);
            emit(m, NOP);
            m.visitJumpInsn(GOTO, loop);
        });
    }

    static void members() {
        for (String receiver : new String[] {"LMade;", "Ljava/util/ArrayList;"}) {
            check("protected field read from " + receiver, LIST, "run(" + receiver + ")I", m -> {
                emit(m, ALOAD_0);
                m.visitFieldInsn(GETFIELD, LIST, "modCount", "I");
                emit(m, IRETURN);
            });
            check("protected field set in " + receiver, LIST, "run(" + receiver + ")V", m -> {
                emit(m, ALOAD_0, ICONST_0);
                m.visitFieldInsn(PUTFIELD, LIST, "modCount", "I");
                emit(m, RETURN);
            });
        }
        for (String receiver : new String[] {"LMade;", "Ljava/lang/Object;", "[I"}) {
            check("clone of " + receiver, OBJECT, "run(" + receiver + ")V", m -> {
                emit(m, ALOAD_0);
                m.visitMethodInsn(INVOKEVIRTUAL, OBJECT, "clone", "()Ljava/lang/Object;", false);
                emit(m, RETURN);
            });
        }
        for (String owner : new String[] {OBJECT, "java/lang/String", "java/util/List"}) {
            for (int receiver : new int[] {ALOAD_0, ALOAD_1}) {
                check("invokespecial of " + owner, LIST, "call(Ljava/util/ArrayList;)V", m -> {
                    emit(m, receiver);
                    m.visitMethodInsn(INVOKESPECIAL, owner, "hashCode", "()I", owner.endsWith("List"));
                    emit(m, RETURN);
                });
            }
        }
        check("constructor called virtually", OBJECT, "call()V", m -> {
            emit(m, ALOAD_0);
            m.visitMethodInsn(INVOKEVIRTUAL, OBJECT, "<init>", "()V", false);
            emit(m, RETURN);
        });
        check("256 dimensions", OBJECT, "run()V", m -> {
            emit(m, ICONST_0);
            m.visitTypeInsn(ANEWARRAY, "[".repeat(255) + "I");
            emit(m, RETURN);
        });
        check("more lengths than dimensions", OBJECT, "run()V", m -> {
            emit(m, ICONST_0, ICONST_0);
            m.visitMultiANewArrayInsn("[I", 2);
            emit(m, RETURN);
        });
    }

    public static void main(String[] arguments) {
        stackAndLocals();
        assignability();
        branchesAndHandlers();
        initialization();
        members();
    }
}
