/** When classes and instances are initialised, and in what order (JLS 12.4 and 12.5). */
public class Initialisation {
    static int note(String event) {
        System.out.println(event);
        return event.length();
    }

    interface Plain {
        int VALUE = note("Plain");
    }

    interface WithDefault {
        int MARK = note("WithDefault");

        default void method() {}
    }

    static class Parent {
        static int inherited = note("Parent");

        Parent() {
            describe();
        }

        void describe() {}
    }

    static class Child extends Parent implements Plain, WithDefault {
        static final String CONSTANT = "constant";
        static int own = note("Child");
        int field = note("field initialiser");

        @Override
        void describe() {
            note("field is " + field);
        }
    }

    static class Chicken {
        static int value = Egg.value + 1;
    }

    static class Egg {
        static int value = Chicken.value + 10;
    }

    static class Late {
        static int value = note("Late");
    }

    static class Broken {
        static int value = 1 / note("");
    }

    static int rarely(int n) {
        return n == 19_000 ? Late.value : 1;
    }

    public static void main(String[] args) {
        note(Child.CONSTANT + " " + new Child[1].length + " " + Child.class.getName());
        note("inherited " + Child.inherited);
        new Child().describe();
        note("cycle " + Chicken.value + " " + Egg.value + " " + Child.VALUE);
        int sum = 0;
        for (int n = 0; n < 20_000; n++) {
            if (n == 18_999) note("just before");
            sum += rarely(n);
        }
        note("sum " + sum);
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                note("value " + Broken.value);
            } catch (LinkageError e) {
                note(e + ", caused by " + e.getCause().getClass());
            }
        }
    }
}
