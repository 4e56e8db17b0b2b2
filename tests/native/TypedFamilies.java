// The JNI families that exist once for each type: calls, fields and arrays.
public class TypedFamilies {
    static class Base {
        boolean echo(boolean value) { System.out.println("Base " + value); return value; }
        byte echo(byte value) { System.out.println("Base " + value); return value; }
        char echo(char value) { System.out.println("Base " + (int) value); return value; }
        short echo(short value) { System.out.println("Base " + value); return value; }
        int echo(int value) { System.out.println("Base " + value); return value; }
        long echo(long value) { System.out.println("Base " + value); return value; }
        float echo(float value) { System.out.println("Base " + value); return value; }
        double echo(double value) { System.out.println("Base " + value); return value; }
        Object echo(Object value) { return "Base " + value; }
        void run(int value) { System.out.println("Base runs " + value); }
    }

    static class Derived extends Base {
        boolean booleanField;
        static volatile boolean booleanStatic;
        byte byteField;
        static volatile byte byteStatic;
        char charField;
        static volatile char charStatic;
        short shortField;
        static volatile short shortStatic;
        int intField;
        static volatile int intStatic;
        long longField;
        static volatile long longStatic;
        float floatField;
        static volatile float floatStatic;
        double doubleField;
        static volatile double doubleStatic;
        volatile Object objectField;
        static Object objectStatic;

        @Override boolean echo(boolean value) { return value; }
        @Override byte echo(byte value) { return value; }
        @Override char echo(char value) { return value; }
        @Override short echo(short value) { return value; }
        @Override int echo(int value) { return value; }
        @Override long echo(long value) { return value; }
        @Override float echo(float value) { return value; }
        @Override double echo(double value) { return value; }
        @Override Object echo(Object value) { return "Derived " + value; }
        @Override void run(int value) { System.out.println("Derived runs " + value); }

        static boolean same(boolean value) { return value; }
        static byte same(byte value) { return value; }
        static char same(char value) { return value; }
        static short same(short value) { return value; }
        static int same(int value) { return value; }
        static long same(long value) { return value; }
        static float same(float value) { return value; }
        static double same(double value) { return value; }
        static Object same(Object value) { return value; }
        static void start(int value) { System.out.println("started " + value); }
    }

    static native void exercise(Derived derived, Class<?> base);

    public static void main(String[] args) {
        System.loadLibrary("TypedFamilies");
        Derived derived = new Derived();
        exercise(derived, Base.class);
        System.out.println(derived.byteField + " " + derived.longField + " " + derived.objectField);
        System.out.println(Derived.shortStatic + " " + Derived.doubleStatic + " " + Derived.objectStatic);
    }
}
