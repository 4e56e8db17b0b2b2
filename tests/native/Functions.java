// The JNI functions that belong to no typed family.
public class Functions {
    static class Point {
        final int x;
        Point(int x) { this.x = x; }
        @Override public String toString() { return "Point " + x; }
    }

    static class Lazy {
        static { System.out.println("Lazy is initialised"); }
    }

    static native void classes(byte[] pointFile, ClassLoader emptyLoader);
    static native void objects();
    static native void references();
    static native void exceptions();
    static native void strings();
    static native void arrays();
    static native void buffers(Object heapBuffer);
    static native void monitors(Object lock);
    static native void addInCriticalSection(int[] to, int[] from);

    static volatile Object garbage;

    static void criticalSectionsBesideAllocation() throws InterruptedException {
        Thread allocator = new Thread(() -> {
            for (int i = 0; i < 2_000; i++) garbage = new byte[50_000];
        });
        allocator.start();
        int wrong = 0;
        do {
            int[] to = new int[1000], from = new int[1000];
            java.util.Arrays.fill(from, 3);
            addInCriticalSection(to, from);
            if (to[0] != 3 || to[999] != 3) wrong++;
        } while (allocator.isAlive());
        allocator.join();
        System.out.println("wrong sums: " + wrong);
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("Functions");
        try (var file = Functions.class.getResourceAsStream("Functions$Point.class")) {
            classes(file.readAllBytes(), new ClassLoader(null) {});
        }
        objects();
        references();
        exceptions();
        strings();
        arrays();
        buffers(java.nio.ByteBuffer.allocate(1));
        monitors(new Object());
        criticalSectionsBesideAllocation();
    }
}
