import java.io.InputStream;
import java.lang.invoke.*;
import java.lang.ref.WeakReference;
import java.util.Arrays;

/** Which frames a stack trace holds, and what it keeps alive. */
public class Traces {
    static class Custom extends RuntimeException {
        Custom() { this("message"); }
        Custom(String message) { super(message); }
        @Override public Throwable fillInStackTrace() { return super.fillInStackTrace(); }
    }

    static class Traceless extends RuntimeException {
        Traceless() { super(null, null, false, false); }
    }

    static class Maker {
        final Throwable made = new Custom();
    }

    public static class Guest implements Runnable {
        public void run() { throw new IllegalStateException(); }
    }

    static class GuestLoader extends ClassLoader {
        GuestLoader() { super("guest", null); }

        Runnable newGuest() throws Exception {
            try (InputStream in = Traces.class.getResourceAsStream("Traces$Guest.class")) {
                byte[] bytes = in.readAllBytes();
                return (Runnable) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
            }
        }
    }

    static Throwable at(int depth) { return depth == 0 ? new Throwable() : at(depth - 1); }

    static int divide(int divisor) { return 1 / divisor; }

    static WeakReference<ClassLoader> guestLoader;

    static Throwable thrownByGuest() throws Exception {
        GuestLoader loader = new GuestLoader();
        guestLoader = new WeakReference<>(loader);
        return Attempt.thrownBy(loader.newGuest()::run);
    }

    public static void main(String[] args) throws Throwable {
        Attempt.show("own constructors are left out", () -> new Custom().getStackTrace());
        Attempt.show("other constructors stay", () -> new Maker().made.getStackTrace());
        Attempt.show("not writable", () -> new Traceless().getStackTrace());
        Attempt.show("refilled", () -> at(3).fillInStackTrace().getStackTrace());
        Attempt.show("raised by the VM", Attempt.thrownBy(() -> divide(0))::getStackTrace);
        Attempt.show("native frame", Attempt.thrownBy(() -> Thread.sleep(-1))::getStackTrace);
        MethodHandle divide = MethodHandles.lookup().findStatic(Traces.class, "divide", MethodType.methodType(int.class, int.class));
        Attempt.show("through a handle", Attempt.thrownBy(() -> divide.invoke((Integer) 0))::getStackTrace);
        for (int depth : new int[] {253, 254, 255, 1_022, 1_023, 2_000}) {
            StackTraceElement[] trace = at(depth).getStackTrace();
            System.out.println(depth + " deep: " + trace.length + " ending in " + trace[trace.length - 1]);
        }
        StackTraceElement library = Attempt.thrownBy(() -> Integer.parseInt("x")).getStackTrace()[0];
        System.out.println(Arrays.asList(library.getModuleName(), library.getModuleVersion(), library.getClassLoaderName()));

        Throwable thrown = thrownByGuest();
        System.gc();
        System.out.println("a trace keeps its classes: " + (guestLoader.get() != null) + " " + thrown.getStackTrace()[0]);
    }
}
