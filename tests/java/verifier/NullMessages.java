import java.io.InputStream;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;

/** The messages of JEP 358, from a class with its local variables' names and from a copy without them. */
public class NullMessages extends ClassLoader {
    public static class Node implements Runnable {
        static Node shared;
        static Object lock;
        Node next;
        Node[] nodes;
        int number;

        static Node nothing(Object object, String[] strings, StringBuilder builder, Integer boxed, long wide) {
            return null;
        }

        void parameter(long wide, Node node) {
            node.number = 1;
        }

        void own() {
            next.number = 1;
        }

        static void storedOnOnePath(int flag, Node node) {
            if (flag > 0) node = null;
            node.number++;
        }

        static void storedLater(Node node) {
            while (node.number++ < 9) node = null;
        }

        static void inHandler(Node node) {
            try {
                throw new Error();
            } catch (Error expected) {
                node.nodes = null;
            }
        }

        static void show(Runnable failing) {
            try {
                failing.run();
            } catch (NullPointerException thrown) {
                System.out.println(thrown.getMessage());
            }
        }

        @Override
        public void run() {
            Node ring = new Node(), end = new Node();
            ring.next = ring;
            end.nodes = new Node[2000];
            int[] zero = {0};
            Node[][][][][][] deep = new Node[1][1][1][1][1][1];
            show(() -> parameter(1, null));
            show(this::own);
            show(() -> storedOnOnePath(0, null));
            show(() -> storedLater(ring));
            show(() -> inHandler(null));
            show(() -> shared.number++);
            show(() -> ((Node) lock).number++);
            show(() -> nothing(null, null, null, null, 0).toString());
            show(() -> ((List<?>) lock).size());
            show(() -> ((StringBuilder) lock).append(""));
            show(() -> ring.next.next.next.nodes[0] = null);
            show(() -> ring.next.next.next.next.next.nodes[0] = null);
            show(() -> deep[0][0][0][0][0][zero[0]].number++);
            show(() -> end.nodes[end.number + 1].number++);
            show(() -> end.nodes[1000].number++);
            show(() -> end.nodes[zero[zero[zero[0]]]].number++);
            show(() -> end.nodes[Math.abs(ring.next.next.next.next.number)].number++);
            show(() -> end.nodes[ring.next.next.next.next.next.number % 1].number++);
            show(() -> (new Node[1])[0].number++);
            show(() -> (end.number == 0 ? end.next : shared).number++);
            show(() -> (end.number == 0 ? end : ring).next.number++);
            show(() -> ring.nodes.clone());
            show(() -> zero[0] = ring.nodes.length);
            show(() -> ((boolean[]) lock)[0] = true);
            show(() -> ((long[]) lock)[0]++);
            show(() -> { throw null; });
            show(() -> { synchronized (lock) { number++; } });
            show(() -> { throw new NullPointerException(); });
            show(() -> System.arraycopy(null, 0, null, 0, 0));
        }
    }

    public static void main(String[] arguments) throws Exception {
        new Node().run();
        ClassWriter stripped = new ClassWriter(0);
        try (InputStream file = NullMessages.class.getResourceAsStream("NullMessages$Node.class")) {
            new ClassReader(file).accept(stripped, ClassReader.SKIP_DEBUG);
        }
        byte[] bytes = stripped.toByteArray();
        ((Runnable) new NullMessages().defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance()).run();
    }
}
