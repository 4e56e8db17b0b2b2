import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Assembles a class file from text, for classes that javac would refuse to write.
 *
 * <p>The header is like {@code public final a/B extends a/A implements I J version 52}, and may also have the lists
 * {@code host}, {@code members} and {@code permits}. A member is {@code private static f:I}, {@code public m()V} or
 * {@code m()V = instruction; label:; instruction}. A method without instructions returns its own name. In a descriptor,
 * {@code %} is String and {@code *} is Object. A class gets a public constructor unless it has one.
 */
public final class ClassText implements Opcodes {
    private static final List<String> KEYWORDS = List.of("extends", "implements", "version", "host", "members", "permits");

    public final String name;
    private final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);

    public ClassText(String header, String... members) {
        Map<String, List<String>> parts = new HashMap<>();
        List<String> leading = new ArrayList<>();
        List<String> current = leading;
        for (String word : header.trim().split(" +")) {
            if (KEYWORDS.contains(word)) parts.put(word, current = new ArrayList<>());
            else current.add(word);
        }
        name = leading.remove(leading.size() - 1);
        int access = accessOf(leading);
        boolean isInterface = (access & ACC_INTERFACE) != 0;
        String superName = parts.getOrDefault("extends", List.of("java/lang/Object")).get(0);
        writer.visit(Integer.parseInt(parts.getOrDefault("version", List.of("61")).get(0)),
                access | (isInterface ? ACC_ABSTRACT : ACC_SUPER), name, null, superName,
                parts.getOrDefault("implements", List.of()).toArray(new String[0]));
        parts.getOrDefault("host", List.of()).forEach(writer::visitNestHost);
        parts.getOrDefault("members", List.of()).forEach(writer::visitNestMember);
        parts.getOrDefault("permits", List.of()).forEach(writer::visitPermittedSubclass);
        for (String member : members) addMember(member);
        if (!isInterface && Arrays.stream(members).noneMatch(member -> member.split("=")[0].contains("<init>"))) {
            addMember("public <init>()V = aload 0; invokespecial " + superName + ".<init>()V; return");
        }
    }

    public byte[] bytes() { return writer.toByteArray(); }

    private static int constant(String name) {
        try {
            return Opcodes.class.getField(name.toUpperCase(Locale.ROOT)).getInt(null);
        } catch (ReflectiveOperationException unknown) {
            throw new IllegalArgumentException(name, unknown);
        }
    }

    private static int accessOf(List<String> modifiers) {
        int access = 0;
        for (String modifier : modifiers) access |= constant("ACC_" + modifier);
        return access;
    }

    private static String expand(String descriptor) {
        return descriptor.replace("%", "Ljava/lang/String;").replace("*", "Ljava/lang/Object;");
    }

    /** "owner.name(I)V" or "owner.name:I"; the owner is optional. */
    private record Reference(String owner, String name, String descriptor) {
        static Reference of(String text) {
            int end = text.contains("(") ? text.indexOf('(') : text.indexOf(':');
            int dot = text.lastIndexOf('.', end);
            return new Reference(expand(text.substring(0, Math.max(dot, 0))), text.substring(dot + 1, end),
                    expand(text.substring(text.contains("(") ? end : end + 1)));
        }
    }

    private void addMember(String text) {
        if (text.isEmpty()) return;
        String[] sides = text.split(" = ", 2);
        List<String> words = new ArrayList<>(List.of(sides[0].trim().split(" +")));
        Reference member = Reference.of(words.remove(words.size() - 1));
        int access = accessOf(words);
        if (!member.descriptor.startsWith("(")) {
            writer.visitField(access, member.name, member.descriptor, null, sides.length > 1 ? value(sides[1]) : null);
            return;
        }
        MethodVisitor code = writer.visitMethod(access, member.name, member.descriptor, null, null);
        if ((access & (ACC_ABSTRACT | ACC_NATIVE)) != 0) return;
        String body = sides.length > 1 ? sides[1] : "ldc '" + name + "." + member.name + "; areturn";
        Map<String, Label> labels = new HashMap<>();
        // A descriptor can end in a semicolon too, but no plain word follows it.
        for (String instruction : body.split("; (?=[a-z]\\w*([ !:;]|$))")) addInstruction(code, labels, instruction.split(" +"));
        code.visitMaxs(0, 0);
    }

    /** 12, 12L, 1.5, 'text, class#Name, type#()V, invokestatic#Owner.name()V, or dynamic#name:I|bootstrap|arguments. */
    private static Object value(String text) {
        if (text.startsWith("'")) return text.substring(1);
        if (!text.contains("#")) {
            if (text.endsWith("L")) return Long.valueOf(text.substring(0, text.length() - 1));
            return text.contains(".") ? (Object) Double.valueOf(text) : (Object) Integer.valueOf(text);
        }
        String[] sides = text.split("#", 2);
        if (sides[0].equals("class")) return Type.getObjectType(expand(sides[1]));
        if (sides[0].equals("type")) return Type.getMethodType(expand(sides[1]));
        String[] parts = sides[1].split("\\|");
        Reference member = Reference.of(parts[0]);
        if (sides[0].equals("dynamic")) {
            return new ConstantDynamic(member.name, member.descriptor, (Handle) value(parts[1]), values(parts, 2));
        }
        String kind = sides[0].replace("!", "");
        return new Handle(constant("H_" + kind), member.owner, member.name, member.descriptor, namesInterface(sides[0]));
    }

    private static Object[] values(String[] texts, int start) {
        return Arrays.stream(texts, start, texts.length).map(ClassText::value).toArray();
    }

    /** A "!" after the instruction's name flips the kind of its method constant. */
    private static boolean namesInterface(String instruction) {
        return instruction.startsWith("invokeinterface") != instruction.endsWith("!");
    }

    private static void addInstruction(MethodVisitor code, Map<String, Label> labels, String[] words) {
        java.util.function.Function<String, Label> label = name -> labels.computeIfAbsent(name, unused -> new Label());
        if (words[0].endsWith(":")) {
            code.visitLabel(label.apply(words[0].substring(0, words[0].length() - 1)));
        } else if (words[0].equals("try")) {
            code.visitTryCatchBlock(label.apply(words[1]), label.apply(words[2]), label.apply(words[3]),
                    words.length > 4 ? words[4] : null);
        } else if (words[0].equals("make")) {
            code.visitTypeInsn(NEW, words[1]);
            code.visitInsn(DUP);
            code.visitMethodInsn(INVOKESPECIAL, words[1], "<init>", "()V", false);
        } else {
            int opcode = constant(words[0].replace("!", ""));
            if (words.length == 1) code.visitInsn(opcode);
            else if (opcode >= IFEQ && opcode <= JSR || opcode >= IFNULL) code.visitJumpInsn(opcode, label.apply(words[1]));
            else addOperation(code, opcode, words);
        }
    }

    private static void addOperation(MethodVisitor code, int opcode, String[] words) {
        switch (opcode) {
            case LDC -> code.visitLdcInsn(value(words[1]));
            case IINC -> code.visitIincInsn(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
            case BIPUSH, SIPUSH, NEWARRAY -> code.visitIntInsn(opcode, Integer.parseInt(words[1]));
            case NEW, ANEWARRAY, CHECKCAST, INSTANCEOF -> code.visitTypeInsn(opcode, expand(words[1]));
            case MULTIANEWARRAY -> code.visitMultiANewArrayInsn(expand(words[1]), Integer.parseInt(words[2]));
            case GETSTATIC, PUTSTATIC, GETFIELD, PUTFIELD -> {
                Reference field = Reference.of(words[1]);
                code.visitFieldInsn(opcode, field.owner, field.name, field.descriptor);
            }
            case INVOKEVIRTUAL, INVOKESPECIAL, INVOKESTATIC, INVOKEINTERFACE -> {
                Reference method = Reference.of(words[1]);
                code.visitMethodInsn(opcode, method.owner, method.name, method.descriptor, namesInterface(words[0]));
            }
            case INVOKEDYNAMIC -> {
                Reference site = Reference.of(words[1]);
                code.visitInvokeDynamicInsn(site.name, site.descriptor, (Handle) value(words[2]), values(words, 3));
            }
            default -> code.visitVarInsn(opcode, Integer.parseInt(words[1]));
        }
    }
}
