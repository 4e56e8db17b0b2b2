// flags: -esa
// flags: -Djava.lang.invoke.MethodHandle.COMPILE_THRESHOLD=127
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.Arrays;

/** Dynamic call sites and constants, and every way in which their bootstrap methods fail (JVMS 5.4.3.6). */
public class Bootstraps {
    static final String ANY = "invokestatic#Bootstraps.bootstrap(Ljava/lang/invoke/MethodHandles$Lookup;%*[*)*";
    static int calls;

    /** The name says what to do. */
    public static Object bootstrap(Lookup lookup, String name, Object type, Object... arguments) throws Throwable {
        String text = ++calls + " " + Arrays.deepToString(arguments);
        return switch (name) {
            case "site" -> site(text);
            case "text" -> text;
            case "first" -> arguments[0];
            case "nothing" -> null;
            case "array" -> new Object[] {"x", "y"};
            case "ints" -> new int[] {1, 2};
            case "checked" -> throw new Exception(text);
            case "error" -> throw new AssertionError(text);
            case "linkage" -> throw new NoSuchFieldError(text);
            case "exhausted" -> throw new OutOfMemoryError(text);
            default -> throw new IllegalArgumentException(name);
        };
    }

    static CallSite site(String text) { return new ConstantCallSite(MethodHandles.constant(Object.class, text)); }

    static void callSites() {
        TextLoader loader = new TextLoader().add("p/Private");
        for (String name : new String[] {"site", "text", "nothing", "checked", "error", "linkage", "exhausted"}) {
            loader.probe("invokedynamic " + name + "()* " + ANY);
        }
        loader.probe("invokedynamic site()* " + ANY + "; pop; invokedynamic site()* " + ANY, "invokedynamic site()% " + ANY,
                "invokedynamic site()LMissing; " + ANY, "invokedynamic site()Lp/Private; " + ANY,
                "invokedynamic site()* " + ANY + " 1 2L 1.5 'text class#[I type#(I)V invokestatic#Bootstraps.main([%)V",
                "invokedynamic site()* " + ANY + " class#Missing", "invokedynamic site()LMissingType; " + ANY + " class#MissingArgument",
                "invokedynamic site()LMissingType; invokestatic#MissingBootstrap.m()V",
                "invokedynamic site()* " + ANY + " dynamic#array:*|" + ANY, "invokedynamic site()* " + ANY + " dynamic#ints:*|" + ANY,
                "invokedynamic site()* " + ANY + " dynamic#nothing:*|" + ANY, "invokedynamic site()* " + ANY + " dynamic#checked:*|" + ANY,
                "invokedynamic site()* invokestatic#Bootstraps.missing()V", "invokedynamic site()* invokestatic#Bootstraps.callSites()V",
                "invokedynamic site()* invokestatic#java/lang/System.nanoTime()J", "invokedynamic site()* getstatic#java/lang/System.out:Ljava/io/PrintStream;");
        loader.add("public Many", "public static run()* = invokedynamic site()* " + ANY + " 7".repeat(300) + "; areturn");
        TextLoader.show("300 arguments", () -> loader.call("Many", "run").toString().length());
    }

    static void constants() {
        TextLoader loader = new TextLoader();
        for (String name : new String[] {"text", "nothing", "checked", "error", "linkage", "exhausted"}) {
            loader.probe("ldc dynamic#" + name + ":*|" + ANY);
        }
        loader.probe("ldc dynamic#text:*|" + ANY + "; pop; ldc dynamic#text:*|" + ANY, "ldc dynamic#text:LMissing;|" + ANY,
                "ldc dynamic#text:Ljava/lang/Integer;|" + ANY, "ldc dynamic#text:*|invokestatic#java/lang/System.nanoTime()J");
        for (String type : new String[] {"Z", "B", "C", "S", "I", "J", "F", "D"}) {
            String text = "; invokestatic java/lang/String.valueOf(" + ("JFD".contains(type) ? type : "I") + ")%";
            for (String source : new String[] {"first:#|~|-70000", "first:#|~|5000000000L", "first:#|~|1.5", "nothing:#|~", "text:#|~"}) {
                loader.probe("ldc dynamic#" + source.replace("#", type).replace("~", ANY) + text);
            }
        }
    }

    static void handleConstants() {
        TextLoader loader = new TextLoader().add("public interface p/I", "public abstract m()%", "public static s()%", "public d()%")
                .add("public p/A implements p/I", "public f:%", "public static s:%", "public final k:%", "private h:%", "public m()%",
                        "public static st()%", "private hidden()%", "protected guarded()%", "public static varargs v([I)%")
                .add("p/Private", "public static s()%").add("public abstract p/Abstract");
        for (String constant : new String[] {"getfield#p/A.f:%", "getfield#p/A.s:%", "getstatic#p/A.f:%", "putfield#p/A.k:%",
                 "putstatic#p/A.s:%", "getfield#p/A.h:%", "getfield#p/A.missing:%", "getfield#p/A.f:LMissing;", "invokevirtual#p/A.m()%",
                 "invokevirtual#p/A.d()%", "invokevirtual#p/A.st()%", "invokestatic#p/A.m()%", "invokevirtual#p/A.missing()%",
                 "invokevirtual#p/A.hidden()%", "invokevirtual#p/A.guarded()%", "invokevirtual#p/I.m()%", "invokeinterface#p/A.m()%",
                 "invokeinterface#p/I.m()%", "invokeinterface#p/I.s()%", "invokeinterface#p/I.toString()%", "invokestatic!#p/I.s()%",
                 "invokestatic#p/I.s()%", "invokestatic!#p/A.st()%", "invokespecial#p/A.m()%", "newinvokespecial#p/A.<init>()V",
                 "newinvokespecial#p/A.<init>(I)V", "newinvokespecial#p/Abstract.<init>()V", "invokestatic#p/Private.s()%",
                 "invokestatic#Missing.s(LAbsent;)%", "invokevirtual#[I.clone()*", "invokestatic#p/A.v([I)%",
                 "invokevirtual#java/lang/invoke/MethodHandle.invokeExact(I)J", "invokevirtual#java/lang/invoke/VarHandle.get(I)J",
                 "invokevirtual#java/lang/invoke/MethodHandle.invokeBasic()*", "invokestatic#java/lang/invoke/MethodHandle.linkToStatic(*)*"}) {
            loader.probe("ldc " + constant);
        }
        loader.probeIn("public Sub extends p/A", "ldc invokevirtual#p/A.guarded()%").probeIn("public Sub2 extends p/A", "ldc invokespecial#p/A.d()%")
                .probe("ldc newinvokespecial#p/Abstract.<init>()V; invokevirtual java/lang/invoke/MethodHandle.invoke()*",
                        "aconst_null; invokevirtual java/lang/invoke/MethodHandle.invokeBasic()*",
                        "aconst_null; invokestatic java/lang/invoke/MethodHandle.linkToStatic(*)*",
                        "aconst_null; invokevirtual java/lang/invoke/MethodHandle.invoke()LMissing;",
                        "aconst_null; invokevirtual java/lang/invoke/MethodHandle.invoke()Lp/Private;",
                        "aconst_null; invokevirtual java/lang/invoke/MethodHandle.invokeExact()*",
                        "aconst_null; invokevirtual java/lang/invoke/VarHandle.get()*");
    }

    public static void main(String[] args) {
        callSites();
        constants();
        handleConstants();
    }
}
