// modes: default comp full
import java.util.function.Consumer;

/** A loop that is made of exceptions alone must not keep a collection waiting. */
public class HandlerCycle {
    public static volatile boolean isDone;

    public static void main(String[] args) throws Exception {
        TextLoader loader = new TextLoader();
        loader.add("public Cycle implements java/util/function/Consumer version 49",
                "public accept(*)V = try start end again; aload 1; checkcast java/lang/Throwable; start:; athrow;"
                        + " again:; getstatic HandlerCycle.isDone:Z; ifne end; athrow; end:; return");
        @SuppressWarnings("unchecked")
        Consumer<Object> cycle = (Consumer<Object>) loader.loadClass("Cycle").getConstructor().newInstance();
        Throwable thrown = new Throwable();
        isDone = true;
        for (int i = 0; i < 3000; i++) cycle.accept(thrown);
        for (int round = 0; round < 3; round++) {
            isDone = false;
            Thread thread = new Thread(() -> cycle.accept(thrown));
            thread.start();
            Thread.sleep(20);
            System.gc();
            isDone = true;
            thread.join();
            System.out.println("collected");
        }
    }
}
