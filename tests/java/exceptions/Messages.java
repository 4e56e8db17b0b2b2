import java.util.function.Function;

/** The wording of the exceptions that bytecodes throw. */
public class Messages {
    static class Other {}

    static String text;

    public static void main(String[] args) {
        Object number = 1, own = new Messages(), numbers = new int[2], others = new Other[0];
        Object[] strings = new String[1];
        Attempt.show("index", () -> ((int[]) numbers)[2]);
        Attempt.show("negative index", () -> strings[-1]);
        Attempt.show("cast within java.base", () -> (String) number);
        Attempt.show("cast across modules", () -> (String) own);
        Attempt.show("cast within the application", () -> (Other) own);
        Attempt.show("cast of arrays", () -> (Messages[]) others);
        Attempt.show("cast of a primitive array", () -> (Messages[]) numbers);
        Attempt.show("cast to a platform class", () -> (java.sql.Date) numbers);
        Attempt.show("store", () -> strings[0] = number);
        Attempt.show("store of an array", () -> strings[0] = numbers);
        Attempt.show("null", () -> text.length());
        Function<String, Integer> length = String::length;
        Attempt.show("null in a hidden frame", () -> length.apply(null));
        Attempt.run("null in a native method", () -> System.arraycopy(null, 0, null, 0, 0));
        Attempt.show("made explicitly", NullPointerException::new);
        Attempt.show("refilled", () -> Attempt.thrownBy(() -> text.isEmpty()).fillInStackTrace().getMessage());
    }
}
