import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** What libraries assume of Unsafe's offsets, whatever their values. */
public class UnsafeOffsets {
    static class Base {
        byte b;
        long j;
    }

    static class Fields extends Base {
        boolean z;
        int i;
        char c;
        double d;
        Object reference;
        static long shared = 5;
    }

    record Point(int x) {}

    public static void main(String[] args) throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);
        for (Class<?> type : new Class<?>[] {boolean[].class, char[].class, int[].class, long[].class, Object[].class}) {
            System.out.println(type + " " + unsafe.arrayBaseOffset(type) + " " + unsafe.arrayIndexScale(type));
        }
        for (Class<?> type : new Class<?>[] {Base.class, Fields.class}) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals("shared")) continue;
                int width = unsafe.arrayIndexScale(field.getType().arrayType());
                System.out.println(field.getName() + " is aligned: " + (unsafe.objectFieldOffset(field) % width == 0));
            }
        }
        Fields fields = new Fields();
        fields.j = 0x0102030405060708L;
        System.out.println(unsafe.getByte(fields, unsafe.objectFieldOffset(Base.class.getDeclaredField("j")) + 1));
        Field shared = Fields.class.getDeclaredField("shared");
        System.out.println(unsafe.staticFieldBase(shared) + " " + unsafe.getLong(unsafe.staticFieldBase(shared), unsafe.staticFieldOffset(shared)));
        Attempt.show("static as instance", () -> unsafe.objectFieldOffset(shared));
        Attempt.show("instance as static", () -> unsafe.staticFieldOffset(Base.class.getDeclaredField("j")));
        Attempt.show("record", () -> unsafe.objectFieldOffset(Point.class.getDeclaredField("x")));
        for (Class<?> type : new Class<?>[] {Number.class, Runnable.class, int.class, int[].class, Class.class}) {
            Attempt.show("allocate " + type, () -> unsafe.allocateInstance(type));
        }
    }
}
