import static net.bytebuddy.matcher.ElementMatchers.*;

import java.util.BitSet;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.agent.builder.AgentBuilder.RedefinitionStrategy;
import net.bytebuddy.asm.Advice;

/** Triples the results of a hot method of its own and of one of the JDK's, and then takes the advice back. */
public class Advised {
    static class Subject {
        static int cardinality() { return 1; }
    }

    static class Tripling {
        @Advice.OnMethodExit
        static void exit(@Advice.Return(readOnly = false) int result) { result *= 3; }
    }

    static void work() {
        BitSet bits = BitSet.valueOf(new long[] {127});
        int own = 0, library = 0;
        for (int turn = 0; turn < 1_000_000; turn++) {
            own += Subject.cardinality();
            library += bits.cardinality();
        }
        System.out.println(own + " " + library / 1_000_000);
    }

    public static void main(String[] arguments) {
        work();
        var instrumentation = ByteBuddyAgent.install();
        var transformer = new AgentBuilder.Default()
                .disableClassFormatChanges()
                .with(RedefinitionStrategy.RETRANSFORMATION)
                .with(AgentBuilder.Listener.StreamWriting.toSystemOut().withErrorsOnly())
                .ignore(not(namedOneOf(Subject.class.getName(), BitSet.class.getName())))
                .type(any())
                .transform((builder, type, loader, module, domain) ->
                        builder.visit(Advice.to(Tripling.class).on(named("cardinality"))))
                .installOn(instrumentation);
        work();
        transformer.reset(instrumentation, RedefinitionStrategy.RETRANSFORMATION);
        work();
    }
}
