// flags: -esa
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;

/** Classes that no name finds (JEP 371). */
public class HiddenClasses {
    static final Lookup LOOKUP = MethodHandles.lookup();

    private static String secret() { return "secret"; }

    static Lookup define(ClassText text, ClassOption... options) throws Exception {
        return LOOKUP.defineHiddenClassWithClassData(text.bytes(), "data", true, options);
    }

    static void run(String instructions, ClassOption... options) {
        ClassText text = new ClassText("public H", "final f:I", "static self:LH;", "static take(LH;)%", "private static own()%",
                "static run()* = " + instructions + "; areturn");
        TextLoader.show(instructions + " " + List.of(options), () -> {
            Lookup hidden = define(text, options);
            return hidden.findStatic(hidden.lookupClass(), "run", MethodType.methodType(Object.class)).invoke();
        });
    }

    static Object frames() {
        var all = StackWalker.getInstance(StackWalker.Option.SHOW_HIDDEN_FRAMES);
        return new Throwable().getStackTrace()[1].getClassName() + " " + all.walk(frames -> frames.skip(1).findFirst().get().getClassName());
    }

    static void queries() throws Exception {
        Class<?> type = define(new ClassText("public H host Elsewhere", "public final f:I")).lookupClass();
        Class<?> array = Array.newInstance(type, 0, 0).getClass();
        for (Class<?> each : List.of(type, array)) {
            TextLoader.show("names", () -> Arrays.asList(each.getName(), each.getSimpleName(), each.getTypeName(), each.getCanonicalName(),
                    each.descriptorString(), each.isHidden(), each.getNestHost(), each.describeConstable()));
            TextLoader.show("by name", () -> Class.forName(each.getName()));
        }
        TextLoader.show("final field", () -> {
            var field = type.getField("f");
            field.setAccessible(true);
            field.setInt(type.getConstructor().newInstance(), 1);
            return null;
        });
        TextLoader.show("cast", () -> (String) type.getConstructor().newInstance());
        TextLoader.show("store", () -> ((Object[]) new String[1])[0] = Array.newInstance(type, 0));
    }

    static WeakReference<Class<?>> dropped(ClassOption... options) throws Exception {
        return new WeakReference<>(define(new ClassText("H"), options).lookupClass());
    }

    public static void main(String[] args) throws Exception {
        for (String instructions : new String[] {"ldc class#H", "invokestatic H.own()%", "ldc class#[LH;", "iconst_0; anewarray H",
                 "getstatic H.self:LH;", "make H; invokestatic H.take(LH;)%", "ldc type#(LH;)V", "ldc invokestatic#H.own()%",
                 "invokestatic HiddenClasses.secret()%", "invokestatic HiddenClasses.frames()*", "aconst_null; getfield H.self:LH;",
                 "aconst_null; getfield H.f:I; pop; aconst_null", "invokestatic H.missing()%",
                 "ldc dynamic#_:%|invokestatic#java/lang/invoke/MethodHandles.classData(Ljava/lang/invoke/MethodHandles$Lookup;%Ljava/lang/Class;)*"}) {
            run(instructions);
        }
        run("invokestatic HiddenClasses.secret()%", ClassOption.NESTMATE);
        queries();
        for (String header : new String[] {"p/H", "H extends H", "H extends Missing", "interface H", "abstract H", "HiddenClasses extends HiddenClasses"}) {
            TextLoader.show(header, () -> define(new ClassText(header)).lookupClass());
        }
        TextLoader.show("failed initialiser", () -> define(new ClassText("H", "static <clinit>()V = aconst_null; athrow")));
        TextLoader.show("unverifiable", () -> LOOKUP.defineHiddenClass(new ClassText("H", "m()V = pop; return").bytes(), false));
        TextLoader.show("named", () -> LOOKUP.defineClass(new ClassText("Named").bytes()));
        TextLoader.show("named again", () -> LOOKUP.defineClass(new ClassText("Named").bytes()));
        var references = List.of(dropped(), dropped(ClassOption.NESTMATE), dropped(ClassOption.STRONG));
        System.gc();
        for (var reference : references) System.out.println("kept " + (reference.get() != null));
    }
}
