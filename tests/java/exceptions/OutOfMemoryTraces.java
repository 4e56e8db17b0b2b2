// flags: -Xmx16m

/** The first few OutOfMemoryErrors have traces; later ones are shared and cannot be changed. */
public class OutOfMemoryTraces {
    static Object kept;

    static void allocate(int length) { kept = new long[length]; }

    public static void main(String[] args) {
        Throwable heap = Attempt.thrownBy(() -> allocate(100_000_000));
        Throwable limit = Attempt.thrownBy(() -> allocate(Integer.MAX_VALUE));
        System.out.println(heap + " at " + heap.getStackTrace()[0]);
        System.out.println(limit + " at " + limit.getStackTrace()[0]);

        Throwable late = null;
        for (int i = 0; i < 10; i++) late = Attempt.thrownBy(() -> allocate(Integer.MAX_VALUE));
        late.addSuppressed(new Exception());
        late.setStackTrace(heap.getStackTrace());
        System.out.println(late + " " + late.getStackTrace().length + " " + late.getSuppressed().length);
    }
}
