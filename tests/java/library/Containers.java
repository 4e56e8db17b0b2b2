import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Collections, streams, and the array routines under them. */
public class Containers {
    static void churn(Map<Integer, String> map) {
        Random random = new Random(1);
        for (int i = 0; i < 10000; i++) {
            int key = random.nextInt(500) << (i % 2 * 20);
            if (i % 3 == 0) map.remove(key);
            else map.merge(key, "x", (old, added) -> old.length() < 5 ? old + added : added);
        }
        System.out.println(map.getClass().getSimpleName() + " " + map.size() + " " + map.toString().hashCode());
    }

    static void copies() {
        Digest digest = new Digest("overlapping copies");
        for (int length = 0; length < 70; length++) {
            for (int shift = 0; shift < 20; shift++) {
                byte[] bytes = new byte[90];
                new Random(length).nextBytes(bytes);
                byte[] before = bytes.clone();
                Integer[] boxes = new Integer[90];
                Arrays.setAll(boxes, i -> i * 1000);
                System.arraycopy(bytes, 10, bytes, shift, length);
                System.arraycopy(boxes, 10, boxes, shift, length);
                Arrays.fill(bytes, length + shift, 90, (byte) -1);
                digest.add(Arrays.hashCode(bytes) + Arrays.hashCode(boxes) + Arrays.mismatch(bytes, before));
            }
        }
        digest.print();

        String[] texts = new String[3];
        Object[][] faults = {
            {new Object[] {"a", 1, "c"}, texts, 3}, {new int[3], new long[3], 1}, {new int[3], texts, 1},
            {"text", texts, 1}, {texts, texts, 4}, {new int[3], new int[2], 3}, {texts, texts, -1},
        };
        for (Object[] fault : faults) {
            try {
                System.arraycopy(fault[0], 0, fault[1], 0, (Integer) fault[2]);
            } catch (RuntimeException e) {
                System.out.println(e + " " + Arrays.toString(texts));
            }
        }
    }

    public static void main(String[] args) {
        churn(new HashMap<>());
        churn(new TreeMap<>());
        churn(new ConcurrentHashMap<>());
        copies();
        List<Integer> numbers = new Random(2).ints(5000, 0, 1000).boxed().collect(Collectors.toList());
        var queue = new PriorityQueue<>(new ArrayDeque<>(numbers));
        numbers.sort(Comparator.<Integer>comparingInt(n -> n % 10).reversed());
        System.out.println(numbers.hashCode() + " " + queue.poll() + " " + numbers.stream().distinct().count());
        System.out.println(numbers.stream().collect(Collectors.groupingBy(n -> n % 4, Collectors.counting())));
        System.out.println(IntStream.range(0, 50000).parallel().mapToLong(n -> (long) n * n).sum());
    }
}
