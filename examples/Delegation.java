import java.io.IOException;
import java.io.InputStream;

/** Parent delegation: a loader asks its parent first, and a class belongs to the loader that ends up defining it. */
public class Delegation {
    public static class Plugin {}

    static class PluginLoader extends ClassLoader {
        PluginLoader(ClassLoader parent) {
            super("plugins", parent);
        }

        /** Called only when no parent has the class. */
        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try (InputStream file = Delegation.class.getResourceAsStream(name + ".class")) {
                byte[] bytes = file.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException failure) {
                throw new ClassNotFoundException(name, failure);
            }
        }
    }

    public static void main(String[] args) throws ClassNotFoundException {
        ClassLoader plugins = new PluginLoader(ClassLoader.getPlatformClassLoader());
        Class<?> string = plugins.loadClass("java.lang.String"); // The bootstrap loader's.
        Class<?> date = plugins.loadClass("java.sql.Date"); // The platform loader's.
        Class<?> plugin = plugins.loadClass("Delegation$Plugin"); // Its own, as the application's loader is no parent.

        System.out.println(string.getClassLoader() + " " + date.getClassLoader().getName());
        System.out.println(plugin.getClassLoader().getName() + " " + (plugin == Plugin.class));
    }
}
