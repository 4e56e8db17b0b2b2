import java.lang.reflect.InvocationTargetException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Defines the classes that it was given as {@link ClassText}, and asks its parent for the rest. */
public class TextLoader extends ClassLoader {
    private final Map<String, byte[]> files = new ConcurrentHashMap<>();
    private int probeCount;

    public TextLoader() { this("text", TextLoader.class.getClassLoader()); }

    public TextLoader(String name, ClassLoader parent) { super(name, parent); }

    public TextLoader add(String header, String... members) {
        ClassText text = new ClassText(header, members);
        files.put(text.name.replace('/', '.'), text.bytes());
        return this;
    }

    public Class<?> define(String name, byte[] file) { return defineClass(name, file, 0, file.length); }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!files.containsKey(name)) return super.loadClass(name, resolve);
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : define(name, files.get(name));
        }
    }

    /** Calls a public static method that has no parameters. */
    public Object call(String className, String method) throws Throwable {
        try {
            return Class.forName(className, true, this).getMethod(method).invoke(null);
        } catch (InvocationTargetException wrapper) {
            throw wrapper.getCause();
        }
    }

    /** Shows the outcome of initialising a class. */
    public TextLoader load(String className) {
        show("load " + className, () -> Class.forName(className, true, this));
        return this;
    }

    /** Runs instructions that leave an object, in a class with this header, twice: a failure must be remembered. */
    public TextLoader probeIn(String header, String instructions, String... members) {
        String[] all = java.util.Arrays.copyOf(members, members.length + 1);
        all[members.length] = "public static run()* = " + instructions + "; areturn";
        add(header, all);
        String name = new ClassText(header).name.replace('/', '.');
        String first = outcome(() -> call(name, "run"));
        String second = outcome(() -> call(name, "run"));
        System.out.println(instructions + "\n    " + first + (withoutCauses(second).equals(withoutCauses(first)) ? "" : "\n    then " + second));
        return this;
    }

    /** HotSpot forgets the cause of a call site's failure. */
    private static String withoutCauses(String outcome) { return outcome.split(" <- ")[0]; }

    public TextLoader probe(String... instructionLists) {
        for (String instructions : instructionLists) probeIn("public Probe" + ++probeCount, instructions);
        return this;
    }

    public static void show(String label, Attempt.Expression expression) {
        System.out.println(label + "\n    " + outcome(expression));
    }

    /** The value, or the exception with its causes, without identity hashes and the suffixes of hidden classes. */
    public static String outcome(Attempt.Expression expression) {
        StringBuilder text = new StringBuilder();
        try {
            text.append(expression.evaluate());
        } catch (Throwable thrown) {
            text.append(summary(thrown));
            for (Throwable cause = thrown.getCause(); cause != null; cause = cause.getCause()) {
                text.append(" <- ").append(summary(cause));
            }
        }
        return text.toString().replaceAll("0x\\p{XDigit}+", "0x").replaceAll("@\\p{XDigit}{3,}", "@");
    }

    /** How a verifier explains itself is its own affair. */
    private static String summary(Throwable thrown) {
        return thrown instanceof VerifyError ? "VerifyError" : thrown.toString();
    }
}
