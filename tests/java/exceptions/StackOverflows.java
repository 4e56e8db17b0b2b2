// flags: -Xss256k
import java.security.*;

/** Each overflow is a fresh error with a trace, wherever the stack ends. */
@SuppressWarnings("removal")
public class StackOverflows {
    static int recurse() { return recurse() + 1; }

    static Object recursePrivileged() {
        return AccessController.doPrivileged((PrivilegedAction<Object>) StackOverflows::recursePrivileged);
    }

    static int zero;

    /** On the way back up, the VM must make an exception with ever so slightly more stack. */
    static String divideAtTheEdge() {
        try {
            return divideAtTheEdge();
        } catch (StackOverflowError error) {
            try {
                return "quotient " + 1 / zero;
            } catch (ArithmeticException expected) {
                return expected.getMessage();
            }
        }
    }

    public static void main(String[] args) {
        Throwable first = Attempt.thrownBy(StackOverflows::recurse), second = Attempt.thrownBy(StackOverflows::recurse);
        System.out.println(first + ", fresh " + (first != second) + ", cause " + first.getCause());
        System.out.println(second.getStackTrace().length + " frames of " + second.getStackTrace()[1]);
        System.out.println("privileged: " + Attempt.thrownBy(StackOverflows::recursePrivileged));
        System.out.println("at the edge: " + divideAtTheEdge());
    }
}
