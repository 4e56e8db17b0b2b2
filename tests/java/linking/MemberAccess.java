import java.util.Arrays;

/** Who may use a private, package-private or protected member (JVMS 5.4.4). */
public class MemberAccess {
    static int count;

    static void modifiers(String modifier) {
        TextLoader parent = new TextLoader("parent", MemberAccess.class.getClassLoader())
                .add("public p/A", modifier + " f:%", modifier + " static s:%", modifier + " m()%", modifier + " static st()%",
                        "public <init>()V = aload 0; invokespecial java/lang/Object.<init>()V; return",
                        modifier + " <init>(I)V = aload 0; invokespecial java/lang/Object.<init>()V; return")
                .add("public abstract p/Abstract", (modifier.equals("private") ? "" : modifier) + " abstract m()%")
                .add("public r/Sibling extends p/A");
        String[] uses = {"make SELF; getfield SELF.f:%", "aconst_null; getfield p/A.f:%", "make r/Sibling; getfield r/Sibling.f:%",
            "getstatic r/Sibling.s:%", "make SELF; invokevirtual SELF.m()%", "make p/A; invokevirtual p/A.m()%",
            "make r/Sibling; invokevirtual r/Sibling.m()%", "invokestatic r/Sibling.st()%",
            "new p/A; dup; iconst_0; invokespecial p/A.<init>(I)V; pop; ldc 'made", "aconst_null; invokevirtual p/Abstract.m()%"};
        for (TextLoader loader : new TextLoader[] {parent, new TextLoader("child", parent)}) {
            for (String header : new String[] {"public p/C#", "public p/C# extends p/A", "public q/C# extends p/A"}) {
                for (String use : uses) {
                    String own = header.replace("#", Integer.toString(++count));
                    if (own.contains("extends") || !use.contains("SELF")) loader.probeIn(own, use.replace("SELF", own.split(" ")[1]));
                }
            }
        }
    }

    static void nest(TextLoader loader, String header) {
        String name = new ClassText(header).name.replace('/', '.');
        loader.probeIn(header, "invokestatic p/Host.s()%");
        TextLoader.show("its nest", () -> {
            Class<?> type = loader.loadClass(name);
            return type.getNestHost() + " " + Arrays.toString(type.getNestMembers());
        });
    }

    static void nests() {
        TextLoader loader = new TextLoader()
                .add("public p/Host members p/In q/Abroad p/Old p/Far p/Face p/Calls p/Sub p/Reads p/Missing", "private static s()%",
                        "private m()%", "private f:%")
                .add("public interface p/Face host p/Host", "private m()%")
                .add("public p/Impl extends p/Host implements p/Face", "public m()%")
                .add("public p/Broken extends Missing").add("public p/Stray host p/Host", "private static s()%", "private static f:%");
        nest(loader, "public p/In host p/Host");
        nest(loader, "public p/Unlisted host p/Host");
        nest(loader, "public p/Orphan host p/Missing");
        nest(loader, "public p/OfBroken host p/Broken");
        nest(loader, "public p/Itself host p/Itself");
        nest(loader, "public q/Abroad host p/Host");
        nest(loader, "public p/Old host p/Host version 54");
        nest(new TextLoader("child", loader), "public p/Far host p/Host");
        loader = new TextLoader().add("public p/Host members p/Face p/Calls p/Sub p/Reads p/Wrong", "private m()%")
                .add("public interface p/Face host p/Host", "private m()%")
                .add("public p/Impl extends p/Host implements p/Face", "public m()%")
                .add("public p/Stray host p/Host", "private static s()%", "private static f:%");
        loader.probeIn("public p/Calls host p/Host", "make p/Impl; invokevirtual p/Host.m()%")
                .probeIn("public p/Sub host p/Host", "make p/Impl; invokeinterface p/Face.m()%")
                .probeIn("public p/Wrong host p/Host", "ldc 'x; invokeinterface p/Face.m()%")
                .probeIn("public p/Reads host p/Host", "getstatic p/Stray.f:%")
                .probeIn("public p/Lost host p/Missing", "invokestatic p/Stray.s()%")
                .probeIn("public p/Lost2 host p/Missing", "getstatic p/Stray.f:%");
    }

    public static void main(String[] args) {
        for (String modifier : new String[] {"private", "", "protected"}) modifiers(modifier);
        nests();
    }
}
