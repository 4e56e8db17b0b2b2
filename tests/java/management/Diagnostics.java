// HotSpotDiagnosticMXBean and the DiagnosticCommand bean.
// Starting the bean server is slow, and the compiler has no part in this.
// modes: default
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import javax.management.ObjectName;

public class Diagnostics {
    public static void main(String[] arguments) throws Exception {
        var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        String[][] changes = {{"HeapDumpOnOutOfMemoryError", "true"}, {"HeapDumpPath", "a=b"}, {"HeapDumpGzipLevel", "3"},
                              {"HeapDumpGzipLevel", "10"}, {"MaxHeapSize", "1"}};
        for (String[] change : changes) {
            try {
                bean.setVMOption(change[0], change[1]);
                System.out.println(bean.getVMOption(change[0]));
            } catch (IllegalArgumentException refusal) {
                System.out.println("refused " + change[0]);
            }
        }
        System.out.println(bean.getDiagnosticOptions().stream().anyMatch(each -> each.getName().equals("HeapDumpPath")));

        bean.dumpHeap("heap.hprof", true);
        System.out.println(new String(Files.readAllBytes(Path.of("heap.hprof")), 0, 18));
        try {
            bean.dumpHeap("heap.hprof", false);
        } catch (java.io.IOException refusal) {
            System.out.println(refusal);
        }

        var server = ManagementFactory.getPlatformMBeanServer();
        var commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        Object[] options = {new String[] {"-l"}};
        String dump = (String) server.invoke(commands, "threadPrint", options, new String[] {String[].class.getName()});
        System.out.println(dump.contains("at Diagnostics.main") && dump.contains("Locked ownable synchronizers"));
        System.out.println(((String) server.invoke(commands, "vmSystemProperties", null, null)).contains("java.home="));
    }
}
