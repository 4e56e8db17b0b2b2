/**
 * An object ages with each young collection that it survives, and is then promoted; a cycle that nothing else refers
 * to dies in the first. Run with -Xmn8m -XX:MaxTenuringThreshold=3.
 */
public class Ageing {
    static class Node {
        Node next;
    }

    static void makeCycle() {
        Node first = new Node();
        first.next = new Node();
        first.next.next = first;
    }

    public static void main(String[] args) {
        System.gc(); // Empties the young generation of what compiling this file has left.
        Node survivor = new Node();
        survivor.next = new Node();
        makeCycle();
        long allocated = 0;
        for (int round = 0; round < 40; round++) {
            allocated += new byte[1 << 20].length;
        }
        System.out.println(allocated >> 20);
    }
}
