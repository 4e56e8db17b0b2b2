import java.io.*;
import java.security.*;
import java.util.*;

/** The protection domains on the stack, and how a privileged action or a new thread bounds them. */
@SuppressWarnings("removal")
public class AccessControl {
    static final Permission HELD = new RuntimePermission("exitVM");  // Granted to the class path by its loader.
    static final Permission LACKED = new RuntimePermission("anythingElse");
    static final AccessControlContext POWERLESS =
            new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, new Permissions())});

    static class Inspector extends SecurityManager {
        Class<?>[] classes() { return getClassContext(); }
    }

    record Payload(int value) implements Serializable {}

    static boolean allows(Permission permission) {
        try {
            AccessController.checkPermission(permission);
            return true;
        } catch (AccessControlException denied) {
            return false;
        }
    }

    static List<Boolean> rights() { return List.of(allows(HELD), allows(LACKED)); }

    static <T> T privileged(AccessControlContext context, PrivilegedAction<T> action) {
        return AccessController.doPrivileged(action, context);
    }

    public static void main(String[] args) throws Exception {
        Attempt.show("plain", AccessControl::rights);
        Attempt.show("privileged", () -> privileged(null, AccessControl::rights));
        Attempt.show("restricted", () -> privileged(POWERLESS, AccessControl::rights));
        Attempt.show("privileged inside restricted", () -> privileged(POWERLESS, () -> privileged(null, AccessControl::rights)));
        Attempt.show("restricted after a collection", () -> privileged(POWERLESS, () -> {
            System.gc();
            return rights();
        }));
        Attempt.show("checked exception", () -> AccessController.doPrivileged((PrivilegedExceptionAction<?>) () -> {
            throw new IOException("from the action");
        }));
        Attempt.show("null action", () -> privileged(null, null));
        Attempt.show("frames", () -> privileged(null, () -> new Throwable().getStackTrace()));

        Thread heir = privileged(POWERLESS, () -> new Thread(() -> Attempt.show("inherited", AccessControl::rights)));
        heir.start();
        heir.join();

        System.out.println(Arrays.toString((Class<?>[]) Inspector.class.getDeclaredMethod("classes").invoke(new Inspector())));

        // Deserialization finds a class through the newest frame that a user's loader defined.
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeObject(new Payload(7));
        }
        System.out.println(new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject());
    }
}
