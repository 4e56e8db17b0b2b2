/** What a class may be called, extend and implement (JVMS 5.3.5). */
public class Supertypes {
    static void kinds() {
        new TextLoader().add("public interface I").add("public final Final").add("public Plain")
                .add("public A extends I").load("A")
                .add("public B extends Final").load("B")
                .add("public C implements Plain").load("C")
                .add("public D extends Missing").load("D").load("D")
                .add("public E implements Missing").load("E")
                .add("public F extends MissingClass implements MissingInterface").load("F")
                .add("public G extends Final implements Plain").load("G")
                .add("public interface H implements Plain").load("H")
                .add("public J extends java/lang/Enum").load("J")
                .add("public K extends java/lang/Record").load("K")
                .add("public L extends java/lang/String").load("L");
    }

    static void circularity() {
        new TextLoader().add("public Self extends Self").load("Self")
                .add("public A extends B").add("public B extends C").add("public C extends A").load("A").load("B").load("A")
                .add("public interface I implements J").add("public interface J implements I").load("I")
                .add("public D implements J").load("D")
                .add("public p/E extends p/F").add("public p/F extends p/E").load("p.E").probe("ldc class#p/F");
    }

    static void access() {
        TextLoader parent = new TextLoader("parent", Supertypes.class.getClassLoader())
                .add("p/Class").add("abstract p/Abstract").add("interface p/Interface");
        for (TextLoader loader : new TextLoader[] {new TextLoader("child", parent), parent}) {
            for (String in : new String[] {"p", "q"}) {
                loader.add("public " + in + "/A extends p/Class").load(in + ".A")
                        .add("public " + in + "/B extends p/Abstract").load(in + ".B")
                        .add("public " + in + "/C implements p/Interface").load(in + ".C");
            }
        }
        new TextLoader().add("public A extends java/lang/AbstractStringBuilder").load("A")
                .add("public B extends jdk/internal/loader/BuiltinClassLoader").load("B")
                .add("public C implements jdk/internal/access/JavaLangAccess").load("C")
                .add("public D extends jdk/internal/reflect/MagicAccessorImpl").load("D")
                .add("public E extends jdk/internal/reflect/MethodAccessorImpl").load("E");
    }

    static void finalMethods() {
        new TextLoader().add("public p/A", "public final a()%", "final b()%", "private final c()%", "public static final d()%")
                .add("public p/B extends p/A", "public a()%").load("p.B")
                .add("public p/C extends p/A", "b()%").load("p.C")
                .add("public q/D extends p/A", "public b()%", "public c()%", "public d()%").load("q.D")
                .add("public p/E extends q/D", "public b()%").load("p.E")
                .add("public p/F extends p/A", "private a()%").load("p.F")
                .add("public p/G extends p/A", "public static a()%").load("p.G")
                .add("public interface I", "public abstract notify()V").load("I")
                .add("public H", "public notify()V = return").load("H");
    }

    static void sealed() {
        TextLoader parent = new TextLoader("parent", Supertypes.class.getClassLoader())
                .add("public p/Base permits p/Listed q/Public q/Private p/Far Missing")
                .add("public interface p/I permits p/Listed q/Hidden p/FarToo")
                .add("public p/Old permits p/Listed version 60");
        parent.add("p/Listed extends p/Base implements p/I").load("p.Listed")
                .add("public q/Public extends p/Base").load("q.Public")
                .add("q/Private extends p/Base").load("q.Private")
                .add("q/Hidden implements p/I").load("q.Hidden")
                .add("public p/Unlisted extends p/Base").load("p.Unlisted")
                .add("public p/Other implements p/I").load("p.Other")
                .add("public interface p/J implements p/I").load("p.J")
                .add("public p/OfOld extends p/Old").load("p.OfOld");
        new TextLoader("child", parent).add("public p/Far extends p/Base").load("p.Far")
                .add("public p/FarToo implements p/I").load("p.FarToo");
        for (String name : new String[] {"p.Base", "p.I", "p.Old"}) {
            TextLoader.show(name, () -> java.util.Arrays.toString(parent.loadClass(name).getPermittedSubclasses()));
        }
    }

    static void names() {
        TextLoader loader = new TextLoader();
        for (String name : new String[] {"java/lang/Mine", "java/Mine", "java/new/Mine", "javax/Mine", "java"}) {
            TextLoader.show("unnamed " + name, () -> loader.define(null, new ClassText("public " + name).bytes()));
        }
        TextLoader.show("named", () -> loader.define("java.lang.Mine", new ClassText("public java/lang/Mine").bytes()));
        TextLoader.show("wrong name", () -> loader.define("p.A", new ClassText("public q/B").bytes()));
        TextLoader.show("disguised", () -> loader.define("p.A", new ClassText("public java/lang/A").bytes()));
        for (String header : new String[] {"p/Twice", "abstract p/Abstract", "interface p/Interface"}) {
            loader.define(null, new ClassText(header).bytes());
            TextLoader.show("duplicate", () -> loader.define(null, new ClassText(header).bytes()));
        }
        TextLoader.show("initiated", () -> {
            Class.forName("Supertypes", false, loader);
            return Attempt.thrownBy(() -> loader.define(null, new ClassText("Supertypes").bytes())).getClass();
        });
        String[] odd = {"", "[", "[V", "[L;", "[Lp.Twice", "[Lp.Twice;", "[Lp/Twice;", "p/Twice", "Lp.Twice;", "int", "[I;",
            "[[Lp.Missing;", "p..Twice", "[".repeat(255) + "I", "[".repeat(256) + "I"};
        for (String name : odd) {
            for (ClassLoader from : new ClassLoader[] {loader, null}) {
                String outcome = TextLoader.outcome(() -> Class.forName(name, false, from));
                System.out.println(outcome.substring(0, Math.min(outcome.length(), 80)));
            }
        }
    }

    public static void main(String[] args) {
        kinds();
        circularity();
        access();
        finalMethods();
        sealed();
        names();
    }
}
