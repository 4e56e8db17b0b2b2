import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.CountDownLatch;

/** What initialises a class, in which order, and what a failure leaves behind (JVMS 5.5). */
public class InitialisationOrder {
    public static void note(String name) { System.out.println("initialising " + name); }

    static String announces(String name) {
        return "static <clinit>()V = ldc '" + name + "; invokestatic InitialisationOrder.note(%)V; return";
    }

    static String fails(String type) { return "static <clinit>()V = make java/lang/" + type + "; athrow"; }

    static TextLoader family() {
        return new TextLoader().add("public interface Top", announces("Top"), "public d()%")
                .add("public interface Plain implements Top", announces("Plain"), "public static final c:%", "public static s()%")
                .add("public interface Private", announces("Private"), "private p()%")
                .add("public interface Below implements Plain Private", announces("Below"), "public e()%", "public static final b:%")
                .add("public A", announces("A"), "public static f:%", "public static final k:% = 'k", "public static s()%")
                .add("public B extends A implements Below", announces("B"), "public static own()%");
    }

    static void triggers() {
        for (String use : new String[] {"new B; pop; aconst_null", "getstatic B.f:%", "getstatic B.k:%", "getstatic B.c:%",
                 "getstatic B.b:%", "invokestatic B.s()%", "invokestatic! Plain.s()%", "ldc class#B", "getstatic B.missing:%",
                 "iconst_1; anewarray B; pop; aconst_null", "ldc invokestatic#B.own()%", "ldc getstatic#B.f:%",
                 "aconst_null; putstatic B.k:%; aconst_null",
                 "ldc invokestatic#B.s()%; invokevirtual java/lang/invoke/MethodHandle.invoke()*",
                 "ldc getstatic#B.c:%; invokevirtual java/lang/invoke/MethodHandle.invoke()*"}) {
            family().probe(use);
        }
        TextLoader.show("var handle", () -> MethodHandles.lookup().findStaticVarHandle(family().loadClass("B"), "f", String.class).get());
        TextLoader.show("field", () -> family().loadClass("B").getField("c").get(null));
        TextLoader.show("method", () -> family().loadClass("B").getMethod("s").invoke(null));
        TextLoader.show("array", () -> Class.forName("[LB;", true, family()));
        TextLoader.show("constructor", () -> MethodHandles.lookup().findConstructor(family().loadClass("B"), MethodType.methodType(void.class)));
    }

    static void failures() {
        for (String type : new String[] {"IllegalStateException", "Exception", "Throwable", "AssertionError", "OutOfMemoryError",
                 "StackOverflowError", "ExceptionInInitializerError"}) {
            new TextLoader().add("public A", fails(type), "public static s()%").add("public B extends A", announces("B"))
                    .probe("make B", "invokestatic A.s()%").add("public C extends A").load("C");
        }
        new TextLoader().add("public interface I", fails("IllegalStateException"), "public d()%")
                .add("public A implements I", announces("A")).load("A").load("A").load("I")
                .add("public interface J implements I", announces("J")).load("J");
        new TextLoader().add("public Unverifiable", "m()V = iconst_0; areturn", announces("Unverifiable"))
                .add("public B extends Unverifiable").load("B").load("B").load("Unverifiable").load("Unverifiable");
        new TextLoader().add("public Old version 50", announces("Old").replace("static <", "<")).load("Old");
    }

    public static final CountDownLatch STARTED = new CountDownLatch(1);
    public static Thread waiter;

    /** Another thread waits for the outcome, deaf to interrupts, while the initialising thread goes straight on. */
    static class Slow {
        static int value = 1;

        static {
            STARTED.countDown();
            waiter.interrupt();
            for (int turn = 0; turn < 100; turn++) Thread.yield();
            System.out.println("own thread sees " + read());
            value = 2;
        }

        static int read() { return value; }
    }

    static void waiting() throws InterruptedException {
        waiter = new Thread(() -> {
            while (STARTED.getCount() != 0) Thread.yield();
            System.out.println("waiter sees " + Slow.read() + ", interrupted " + Thread.interrupted());
        });
        waiter.start();
        Slow.read();
        waiter.join();
    }

    public static void main(String[] args) throws Exception {
        triggers();
        failures();
        waiting();
    }
}
