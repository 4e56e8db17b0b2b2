import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Which method a call runs, or why none (JVMS 5.4.5, 5.4.6), over hierarchies drawn from a fixed seed. */
public class Selection {
    static final String[] IN_INTERFACE = {"", "", "public m()%", "public m()%", "public m()%", "public abstract m()%",
        "public abstract m()%", "private m()%", "public static m()%"};
    static final String[] IN_CLASS = {"", "", "", "", "", "", "public m()%", "protected m()%", "m()%", "m()%", "private m()%",
        "public abstract m()%", "abstract m()%", "public static m()%"};

    final Random random;
    final TextLoader loader = new TextLoader();
    final List<String> interfaces = new ArrayList<>();
    final List<String> classes = new ArrayList<>();

    Selection(int seed) {
        random = new Random(seed * 7919L);
        for (int index = 0; index < 4; index++) declare(interfaces, "public interface I" + index, IN_INTERFACE);
        for (int index = 0; index < 4; index++) {
            String name = (random.nextBoolean() ? "p" : "q") + "/C" + index;
            declare(classes, "public " + name + (index > 0 ? " extends " + classes.get(index - 1) : ""), IN_CLASS);
        }
    }

    void declare(List<String> names, String header, String[] choices) {
        StringBuilder full = new StringBuilder(header).append(" implements");
        for (String name : interfaces) {
            if (random.nextInt(4) == 0) full.append(' ').append(name);
        }
        String member = choices[random.nextInt(choices.length)];
        String name = new ClassText(header).name;
        System.out.println(full + " { " + member + " }");
        List<String> members = new ArrayList<>(List.of(member,
                "public static lookup()* = invokestatic java/lang/invoke/MethodHandles.lookup()"
                        + "Ljava/lang/invoke/MethodHandles$Lookup;; areturn"));
        if (names == interfaces) {
            members.add("public static call(*)* = aload 0; invokeinterface " + name + ".m()%; areturn");
        } else {
            members.add("public static call(*)* = aload 0; checkcast " + name + "; invokevirtual " + name + ".m()%; areturn");
            if (!classes.isEmpty()) {
                String above = classes.get(random.nextInt(classes.size()));
                members.add("public static up(*)* = aload 0; checkcast " + name + "; invokespecial " + above + ".m()%; areturn");
            }
        }
        loader.add(full.toString(), members.toArray(new String[0]));
        names.add(name);
    }

    void exercise() throws Throwable {
        Class<?> leaf = loader.loadClass(classes.get(3).replace('/', '.'));
        Object receiver = leaf.getConstructor().newInstance();
        List<String> names = new ArrayList<>(interfaces);
        names.addAll(classes);
        for (String name : names) {
            Class<?> type = loader.loadClass(name.replace('/', '.'));
            if (!type.isInstance(receiver)) continue;
            var lookup = (MethodHandles.Lookup) type.getMethod("lookup").invoke(null);
            var signature = java.lang.invoke.MethodType.methodType(Object.class, Object.class);
            show(name + " call", () -> lookup.findStatic(type, "call", signature).invoke(receiver));
            if (classes.indexOf(name) > 0) show(name + " up", () -> lookup.findStatic(type, "up", signature).invoke(receiver));
            var result = java.lang.invoke.MethodType.methodType(String.class);
            show(name + " handle", () -> lookup.findVirtual(type, "m", result).invoke(receiver));
            show(name + " special handle", () -> lookup.findSpecial(type, "m", result, type).invoke(receiver));
            show(name + " reflected", () -> {
                var method = type.getDeclaredMethod("m");
                method.setAccessible(true);
                return method.invoke(receiver);
            });
        }
    }

    /**
     * Only the kind of error is compared: in the rarer cases HotSpot's wording depends on how the call was made, and it
     * reports some conflicts of default methods with the subclass AbstractMethodError.
     */
    static void show(String label, Attempt.Expression call) {
        Object outcome;
        try {
            outcome = call.evaluate();
        } catch (Throwable thrown) {
            while (thrown.getCause() != null) thrown = thrown.getCause();
            outcome = thrown instanceof AbstractMethodError ? IncompatibleClassChangeError.class : thrown.getClass();
        }
        System.out.println("  " + label + ": " + outcome);
    }

    /** The errors that come of changing a library under its users. */
    static void messages() {
        new TextLoader().add("public interface I", "public abstract m()%").add("public interface D", "public m()%")
                .add("public interface E", "public m()%").add("public abstract Abstract", "public abstract m()%")
                .add("public Plain", "public m()%").add("public abstract Again extends Plain", "public abstract m()%")
                .add("public A implements I").add("public B extends Abstract").add("public C extends Again")
                .add("public Both implements D E").add("public Restricted implements I", "protected m()%")
                .probe("make A; invokeinterface I.m()%", "make A; invokevirtual A.m()%", "make B; invokevirtual Abstract.m()%",
                        "make C; invokevirtual Plain.m()%", "make Both; invokevirtual Both.m()%",
                        "make Restricted; invokeinterface I.m()%");
    }

    public static void main(String[] args) throws Throwable {
        messages();
        for (int seed = 0; seed < Integer.getInteger("hierarchies", 60); seed++) new Selection(seed).exercise();
    }
}
