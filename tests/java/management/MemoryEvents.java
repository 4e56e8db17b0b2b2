// Notifications of collections and thresholds, the last collection, and peaks.
// flags: -XX:+UseSerialGC -Xmx64m
// The counts would be others under stress, and the compiler has no part in this.
// modes: default verify-heap
import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

public class MemoryEvents {
    static final int SIZE = 24 << 20;
    static byte[] ballast;

    static BlockingQueue<CompositeData> listen(Object bean, String type) {
        var queue = new LinkedBlockingQueue<CompositeData>();
        ((NotificationEmitter) bean).addNotificationListener(
            (notification, unused) -> queue.add((CompositeData) notification.getUserData()),
            notification -> notification.getType().equals(type), null);
        return queue;
    }

    public static void main(String[] arguments) throws Exception {
        System.gc();
        var full = ManagementFactory.getPlatformMXBeans(com.sun.management.GarbageCollectorMXBean.class).get(1);
        System.out.println(full.getName() + " " + full.getLastGcInfo().getId());
        MemoryPoolMXBean old = null;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getType() != MemoryType.HEAP) continue;
            if (pool.isUsageThresholdSupported()) old = pool;
            if (!pool.isCollectionUsageThresholdSupported()) System.out.println("none for " + pool.getName());
        }
        var memory = ManagementFactory.getMemoryMXBean();
        var crossings = listen(memory, MemoryNotificationInfo.MEMORY_THRESHOLD_EXCEEDED);
        var leftovers = listen(memory, MemoryNotificationInfo.MEMORY_COLLECTION_THRESHOLD_EXCEEDED);
        var collections = listen(full, GarbageCollectionNotificationInfo.GARBAGE_COLLECTION_NOTIFICATION);
        old.setUsageThreshold(SIZE);
        old.setCollectionUsageThreshold(SIZE);

        ballast = new byte[SIZE];
        System.gc();
        for (var queue : java.util.List.of(crossings, leftovers)) {
            var info = MemoryNotificationInfo.from(queue.take());
            System.out.println(info.getPoolName() + " " + info.getCount() + " " + (info.getUsage().getUsed() >= SIZE));
        }

        ballast = null;
        System.gc();
        GarbageCollectionNotificationInfo info;
        do {
            info = GarbageCollectionNotificationInfo.from(collections.take());
        } while (info.getGcInfo().getId() != full.getCollectionCount());
        System.out.println(info.getGcName() + ", " + info.getGcAction() + ", " + info.getGcCause());
        for (var collection : java.util.List.of(info.getGcInfo(), full.getLastGcInfo())) {
            System.out.println((collection.getMemoryUsageBeforeGc().get(old.getName()).getUsed() >= SIZE) + " "
                + (collection.getMemoryUsageAfterGc().get(old.getName()).getUsed() >= SIZE) + " "
                + (collection.getDuration() >= 0));
        }
        while (old.isUsageThresholdExceeded()) Thread.sleep(1);
        System.out.println(old.getUsageThresholdCount() + " " + (old.getPeakUsage().getUsed() >= SIZE));
        old.resetPeakUsage();
        System.out.println(old.getPeakUsage().getUsed() >= SIZE);
    }
}
