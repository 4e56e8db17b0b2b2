/** Valid methods at the limits of the format, and control flow that no compiler writes. */
public class UnusualCode {
    static final String BOX = "invokestatic java/lang/Integer.valueOf(I)Ljava/lang/Integer;; areturn";
    static final String COLLECT = "invokestatic UnusualCode.collect()V";
    static boolean collects;

    public static void collect() {
        if (collects) System.gc();
    }

    /** The first call collects in the midst of the method; the rest have it compiled. */
    static void run(String label, String instructions) {
        TextLoader loader = new TextLoader().add("public Odd version 49", "public static run()* = " + instructions);
        TextLoader.show(label, () -> {
            collects = true;
            Object first = loader.call("Odd", "run");
            collects = false;
            var method = loader.loadClass("Odd").getMethod("run");
            for (int call = 0; call < 2000; call++) {
                if (!first.equals(method.invoke(null))) return "differs at call " + call;
            }
            return first;
        });
    }

    static void subroutines() {
        run("ret past a level", "iconst_1; istore 0; jsr outer; iload 0; " + BOX
                + "; outer:; astore 1; jsr inner; iinc 0 100; ret 1; inner:; astore 2; iinc 0 10; " + COLLECT + "; ret 1");
        run("address dropped", "jsr away; aconst_null; areturn; away:; pop; ldc 'dropped; areturn");
        run("address shuffled", "ldc 'under; jsr sub; areturn; sub:; dup_x1; pop; swap; " + COLLECT + "; astore 0; ret 0");
        run("left by exception", "try start end caught; iconst_0; istore 0; again:; jsr start; iload 0; " + BOX
                + "; start:; astore 1; iinc 0 1; bipush 9; iload 0; iconst_3; idiv; idiv; pop; ret 1; end:; caught:; pop; goto again");
        run("caught within", "try start end caught; jsr sub; aload 0; areturn; sub:; astore 1; start:; aconst_null; athrow; end:; "
                + "caught:; pop; ldc 'within; astore 0; " + COLLECT + "; ret 1");
        run("shared tail", "iconst_0; istore 0; jsr a; jsr b; iload 0; " + BOX + "; a:; astore 1; iinc 0 1; jsr b; ret 1; b:; astore 2; iinc 0 10; ret 2");
        StringBuilder nest = new StringBuilder("iconst_0; istore 0; jsr s1; iload 0; " + BOX);
        for (int level = 1; level < 8; level++) {
            nest.append("; s#:; astore #; iinc 0 1; jsr s+; jsr s+; ret #".replace("#", "" + level).replace("+", "" + (level + 1)));
        }
        run("two calls at each level", nest + "; s8:; astore 8; ret 8");
        run("many callers", "iconst_0; istore 0; " + "jsr sub; ".repeat(300) + "iload 0; " + BOX + "; sub:; astore 1; " + "iinc 0 1; ".repeat(30) + "ret 1");
    }

    static void handlers() {
        run("overlapping", "try a c first java/lang/ArithmeticException; try b d second; try a d third; iconst_0; istore 0; "
                + "a:; iconst_1; iload 0; idiv; pop; b:; iconst_1; iload 0; iconst_1; isub; idiv; pop; c:; aconst_null; athrow; d:; "
                + "first:; pop; iinc 0 1; goto a; second:; pop; iload 0; " + BOX + "; third:; areturn");
        run("covers itself", "try a b a; iconst_0; istore 0; aconst_null; a:; pop; iinc 0 1; iload 0; iconst_5; if_icmpeq b; "
                + "aconst_null; athrow; b:; iload 0; " + BOX);
        run("before its range", "try a b h; goto a; h:; pop; ldc 'before; areturn; a:; lconst_0; aconst_null; athrow; b:");
        run("missing catch type", "try a b h Missing; a:; ldc 'unused; areturn; b:; h:; areturn");
    }

    static void monitors() {
        run("crossed", "ldc 'a; monitorenter; ldc 'b; monitorenter; ldc 'a; monitorexit; " + COLLECT + "; ldc 'b; monitorexit; ldc 'crossed; areturn");
        run("never entered", "ldc 'c; monitorexit; aconst_null; areturn");
        run("in a loop", "bipush 20; istore 0; in:; ldc 'd; monitorenter; iinc 0 -1; iload 0; ifne in; "
                + "out:; ldc 'd; monitorexit; iinc 0 1; iload 0; bipush 20; if_icmpne out; ldc 'balanced; areturn");
    }

    static void limits() {
        run("last local", "ldc 'far; astore 65534; ldc 7L; lstore 65532; " + COLLECT + "; lload 65532; pop2; aload 65534; areturn");
        run("deep stack", "ldc 'deep; " + "dup; ".repeat(20000) + COLLECT + "; areturn");
        run("many locals and a deep stack", "ldc 'both; dup; astore 65534; " + "dup; ".repeat(1000) + COLLECT + "; areturn");
        run("255 dimensions", "iconst_1; ".repeat(255) + "multianewarray " + "[".repeat(255) + "I 255; arraylength; " + BOX);
        run("dead code", "ldc 'live; areturn; pop; iadd; new Missing; ret 9");
        run("long loop nest", "iconst_0; istore 0; " + "iinc 0 1; iload 0; ifeq x; ".repeat(1000) + "x:; iload 0; " + BOX);
        new TextLoader().add("public Wide", "public static m(" + "I".repeat(254) + "%)% = aload 254; areturn")
                .add("public Caller", "public static run()* = " + "iconst_0; ".repeat(254) + "ldc 'last; invokestatic Wide.m(" + "I".repeat(254) + "%)%; areturn")
                .probe("invokestatic Caller.run()*");
    }

    /** A result or a field of a narrow type is cut to that type. */
    static void narrowing() {
        for (char type : "ZBCS".toCharArray()) {
            new TextLoader().add("public N", "public static f:" + type, "public static m()" + type + " = ldc 1999998; ireturn")
                    .probe("invokestatic N.m()" + type + "; " + BOX.replace("; areturn", ""),
                            "ldc 1999998; putstatic N.f:" + type + "; getstatic N.f:" + type + "; " + BOX.replace("; areturn", ""));
        }
    }

    public static void main(String[] args) {
        subroutines();
        handlers();
        monitors();
        limits();
        narrowing();
    }
}
