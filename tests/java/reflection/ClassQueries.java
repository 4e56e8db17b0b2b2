import java.io.Serializable;
import java.util.*;

/** The kind, modifiers, supertypes, nesting and nest of every sort of class. */
public class ClassQueries {
    private static class Hidden implements Serializable, Comparable<Hidden> {
        public int compareTo(Hidden other) { return 0; }
    }

    protected abstract class Inner {}

    sealed interface Shape permits Circle, Square {}

    record Circle(double radius) implements Shape {}

    static final class Square implements Shape {}

    enum Colour { RED {}, GREEN }

    @interface Marker {}

    static final Object IN_INITIALIZER = new Object() {};
    final Class<?> inConstructor;

    ClassQueries() {
        class Local {}
        inConstructor = Local.class;
    }

    static List<String> sorted(Class<?>[] classes) {
        return classes == null ? null : Arrays.stream(classes).map(Class::getName).sorted().toList();
    }

    public static void main(String[] args) {
        class Local {}
        List<Class<?>> classes = List.of(ClassQueries.class, Hidden.class, Inner.class, Shape.class, Circle.class,
                Colour.class, Colour.RED.getClass(), Marker.class, Local.class, IN_INITIALIZER.getClass(),
                new ClassQueries().inConstructor, Object.class, int.class, long.class, void.class, int[].class,
                Object[].class, Hidden[][].class, Shape[].class, Circle[].class, Serializable.class);
        for (Class<?> type : classes) {
            System.out.println(type.getName() + " '" + type.getSimpleName() + "' " + type.getCanonicalName());
            System.out.println("  kind " + List.of(type.getModifiers(), type.isInterface(), type.isArray(),
                    type.isPrimitive(), type.isRecord(), type.isEnum(), type.isHidden(), type.isAnonymousClass()));
            System.out.println("  above " + type.getSuperclass() + Arrays.toString(type.getGenericInterfaces()));
            System.out.println("  in " + Arrays.asList(type.getDeclaringClass(), type.getEnclosingClass(),
                    type.getEnclosingMethod(), type.getEnclosingConstructor()));
            System.out.println("  declares " + Arrays.toString(type.getDeclaredClasses()));
            System.out.println("  nest " + type.getNestHost() + sorted(type.getNestMembers()) + type.isNestmateOf(Local.class));
            System.out.println("  permits " + sorted(type.getPermittedSubclasses()) + ", signed by " + type.getSigners());
            System.out.println("  shares domain " + (type.getProtectionDomain() == ClassQueries.class.getProtectionDomain()));
            StringBuilder relations = new StringBuilder("  accepts ");
            for (Class<?> other : classes) relations.append(type.isAssignableFrom(other) ? '1' : '0');
            relations.append(' ');
            for (Object value : new Object[] {null, 1, new int[0], new Circle(1), new Circle[0], Colour.RED}) {
                relations.append(type.isInstance(value) ? '1' : '0');
            }
            System.out.println(relations);
        }
        Runnable lambda = () -> {};
        Attempt.show("a lambda's class", () -> List.of(lambda.getClass().isHidden(), lambda.getClass().getNestHost()));
        Attempt.show("assignable from null", () -> Object.class.isAssignableFrom(null));
        Attempt.show("names are interned", () -> Inner.class.getName() == "ClassQueries$Inner");
    }
}
