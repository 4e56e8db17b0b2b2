/** The errors of resolving classes, fields and methods, and of each instruction that uses them (JVMS 5.4.3, 6.5). */
public class Resolution {
    static TextLoader library() {
        return new TextLoader()
                .add("public interface p/I", "public static final c:% = 'constant", "public abstract m()%", "public d()%",
                        "public static s()%", "private hidden()%", "private static secret()%")
                .add("public p/A implements p/I", "public f:%", "public static s:%", "public final ff:%",
                        "public static final sf:%", "public m()%", "public static st()%", "public native n(I[[J%)%")
                .add("public p/B extends p/A", "public <init>(I)V = aload 0; invokespecial p/A.<init>()V; return")
                .add("public abstract p/Abstract", "public abstract a()%")
                .add("p/Private");
    }

    static void classes() {
        library().probe("new Missing; pop; aconst_null", "make p/I", "make p/Abstract", "make p/Private", "make java/lang/Class",
                "ldc class#Missing", "ldc class#[[LMissing;", "ldc class#[Lp/Private;", "ldc class#p/Private",
                "aconst_null; checkcast Missing", "ldc 'x; checkcast Missing", "ldc 'x; checkcast p/Private",
                "aconst_null; instanceof Missing; pop; aconst_null", "iconst_m1; anewarray Missing",
                "iconst_0; iconst_0; multianewarray [[Lp/Private; 2", "ldc class#jdk/internal/misc/VM",
                "ldc class#[Ljdk/internal/misc/VM;", "ldc class#java/lang/AbstractStringBuilder",
                "ldc type#(Lp/Private;)V", "ldc type#()[Lp/Private;", "ldc type#(LMissing;)V", "ldc type#(Ljdk/internal/misc/VM;)V");
    }

    static void fields() {
        new TextLoader().probe("getstatic [I.length:%", "aconst_null; putstatic [I.length:%; aconst_null",
                "aconst_null; getfield [I.length:%",
                "aconst_null; aconst_null; putfield [I.length:%; aconst_null");
        TextLoader loader = library().probe("getstatic p/A.missing:%", "getstatic p/A.s:*", "getstatic p/A.f:%",
                "make p/A; getfield p/A.s:%", "aconst_null; getfield p/A.missing:%", "getstatic p/B.c:%",
                "aconst_null; putstatic p/B.sf:%; aconst_null", "make p/A; dup; aconst_null; putfield p/A.ff:%",
                "aconst_null; putstatic p/B.f:%; aconst_null", "getstatic p/B.f:%", "make p/A; getfield p/I.c:%",
                "aconst_null; putstatic p/I.c:%; aconst_null");
        for (int version : new int[] {52, 53}) {
            String name = "Own" + version;
            loader.probeIn("public " + name + " version " + version, "ldc 'x; dup; putstatic " + name + ".s:%", "static final s:%");
            name = "Mine" + version;
            loader.probeIn("public " + name + " version " + version,
                    "make " + name + "; ldc 'x; putfield " + name + ".f:%; aconst_null", "final f:%");
        }
        loader.add("public Super", "public static c:% = 'super").add("public Both extends Super implements p/I")
                .probe("getstatic Both.c:%");
    }

    static void methods() {
        library().probe("make p/A; invokevirtual p/A.missing()%", "aconst_null; aconst_null; invokestatic p/B.st([[I[Lp/A;)%",
                "make p/A; invokeinterface p/I.missing()%", "make p/A; invokevirtual p/I.m()%",
                "make p/A; invokeinterface p/A.m()%", "invokestatic p/I.s()%", "invokestatic! p/I.s()%", "invokestatic! p/A.st()%",
                "invokestatic p/A.s()%", "invokestatic p/B.st()%", "invokestatic p/A.m()%", "invokestatic p/B.m()%",
                "invokestatic! p/I.m()%", "invokestatic p/A.d()%", "make p/A; invokevirtual p/A.st()%",
                "make p/A; invokeinterface p/I.s()%", "make p/A; invokeinterface p/I.hidden()%", "invokestatic! p/I.secret()%",
                "make p/A; invokevirtual p/A.hidden()%", "make p/B", "new p/A; dup; iconst_0; invokespecial p/A.<init>(I)V",
                "ldc 'x; invokeinterface p/I.m()%", "ldc 'x; invokeinterface p/I.d()%", "ldc 'x; invokeinterface p/I.toString()%",
                "ldc 'x; invokeinterface p/I.getClass()Ljava/lang/Class;", "make p/A; invokeinterface p/I.getClass()Ljava/lang/Class;",
                "make p/A; invokeinterface p/I.clone()*", "aconst_null; invokeinterface p/I.missing()%",
                "make p/A; iconst_0; aconst_null; aconst_null; invokevirtual p/A.n(I[[J%)%",
                "iconst_0; newarray 10; invokevirtual [I.clone()*; invokevirtual java/lang/Object.getClass()Ljava/lang/Class;",
                "iconst_0; newarray 10; invokevirtual [I.missing()*", "iconst_0; newarray 10; invokevirtual [I.finalize()V; aconst_null",
                "iconst_0; newarray 10; invokeinterface java/lang/Cloneable.clone()*",
                "aconst_null; invokevirtual [Lp/Private;.clone()*", "invokestatic! [I.clone()*");
    }

    static void special() {
        TextLoader loader = library().add("public Middle extends p/A", "public m()%", "public st()%");
        String[] calls = {"invokespecial p/A.m()%", "invokespecial p/A.st()%", "invokespecial p/A.d()%", "invokespecial! p/I.d()%",
            "invokespecial! p/I.m()%", "invokespecial! p/I.s()%", "invokespecial! p/I.hidden()%", "invokespecial! p/I.missing()%",
            "invokespecial! p/I.getClass()Ljava/lang/Class;", "invokespecial! p/I.clone()*", "invokespecial p/I.d()%"};
        for (int index = 0; index < calls.length; index++) {
            loader.probeIn("public S" + index + " extends Middle implements p/I", "make S" + index + "; " + calls[index]);
        }
        loader.probeIn("public T extends p/Abstract", "make T; invokespecial p/Abstract.a()%", "public a()%");
        loader.probeIn("public U extends p/A", "aconst_null; invokespecial p/A.m()%");
    }

    /** A reference that has failed fails for good, though the class turns up. Another class's reference then succeeds. */
    static void remembered() {
        TextLoader loader = new TextLoader().add("public User", "public static type()* = ldc class#Late; areturn",
                "public static call()* = invokestatic Late.m()%; areturn");
        TextLoader.show("before", () -> loader.call("User", "type"));
        loader.add("public Late", "public static m()%").probe("invokestatic Late.m()%");
        TextLoader.show("after", () -> loader.call("User", "type"));
        TextLoader.show("through the same constant", () -> loader.call("User", "call"));
    }

    /** Only a LinkageError is remembered. */
    static void faultyLoaders() {
        Attempt.Expression[] faults = {() -> null, () -> String.class, () -> int.class,
            () -> { throw new IllegalStateException("unchecked"); }, () -> { throw new OutOfMemoryError("pretended"); },
            () -> { throw new LinkageError("plain", new Exception("cause")); }, () -> { throw new UnsatisfiedLinkError(); },
            () -> { throw new ClassNotFoundException("other text", new Exception("cause")); }};
        for (Attempt.Expression fault : faults) {
            new TextLoader() {
                boolean hasFailed;

                @Override
                protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                    if (!name.equals("p.Wanted") || hasFailed) return super.loadClass(name, resolve);
                    hasFailed = true;
                    return (Class<?>) Resolution.<RuntimeException>unchecked(fault);
                }
            }.add("public p/Wanted").probe("ldc class#p/Wanted");
        }
    }

    @SuppressWarnings("unchecked")
    static <T extends Throwable> Object unchecked(Attempt.Expression expression) throws T {
        try {
            return expression.evaluate();
        } catch (Throwable thrown) {
            throw (T) thrown;
        }
    }

    public static void main(String[] args) {
        classes();
        fields();
        methods();
        special();
        remembered();
        faultyLoaders();
    }
}
