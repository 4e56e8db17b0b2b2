/** Two loaders that share a signature must agree on the classes in it (JVMS 5.3.4). */
public class Constraints {
    /** Each way of imposing the constraint, with each set of loaders having loaded their own p.T first. */
    static void violate(java.util.function.Consumer<TextLoader> impose) {
        for (int loaded = 3; loaded >= 0; loaded--) {
            TextLoader parent = new TextLoader("parent", Constraints.class.getClassLoader()).add("public p/T")
                    .add("public p/A", "public static f:Lp/T;", "public static g:[[Lp/T;", "public static s([Lp/T;)%",
                            "public m(Lp/T;)%")
                    .add("public interface p/I", "public abstract m(Lp/T;)%")
                    .add("public interface p/Default", "public static final f:Lp/T;", "public m(Lp/T;)%");
            TextLoader child = new TextLoader("child", parent).add("public p/T");
            if ((loaded & 1) != 0) parent.load("p.T");
            if ((loaded & 2) != 0) child.load("p.T");
            impose.accept(child);
            if (loaded != 3) {
                parent.load("p.T");
                child.load("p.T");
            }
        }
    }

    /** Constraints are transitive, and bind loaders that have yet to load anything. */
    static void chain() {
        TextLoader first = new TextLoader("first", null).add("public T").add("public A", "public static s(LT;)%");
        TextLoader second = new TextLoader("second", first)
                .add("public B", "public static s(LT;)% = aconst_null; invokestatic A.s(LT;)%; areturn");
        new TextLoader("third", second).add("public interface T").probe("aconst_null; invokestatic B.s(LT;)%").load("T");
        first.load("T");
        second.load("T");
    }

    /** Only names in java.* have one class for all loaders: the bootstrap loader has others too. */
    static void withBootstrap() {
        new TextLoader().add("public interface javax/security/auth/callback/Callback").load("javax.security.auth.callback.Callback")
                .add("public A implements javax/security/auth/callback/CallbackHandler",
                        "public handle([Ljavax/security/auth/callback/Callback;)V = return")
                .load("A");
        new TextLoader("boot", null).load("javax.security.auth.callback.Callback");
    }

    public static void main(String[] args) {
        for (String use : new String[] {"getstatic p/A.f:Lp/T;", "getstatic p/A.g:[[Lp/T;", "getstatic p/Default.f:Lp/T;",
                 "aconst_null; invokestatic p/A.s([Lp/T;)%", "make p/A; aconst_null; invokevirtual p/A.m(Lp/T;)%",
                 "ldc 'x; aconst_null; invokeinterface p/I.m(Lp/T;)%", "ldc getstatic#p/A.f:Lp/T;",
                 "ldc invokestatic#p/A.s([Lp/T;)%", "ldc invokeinterface#p/I.m(Lp/T;)%"}) {
            violate(child -> child.probe(use));
        }
        violate(child -> {
            child.add("public Finder", "public static lookup()* = invokestatic java/lang/invoke/MethodHandles.lookup()"
                    + "Ljava/lang/invoke/MethodHandles$Lookup;; areturn");
            TextLoader.show("findStaticGetter", () -> ((java.lang.invoke.MethodHandles.Lookup) child.call("Finder", "lookup"))
                    .findStaticGetter(child.loadClass("p.A"), "f", child.getParent().loadClass("p.T")));
        });
        violate(child -> child.add("public Sub extends p/A").probe("getstatic Sub.f:Lp/T;"));
        violate(child -> child.add("public Sub extends p/A").probe("aconst_null; invokestatic Sub.s([Lp/T;)%"));
        violate(child -> child.add("public Sub extends p/A", "public m(Lp/T;)%").load("Sub"));
        violate(child -> child.add("public Sub implements p/I", "public m(Lp/T;)%").load("Sub"));
        violate(child -> child.add("public interface J", "public abstract m(Lp/T;)%").add("public Sub extends p/A implements J").load("Sub"));
        violate(child -> child.add("public interface J implements p/I", "public m(Lp/T;)%").load("J").add("public Sub implements J").load("Sub"));
        chain();
        withBootstrap();
    }
}
