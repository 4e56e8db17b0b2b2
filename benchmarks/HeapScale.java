/** Holds a tree of so many megabytes, collects it, and then makes only short-lived arrays. Run it with -Xlog:gc. */
public final class HeapScale {
    private static final int ITEM_BYTES = 128;

    private static final class Item {
        Item left;
        Item right;
        final long[] data = new long[12];
    }

    static Item tree;
    static final Object[] recent = new Object[4096];

    private static Item build(int count) {
        if (count == 0) return null;
        Item item = new Item();
        item.left = build((count - 1) / 2);
        item.right = build(count / 2);
        return item;
    }

    public static void main(String[] arguments) {
        tree = build((int) ((Long.parseLong(arguments[0]) << 20) / ITEM_BYTES));
        System.gc();
        System.gc(); // This one has nothing to move.
        for (int i = 0; i < 40_000_000; i++) recent[i % recent.length] = new long[14];
    }
}
