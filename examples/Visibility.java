/**
 * A visibility bug. Nothing orders the write of `stop` before the reads, so compiled code reads it once and spins for
 * ever. The write of `stopSafely`, which is volatile, has a happens-before edge to the read that sees it.
 */
public class Visibility {
    static boolean stop;
    static volatile boolean stopSafely;

    static Thread start(String name, Runnable loop) throws InterruptedException {
        Thread thread = new Thread(loop, name);
        thread.setDaemon(true);
        thread.start();
        Thread.sleep(200);
        return thread;
    }

    static void await(Thread thread) throws InterruptedException {
        thread.join(3000);
        System.out.println(thread.getName() + (thread.isAlive() ? " is still spinning" : " has stopped"));
    }

    public static void main(String[] args) throws InterruptedException {
        Thread careful = start("careful", () -> {
            while (!stopSafely) {}
        });
        stopSafely = true;
        await(careful);

        Thread careless = start("careless", () -> {
            while (!stop) {}
        });
        stop = true;
        await(careless);
    }
}
