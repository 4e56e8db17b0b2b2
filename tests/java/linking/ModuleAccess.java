import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A class may use another module's only if its own reads that one, which exports the package to it (JVMS 5.4.4). */
public class ModuleAccess {
    static int count;

    static ModuleLayer.Controller layer(ClassLoader loader, ModuleDescriptor... descriptors) {
        Set<ModuleReference> references = Stream.of(descriptors).map(descriptor -> new ModuleReference(descriptor, null) {
            @Override
            public ModuleReader open() { throw new UnsupportedOperationException(); }
        }).collect(Collectors.toSet());
        ModuleFinder finder = new ModuleFinder() {
            @Override
            public Optional<ModuleReference> find(String name) {
                return references.stream().filter(each -> each.descriptor().name().equals(name)).findAny();
            }

            @Override
            public Set<ModuleReference> findAll() { return references; }
        };
        Configuration configuration = ModuleLayer.boot().configuration()
                .resolve(finder, ModuleFinder.of(), Stream.of(descriptors).map(ModuleDescriptor::name).toList());
        return ModuleLayer.defineModules(configuration, List.of(ModuleLayer.boot()), name -> loader);
    }

    static void tryAll(TextLoader loader, String from) {
        for (String target : new String[] {"shared/A", "friendly/A", "inner/A", "opened/A", "whole/A", "loose/A", "java/sql/Date"}) {
            loader.probeIn("public " + from + "/P" + ++count, "ldc class#" + target);
        }
        loader.add("public " + from + "/P" + ++count + " extends inner/A").load(from + ".P" + count);
        loader.add("public " + from + "/P" + ++count + " implements inner/I").load(from + ".P" + count);
    }

    public static void main(String[] args) {
        TextLoader loader = new TextLoader().add("public interface inner/I");
        for (String name : new String[] {"shared", "friendly", "inner", "opened", "whole", "loose"}) {
            loader.add("public " + name + "/A", "private static s()%");
        }
        var controller = layer(loader,
                ModuleDescriptor.newModule("library").version("1.2").exports("shared").exports("friendly", Set.of("friend"))
                        .opens("opened").packages(Set.of("inner")).build(),
                ModuleDescriptor.newOpenModule("open").packages(Set.of("whole")).build(),
                ModuleDescriptor.newModule("friend").requires("library").requires("open").exports("friend").build(),
                ModuleDescriptor.newModule("stranger").exports("stranger").build(),
                ModuleDescriptor.newAutomaticModule("automatic").packages(Set.of("automatic")).build());
        for (String from : new String[] {"friend", "stranger", "automatic", "unnamed"}) tryAll(loader, from);
        loader.probe("invokestatic shared/A.s()%");

        Module library = controller.layer().findModule("library").get();
        Module stranger = controller.layer().findModule("stranger").get();
        controller.addReads(stranger, library).addReads(stranger, loader.getUnnamedModule());
        controller.addExports(library, "inner", stranger).addOpens(library, "friendly", loader.getUnnamedModule());
        for (String from : new String[] {"stranger", "unnamed"}) tryAll(loader, from);
        tryAll(new TextLoader("other", loader), "unnamed");

        TextLoader.show("again", () -> layer(loader, ModuleDescriptor.newModule("library").build()));
        TextLoader.show("taken", () -> layer(loader, ModuleDescriptor.newModule("late").exports("shared").build()));
        TextLoader.show("in use", () -> layer(loader, ModuleDescriptor.newModule("later").exports("loose").build()));
        TextLoader.show("reserved", () -> layer(loader, ModuleDescriptor.newModule("mine").exports("java.mine").build()));
    }
}
