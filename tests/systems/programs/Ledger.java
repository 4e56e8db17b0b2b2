import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.zookeeper.*;

/**
 * "write HOSTS" makes nodes until its input ends, and prints each that is acknowledged. "read HOST" prints each that
 * holds what it should.
 */
public class Ledger {
    static final int WRITERS = 8, SESSION_MILLIS = 40_000;
    static volatile boolean isDone;

    static byte[] contents(String key) { return key.repeat(20).getBytes(); }

    static void write(ZooKeeper client, AtomicInteger numbers) {
        while (!isDone) {
            String key = "key-" + numbers.incrementAndGet();
            try {
                client.create("/" + key, contents(key), ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
                System.out.println(key);
            } catch (KeeperException.ConnectionLossException unacknowledged) {
                // It may or may not exist.
            } catch (KeeperException | InterruptedException failure) {
                failure.printStackTrace();
                System.exit(1);
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        try (var client = new ZooKeeper(arguments[1], SESSION_MILLIS, event -> {})) {
            if (arguments[0].equals("read")) {
                client.sync("/", (status, path, context) -> {}, null);  // A session's requests are served in order.
                for (String key : client.getChildren("/", false)) {
                    if (Arrays.equals(client.getData("/" + key, false, null), contents(key))) System.out.println(key);
                }
                return;
            }
            var numbers = new AtomicInteger();
            var writers = new Thread[WRITERS];
            Arrays.setAll(writers, index -> new Thread(() -> write(client, numbers)));
            for (Thread writer : writers) writer.start();
            System.in.readAllBytes();
            isDone = true;
            for (Thread writer : writers) writer.join();
        }
    }
}
