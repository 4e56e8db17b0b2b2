// flags: -Djava.security.manager=allow
import java.security.AccessController;
import java.security.Permission;
import java.security.PrivilegedAction;
import java.util.Arrays;

/** A security manager is asked before a class of another package is linked to, and sees the classes on the stack. */
@SuppressWarnings("removal")
public class SecurityChecks {
    public static Object restricted() { return TextLoader.outcome(() -> { AccessController.checkPermission(new RuntimePermission("x")); return "allowed"; }); }

    public static Object privileged() { return AccessController.doPrivileged((PrivilegedAction<Object>) SecurityChecks::restricted); }

    static class Manager extends SecurityManager {
        boolean isStrict = true;

        @Override
        public void checkPermission(Permission permission) {}

        @Override
        public void checkPackageAccess(String name) {
            if (isStrict && name.startsWith("secret")) throw new SecurityException("no " + name);
        }

        Object context() { return Arrays.asList(getClassContext()).subList(0, 3); }
    }

    static final Manager MANAGER = new Manager();

    public static Object context() { return MANAGER.context(); }

    public static void main(String[] args) {
        TextLoader parent = new TextLoader("parent", SecurityChecks.class.getClassLoader())
                .add("public secret/A", "public static s()%").add("public interface secret/I").add("public secret/Known").add("public Open", "public static s(Lsecret/A;)%");
        TextLoader loader = new TextLoader("child", parent);
        loader.probeIn("public Early", "ldc class#secret/Known");
        System.setSecurityManager(MANAGER);
        loader.probe("ldc class#secret/A", "ldc class#[Lsecret/A;", "invokestatic secret/A.s()%", "ldc class#secret/I",
                "ldc type#(Lsecret/A;)V", "aconst_null; invokestatic Open.s(Lsecret/A;)%",
                "ldc 'secret.A; invokestatic java/lang/Class.forName(%)Ljava/lang/Class;", "invokestatic SecurityChecks.context()*",
                "invokestatic SecurityChecks.restricted()*", "invokestatic SecurityChecks.privileged()*");
        loader.add("public B extends secret/A").load("B").add("public C implements secret/I").load("C");
        TextLoader.show("resolved before", () -> loader.call("Early", "run"));
        MANAGER.isStrict = false;
        TextLoader.show("not remembered", () -> loader.call("Probe1", "run"));
        loader.load("B");
    }
}
