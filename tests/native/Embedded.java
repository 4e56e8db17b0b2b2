// What invocation_main.c calls.
public class Embedded {
    static native int detach();

    static void describeThread() {
        Thread thread = Thread.currentThread();
        System.out.println(thread.getName() + " " + thread.getThreadGroup().getName() + " " + thread.isDaemon());
    }

    static void tryToDetach() {
        System.out.println("detach under a Java frame: " + detach());
    }

    static void leaveWorkBehind() {
        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("shutdown hook")));
        new Thread(() -> {
            try {
                main.join();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            System.out.println("worker outlives main");
        }).start();
    }
}
