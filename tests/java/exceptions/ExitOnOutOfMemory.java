// flags: -Xmx16m -XX:+ExitOnOutOfMemoryError
// exit: 3

/** The process ends before any handler or shutdown hook runs. */
public class ExitOnOutOfMemory {
    public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        System.out.println("allocating");
        try {
            System.out.println(new long[100_000_000].length);
        } finally {
            System.out.println("finally");
        }
    }
}
