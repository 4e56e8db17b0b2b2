/** Calls that the verifier lets through, and that linking or the call itself has to refuse. */
public class UncheckedCalls {
    static final String BOOTSTRAP = "invokestatic#java/lang/invoke/StringConcatFactory.makeConcat"
            + "(Ljava/lang/invoke/MethodHandles$Lookup;%Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;";

    /** Only a declared method is limited to 255 arguments. */
    static void tooManyArguments(int count) {
        String arguments = "iconst_0; ".repeat(count), signature = "(" + "I".repeat(count) + ")%";
        String[] calls = {
            arguments + "invokestatic Many.m" + signature,
            "make Many; " + arguments + "invokevirtual Many.m" + signature,
            "make Many; " + arguments + "invokespecial Many.m" + signature,
            "aconst_null; " + arguments + "invokevirtual java/lang/invoke/MethodHandle.invoke" + signature,
            arguments + "invokedynamic m" + signature + " " + BOOTSTRAP,
            "ldc dynamic#c:*|" + BOOTSTRAP + "|type#" + signature,
        };
        for (String call : calls) {
            TextLoader loader = new TextLoader().add("public Many", "public static run()* = " + call + "; areturn");
            System.out.println(count + " arguments: " + Attempt.thrownBy(() -> loader.call("Many", "run")).getClass());
        }
    }

    /** To the verifier, any object is an instance of any interface. */
    static void foreignReceivers(String call) throws ReflectiveOperationException {
        TextLoader loader = new TextLoader()
                .add("public interface Above", "public inherited()%")
                .add("public interface Caller implements Above", "private hidden()%",
                        "public static run(*)* = aload 0; " + call + "; areturn")
                .add("public Own implements Caller", "public toString()%")
                .add("public Foreign implements Above");
        var run = loader.loadClass("Caller").getMethod("run", Object.class);
        Object own = loader.loadClass("Own").getConstructor().newInstance();
        Object foreign = loader.loadClass("Foreign").getConstructor().newInstance();
        for (int round = 0; round < 2; round++) {
            for (Object receiver : new Object[] {own, foreign, new int[1], null}) {
                TextLoader.show(call, () -> run.invoke(null, receiver));
            }
            for (int turn = 0; turn < 500; turn++) run.invoke(null, own);
        }
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        tooManyArguments(257);
        tooManyArguments(3000);
        foreignReceivers("invokespecial! Caller.hidden()%");
        foreignReceivers("invokespecial! Above.inherited()%");
        foreignReceivers("invokespecial java/lang/Object.toString()%");
    }
}
