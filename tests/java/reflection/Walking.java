import static java.lang.StackWalker.Option.*;

import java.lang.StackWalker.StackFrame;
import java.lang.invoke.*;
import java.util.*;
import java.util.function.Supplier;

/** StackWalker and Reflection.getCallerClass. */
public class Walking {
    static final StackWalker WALKER = StackWalker.getInstance(RETAIN_CLASS_REFERENCE);

    static class Callee {
        static Class<?> caller() { return WALKER.getCallerClass(); }
    }

    static <T> T beneath(int depth, Supplier<T> action) { return depth == 0 ? action.get() : beneath(depth - 1, action); }

    static List<String> names(StackWalker walker) {
        return walker.walk(frames -> frames.map(StackFrame::getMethodName).toList());
    }

    public static void main(String[] args) throws Throwable {
        beneath(1, () -> WALKER.walk(frames -> frames.toList())).forEach(frame -> System.out.println(
                frame + " " + frame.getByteCodeIndex() + " " + frame.getDeclaringClass() + " " + frame.getMethodType()));
        for (int depth : new int[] {0, 2, 3, 4, 5, 30, 31, 500}) {
            System.out.println(depth + " deep: " + beneath(depth, () -> names(WALKER).size()));
        }
        System.out.println("an outer walk resumed inside an inner one: " + beneath(40, () -> WALKER.walk(outer ->
                WALKER.walk(inner -> outer.map(StackFrame::getMethodName).filter(name -> name.equals("beneath")).count()
                        + " " + inner.findFirst().get().getDeclaringClass()))));

        var names = Walking.class.getDeclaredMethod("names", StackWalker.class);
        System.out.println(names.invoke(null, WALKER));
        System.out.println(names.invoke(null, StackWalker.getInstance(SHOW_REFLECT_FRAMES)));
        System.out.println(beneath(0, () -> names(StackWalker.getInstance(SHOW_HIDDEN_FRAMES))));

        MethodHandle caller = MethodHandles.lookup().findStatic(Callee.class, "caller", MethodType.methodType(Class.class));
        Attempt.show("caller", Callee::caller);
        Attempt.show("caller through reflection", () -> Callee.class.getDeclaredMethod("caller").invoke(null));
        Attempt.show("caller through a handle", () -> (Class<?>) caller.invokeExact());
        Attempt.show("stream used after its walk", () -> WALKER.walk(frames -> frames).count());
        Attempt.show("lookup", () -> MethodHandles.lookup());
        Attempt.show("lookup through reflection", () -> MethodHandles.class.getMethod("lookup").invoke(null));
    }
}
